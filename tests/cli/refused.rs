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
        "game,value\n1,5\n1,7",
        "game1,game2\n1,5\n1,7",
        "row,left,right\n1,5,7",
        "n1,n2,n4\n1,2,3",
        "a,b,c (last)\n1,2,3",
        "id,input,n1,n2\n1,\"[3,9,1]\",4,9",
        "left,right,P1 score,P2 score\n3,9,9,3",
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
        "Ann,0,1,2\nBo,4,4,4",
        "Ann,1,2,3\nBo,4,4,4",
        "game,1,2,3\n7,4,4,4",
        "game 0 1 2\n7 4 4 4",
        "left,mid,right,expected_1,expected_2\n1,2,3,4,2",
        "1st,2nd,3rd,last\n1,2,3,4",
        "coin1,coin2,coim3\n1,2,3",
        "row,c0,c1\n1,6,19",
        "id,coins\n1,6\n2,19",
        "id\",a,b\n1,6,19",
        "# Case 1 2 3\n1 5 233 7",
        "Case 1 2 3\nCase 4 5 6",
        "case  left coin\n----  ---------\n1     13",
        "p1 p2 p3\n\n1 2 3",
        "# n1 n2 n3 best\n1 2 3 4",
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
fn a_table_that_is_wider_than_its_header_is_refused_whatever_its_columns() {
    for (table, columns, is_indexed) in [
        ("   left  mid  right\n0  3  9  1", "left..right", true),
        ("    a  b\nid\n7   3  9", "a..", true),
        ("    0  1\n0   3  9", "0..", true),
        ("\"V1\" \"V2\"\n\"1\" 3 9", "v1,v2", true),
        (
            "   a  b  expected margin\n0  3  9                1",
            "a..b",
            true,
        ),
        (
            "   left coin  right coin\n0          3           9",
            "2..3",
            true,
        ),
        ("   coins\n0     13\n1      9", "coins", true),
        ("\"x\"\n\"1\" 13\n\"2\" 9", "x", true),
        ("a,b,c\n0,3,9,1", "a,b,c..", true),
        ("a,b,c\n0,3,9,\n1,3,9,1", "a..c", true),
        ("id,nums\n1,13,9,41,2", "nums", false),
        ("seed coins\n\n1 13 9 41 2", "coins", false),
        ("row  best\n3 8 1  4", "row", false),
    ] {
        for flags in [String::new(), format!("--columns {columns}")] {
            let ran = run(&format!("predict {flags}"), table);
            assert!(!ran.is_ok && ran.out.is_empty(), "{table:?}: {ran:?}");
            assert_eq!(ran.err.contains("an index"), is_indexed, "{ran:?}");
            assert!(!ran.err.contains("--"), "{ran:?}");
        }
    }
}

#[test]
fn a_number_is_not_left_out_of_a_column_that_started_with_words() {
    let ran = run("predict", "a,b,last\n1,2,\n3,4,none\n5,6,7\n8,9,$10");
    assert_eq!(ran.out.lines().count(), 2, "{ran:?}");
    assert!(ran.err.contains("line 4: cell 3 is \"7\"") && ran.err.contains("line 5: cell 3"));
    let ran = run("predict --columns nums", "id,nums,,\n1,13,9,41");
    assert!(!ran.is_ok && ran.out.is_empty(), "{ran:?}");
}

#[test]
fn a_cell_that_could_be_one_number_is_not_a_list() {
    for table in ["id,coins\n1,\"1,200\"", "coins\n\"950\"\n\"1,200\""] {
        for flags in ["", "--columns coins", "--format single"] {
            let ran = run(&format!("predict {flags}"), table);
            assert!(
                ran.out.is_empty() && ran.err.contains("thousands"),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn an_input_in_the_middle_of_a_line_is_not_lost() {
    let first = run(
        "predict",
        "Take this Input: nums = [3, 4] here\nInput: [1, 5]",
    );
    assert!(first.err.contains("line 1: \"Input:\"") && first.out.starts_with("line 2"));
    for line in [
        "Output: true Input: nums = [8, 15]",
        "Then try this input:",
        "Next Input: nums =",
        "[2] Input: [8, 15]",
    ] {
        let ran = run("predict", format!("Input: 1 5\nOutput: true\n{line}\n"));
        assert!(
            ran.err
                .contains("line 3: \"Input:\" is read only at the start"),
            "{ran:?}"
        );
    }
    for input in [
        "Puzzle input:\n1 5 2",
        "Puzzle input: day 3\n1 5",
        "let input: Vec<i64> = vec![1, 5];",
        "1 5 # input: 2",
    ] {
        assert!(run("predict", input).is_ok, "{input}");
    }
}

#[test]
fn a_line_of_a_table_has_a_limit_on_its_cells() {
    let cells = ",1".repeat(10_000_000);
    let ran = run(
        "predict --columns nums..",
        format!("id,nums\nw,1,2\nx{cells}\ny,4,4"),
    );
    assert!(
        ran.err
            .contains("line 3: a line of a table may have 10,000,000 cells")
    );
    assert_eq!(ran.out.lines().count(), 2);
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
        let ran = run(
            "predict",
            format!("id,a,b,margin\nw,1,2,3\n{line}\ny,4,4,0"),
        );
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
        "#\tn1\tn2\tn3\n3\t4\t9",
        "case,1,2\ncase,4,5",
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

#[test]
fn an_empty_quoted_cell_keeps_its_place_where_spaces_divide_a_table() {
    let answer = |line| run("predict", format!("id a b c\n{line}\n"));
    for line in ["\"\" 1 5 2", "\t\"\"   1 \"5\" 2 "] {
        assert!(answer(line).out.contains("5 to 3"), "{line}");
    }
    for line in ["x 1 \"\" 2", "x 1 \u{a0}\"\" \"2\""] {
        assert!(answer(line).err.contains("is empty"), "{line}");
    }
}
