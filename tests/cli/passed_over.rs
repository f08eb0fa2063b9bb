//! What the reader passes over is harmless, or is named in a note, or is refused.

use crate::run;

/// Reads `input`, which must give the same answers as `clean`, and returns the notes.
fn notes(input: &str, clean: &str) -> String {
    let ran = run("predict --json", input);
    assert!(
        ran.is_ok && ran.out == run("predict --json", clean).out,
        "{input:?}: {ran:?}"
    );
    ran.err
}

fn refusal(input: &str) -> String {
    let ran = run("predict", input);
    assert!(!ran.is_ok && ran.out.is_empty(), "{input:?}: {ran:?}");
    ran.err
}

#[test]
fn names_types_and_constructors_need_no_note() {
    for line in [
        "nums = [5, 1, 3]",
        "- Input: n = 3, arr[] = {5, 1, 3}",
        "int *a = new int[3] {5, 1, 3};",
        "std::array<int, 3> a{5, 1, 3};",
        "var a = new ArrayList<>(List.of(5, 1, 3));",
        "let a: &[i64] = &[5, 1, 3];",
        "let a = Vec::from([5, 1, 3]);",
        "let a = vec!(5, 1, 3);",
        "a = np.array([5, 1, 3])",
        "a <- c(5, 1, 3)",
        "a = Int64[5, 1, 3]",
        "a = %w[5 1 3]",
        "a = Float64[5, 1, 3]",
        "a = np.r_[5, 1, 3]",
        "int m = n+1; vector<int> v{5, 1, 3};",
        "Input: n = 2^3, nums: [5, 1, 3]",
        "auto v = std::vector<int>{5, 1, 3};",
        "row 1: 5 1 3",
        "`[5, 1, 3]`",
    ] {
        assert_eq!(notes(line, "5 1 3"), "", "{line}");
    }
}

#[test]
fn code_that_could_change_a_row_is_named_once() {
    for (line, name) in [
        ("a = sorted([5,1,3])", "\"sorted\""),
        ("np.cumsum([5,1,3])", "\"np.cumsum\""),
        ("a = list(reversed(np.array([5,1,3])))", "\"reversed\""),
        ("b = 1 + solve(nums=[5,1,3])", "\"solve\""),
        ("a = sorted ([5,1,3])", "\"sorted\""),
        ("sorted(solve([5,1,3]))", "\"sorted\""),
        ("let a = BTreeSet::from([5,1,3]);", "\"from\""),
        ("a = b & [5,1,3]", "\"a = b &\""),
        ("a = b<<[5,1,3]", "\"a = b<<\""),
        ("a = 9 :: [5,1,3]", "\"a = 9 ::\""),
        ("a += [5,1,3]", "\"a +=\""),
        ("a = 7,[5,1,3]", "\"a = 7,\""),
    ] {
        let said = notes(&format!("{line}\n{line}"), "5 1 3\n5 1 3");
        assert!(
            said.starts_with("note: line 1: ") && said.contains(name),
            "{said}"
        );
        assert_eq!(said.lines().count(), 1);
    }
    assert!(
        run("predict sorted([5,1,3])", "")
            .err
            .starts_with("note: the call of \"sorted\"")
    );
}

#[test]
fn numbers_under_an_operator_or_in_an_index_are_refused() {
    for line in [
        "a = -[1,5,2]",
        "-[1,5,2]",
        "a = -np.array([1,5,2])",
        "a = 2*np.array([1,5,2])",
        "a = -(1,5,2)",
        "2*[1,5,2]",
        "var a = new int[3, 4];",
        "dp[1,2]",
        "x = dp[i][1,2]",
        "b = a[[1,2]]",
    ] {
        assert!(refusal(line).contains("an index or an operator"), "{line}");
    }
    for line in ["vec!(0;5)", "vec!{0; 5}", "vec![vec!(0; 5)]"] {
        assert!(refusal(line).contains("one repeated"), "{line}");
    }
}

#[test]
fn a_row_is_never_joined_with_another_column() {
    for table in [
        "id\tnums\tleft\na\t4 20 3\t0",
        "nums (a, b)\tgain\n3 8 1\t4",
        "row\tgain\tremark\n---\nunits, pts\n3, 8, 1\t4",
        "row;gain\n3 8 1;4",
        "row, gain\n3 8 1, 4",
    ] {
        assert!(
            refusal(table).contains("one column holds several numbers"),
            "{table}"
        );
    }
    for table in [
        "id\tnums\texpected\na\t4 20 3\t0",
        "row\tbest\n5\t5",
        "row  best\n3 8 1  4",
        "a,b,Answer\n1,2,1",
    ] {
        assert!(
            refusal(table).contains("would be played as part of each row"),
            "{table}"
        );
    }
    assert!(notes("Coins, week one\n1, 5, 2 7", "1 5 2 7").contains("mixed"));
    assert!(!notes("index\tnums\na\t3 8 1", "3 8 1").contains("mixed"));
    for line in ["9 8 1\t4", "9 8 1; 4", "[9 8; 1 4]"] {
        let said = notes(&format!("{line}\n{line}"), "[9,8,1,4]\n[9,8,1,4]");
        assert!(
            said.contains("separators are mixed") && said.lines().count() == 1,
            "{said}"
        );
    }
}

#[test]
fn a_named_line_among_bare_rows_is_noted() {
    for (input, clean, line) in [
        ("Date: 2024 12 25\n1 5 2\n4 4", "2024 12 25\n1 5 2\n4 4", 1),
        (
            "[1, 5, 2]\n4 4\nTotals: 10 20 30",
            "1 5 2\n4 4\n10 20 30",
            3,
        ),
    ] {
        let said = notes(input, clean);
        assert!(
            said.starts_with(&format!("note: line {line}: this line has a name")),
            "{said}"
        );
        assert_eq!(said.lines().count(), 1);
    }
    assert!(
        run("predict", "id,a,b\nx,1,5\nTotal,1,5")
            .err
            .contains("line 3: this line is named \"Total\"")
    );
    assert_eq!(notes("a: 1 5 2\n\nb: 4 4", "1 5 2\n4 4"), "");
}

#[test]
fn a_late_id_is_refused_whatever_divides_the_header() {
    for table in [
        "a id b\n\n1 100 2",
        "a b ID\n------\n1 2 100",
        "id a index\n7 1 0",
        "a,id,b\n1,100,2",
    ] {
        assert!(
            refusal(table).contains("line 1: an id or index column"),
            "{table}"
        );
    }
    for title in [
        "Rows by id",
        "The id list",
        "Price Index Data",
        "Run ID 42",
        "more id",
    ] {
        assert!(notes(&format!("{title}\n1 5 2"), "1 5 2").contains("skipped as a title"));
    }
}

#[test]
fn a_first_column_of_names_is_told_to_be_called_id() {
    assert!(!refusal("a = sort [5,1,3]").contains("call it"));
    for table in ["name,a,b,c\nAnn,1,5,2\nBo,4,4,4", "\"Ann Lee\";1;5;2"] {
        let said = refusal(table);
        assert!(
            said.contains("call it \"id\"") && !said.contains("# "),
            "{said}"
        );
    }
}

#[test]
fn a_row_of_a_markdown_table_is_an_error_and_not_a_title() {
    for above in ["", "My rows\n", "| a | b |\n|---|---|\n"] {
        for row in ["| 1 | 2 |", "| x | 1 | 2 |"] {
            let ran = run("predict", format!("{above}{row}\n5 6\n"));
            let line = above.lines().count() + 1;
            assert!(
                !ran.is_ok
                    && ran
                        .err
                        .contains(&format!("line {line}: \"|\" is not a number")),
                "{ran:?}"
            );
        }
    }
}
