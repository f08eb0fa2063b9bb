module coinrow

go 1.19
