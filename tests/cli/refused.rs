//! Input that could be taken for the wrong row is refused.

use crate::run;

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
        "var a = new ArrayList<>(Arrays.asList(5, 1, 3));",
        "let a: &[i64] = &[5, 1, 3];",
        "let a = Vec::from([5, 1, 3]);",
        "let a = vec!(5, 1, 3);",
        "val a: List<Int> = listOf(5, 1, 3).toList()",
        "a = np.array([5, 1, 3], dtype=np.int64)",
        "a <- c(5, 1, 3)",
        "auto v = std::vector<int>{5, 1, 3};",
        "`[5, 1, 3]`",
    ] {
        assert_eq!(run("predict", line), run("predict", "5 1 3"), "{line}");
    }
}

#[test]
fn code_that_could_change_a_row_is_refused() {
    for line in [
        "a = sorted([5,1,3])",
        "a = sorted(\n  [5,1,3]\n)",
        "a = list(reversed(np.array([5,1,3])))",
        "let a = BTreeSet::from([5,1,3]);",
        "std::set<int> a = {5,1,3};",
        "a += [5,1,3]",
        "a = b +\n[5,1,3]",
        "let a: BTreeSet<i64> =\n[5,1,3].into();",
        "a = sorted( # up\n[5,1,3]\n)",
        "np.array([5,1,3][1])",
        "a =\nb =",
        "a = b & [5,1,3]",
        "a = -[1,5,2]",
        "-[1,5,2]",
        "a = -(1,5,2)",
        "a = np.array([[1,5],[2,3]]).T",
        "a = [[1,5],\n [2,3]][0]",
        "var a = new int[3, 4];",
        "var a = new ArrayList<>(10);",
        "dp[1,2]",
        "b = a[[1,2]]",
    ] {
        refusal(line);
    }
    for line in ["vec!(0;5)", "vec!{0; 5}", "vec![vec!(0; 5)]"] {
        assert!(refusal(line).contains("one repeated"), "{line}");
    }
    assert!(refusal("{010, 5}").contains("octal"));
    assert!(!run("predict sorted([5,1,3])", "").is_ok);
}

#[test]
fn separators_are_not_mixed() {
    for line in ["9 8 1\t4", "9 8 1; 4", "9, 8, 1 4", "[9 8, 1 4]"] {
        assert!(refusal(line).contains("separators are mixed"), "{line}");
    }
}

#[test]
fn a_header_that_does_not_show_the_row_is_refused_with_its_headings() {
    for table in [
        "left,mid,best\n1,2,3",
        "left mid best\n1 2 3",
        "row  best\n3 8 1  4",
        "game,value\n1,5\n1,7",
        "game1,game2\n1,5\n1,7",
        "row,left,right\n1,5,7",
        "n1,n2,n4\n1,2,3",
        "a,b,c (last)\n1,2,3",
        "id,input,n1,n2\n1,\"[3,9,1]\",4,9",
        "left,right,P1 score,P2 score\n3,9,9,3",
        "   left  mid  right\n0  3  9  1",
        "# id,left,right\n1,3,9",
        "id left right\n100\t5\t2",
        "a,b,c,y\n1,2,3,4",
        "a1,a2,b1,b2\n1,2,3,4",
        "coin,coin.1,coin.2\n1,2,3",
        "nums,piles\n1 2,3 4",
        "a,id,b\n1,100,2",
        "a id b\n\n1 100 2",
        "case,10,20\n1,5,7",
        ",value\n0,5\n1,7",
        "left,mid,best\nsection one\n1,2,3",
        "Ann,7,5,2\nBo,4,4,4",
    ] {
        let said = refusal(table);
        assert!(
            said.contains("its headings are") && said.contains("--columns"),
            "{said}"
        );
    }
    assert!(refusal("nums,moves\n1 5 2,L").contains("another position"));
}

#[test]
fn a_bad_line_of_a_table_fails_alone() {
    for (line, words) in [
        ("x,1,2,3,4", "5 cells"),
        ("Grand Total,1,2,3", "a total"),
        ("x,1,2", "3 cells"),
        ("x,,2,3", "cell 2 is empty"),
        ("x,\"1\"2,2,3", "stray quote"),
        ("x,\"1,200\",2,3", "not a whole number"),
        ("Total,1,2,3", "a total"),
    ] {
        let ran = run("predict", format!("id,a,b,best\nw,1,2,3\n{line}\ny,4,4,0"));
        assert!(
            ran.err.contains("error: line 3") && ran.err.contains(words),
            "{ran:?}"
        );
        assert_eq!(ran.out.lines().count(), 2);
    }
}

#[test]
fn reading_stops_where_later_rows_could_be_misread() {
    for (input, words) in [
        ("a,b\n1,2\n\"3,4\n5,6\n", "never closed"),
        ("a,b\n1,2\nid,n1,n2\n5,6\n", "heads other data"),
        ("7,2\ncase,left,right\n5,6,7\n", "heads other data"),
        ("7,2\nInput: 5,6\n", "the rows above may be prose"),
        ("7,2\nOutput:\n5,6\n", "heads other data"),
        ("7,2\nid,n1,n2\n5,6,7\n", "heads other data"),
    ] {
        let ran = run("predict", input);
        assert!(!ran.is_ok && ran.err.contains(words), "{ran:?}");
        assert_eq!(ran.out.lines().count(), 1);
    }
}

#[test]
fn a_line_with_a_label_is_not_a_row() {
    let ran = run("predict", "Date: 2024 12 25\n1 5 2\nTotal: 10 20 30");
    assert!(ran.out.starts_with("line 2: ") && ran.out.lines().count() == 1);
    assert!(ran.err.contains("line 1: \"Date:\"") && ran.err.contains("line 3: \"Total:\""));
}

#[test]
fn only_what_follows_input_is_read_of_a_statement() {
    let statement = "486. Predict the Winner\nSay that nums = [1, 2], and then, as here, the first player wins.\n\
        Input: nums = [5, 1, 3]\nOutput: true\nExplanation:\nnums = [1, 3]\n1 3\n";
    let ran = run("predict --json", statement);
    assert!(
        ran.is_ok && ran.out == run("predict --json", "5 1 3").out,
        "{ran:?}"
    );
}

#[test]
fn no_row_is_answered_where_a_cell_could_be_lost_or_out_of_place() {
    for input in [
        "id,c1,c2,,\n1,3,9,1,7",
        "id,coins,,\n1,3,9,1",
        "Game no  c1  c2  c3\n15 3 4 7",
        "Ann,1,2,3\nBo,4,5,6",
        "1,2,x\n40,50,60",
        "2024 results\ncase,left,right\n100,5,2",
        "coins\n\"\"\n5\n7",
        "coins\napprox 8\n5\n7",
        "5\n7\ntotal = 12",
        "x y 1 2 3\n4\n1 5 233 7",
    ] {
        refusal(input);
    }
    let ran = run(
        "predict",
        "a\tb\tnote\n10\t20\tsaid,\"go\n30\t40\tnow\"\n50\t60\tw",
    );
    assert!(ran.out.starts_with("line 4: First player wins, 60 to 50."));
    let ran = run("predict", "coins = [3, 9]\nn = 2\n# Input: 30 4");
    assert!(!ran.is_ok && ran.out.lines().count() == 1);
}
