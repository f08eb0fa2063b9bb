//! Input in the shapes of judges' files, spreadsheets, source code and problem statements.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::run;
use crate::support::process::coinrow;

/// Each row's final scores, such as "24-8 41-13".
fn scores(flags: &str, input: &str) -> String {
    let ran = run(&format!("predict --json {flags}"), input);
    assert!(ran.is_ok, "{input:?}: {ran:?}");
    let pair = |line| {
        let scores = &serde_json::from_str::<Value>(line).unwrap()["finalScores"];
        format!("{}-{}", scores["first"], scores["second"]).replace('"', "")
    };
    ran.out.lines().map(pair).collect::<Vec<_>>().join(" ")
}

/// The formats that a refusal names.
fn advice(command: &str, input: &str) -> String {
    let ran = run(command, input);
    assert!(!ran.is_ok && ran.out.is_empty(), "{input:?}: {ran:?}");
    let advice = ran
        .err
        .rsplit("pass ")
        .next()
        .unwrap()
        .split("--format ")
        .skip(1);
    advice
        .map(|rest| rest.split_whitespace().next().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_count_of_cases_is_read_with_its_format_and_refused_without() {
    for (input, answers, fits_judge) in [
        ("2\n4\n3 1 8 2\n6\n4 4 6 1 9 2", "11-3 19-7", false),
        ("2\n4 6 19 2 5\n4 11 4 30 9", "24-8 41-13", false),
        ("3\n1\n9\n4\n6 19 2 5\n2\n3 8", "9-0 24-8 8-3", false),
        ("1\n4\n[6, 19, 2, 5]\n", "24-8", false),
        (
            "5\n4\n6 19 2 5\n2\n3 8\n4\n11 4 30 9\n2\n7 7\n2\n1 6",
            "24-8 8-3 41-13 7-7 6-1",
            true,
        ),
    ] {
        assert_eq!(scores("--format cases", input), answers);
        for command in ["predict", "review --file - --moves L", "play --file -"] {
            assert_eq!(advice(command, input), "judge cases rows");
        }
        if !fits_judge {
            assert_eq!(advice("predict --format judge", input), "cases");
        }
    }
    let long = format!("20000\n{}", "2\n3 8\n".repeat(20_000));
    assert_eq!(advice("predict", &long), "judge cases rows");
}

#[test]
fn a_format_that_does_not_fit_to_the_end_is_an_error() {
    for (input, words) in [
        (
            "3\n2 1 5\n2 1 5\n",
            "line 3: the input ends with 1 of its cases missing",
        ),
        ("1\n2 1 5\n2 1 5\n", "line 3: more follows the last case"),
        (
            "1\n3 1 5\n",
            "line 2: the count is 3, but only 2 numbers follow",
        ),
    ] {
        let ran = run("predict --format cases", input);
        assert!(!ran.is_ok && ran.err.contains(words), "{ran:?}");
    }
    assert_eq!(
        advice("predict", "4\n6 19 2 5\n4\n1 2 3\n"),
        "judge cases rows"
    );
}

#[test]
fn review_and_play_read_files_as_predict_does() {
    let alone = run("review 6 19 2 5 --moves RL", "").out;
    for input in ["4\n6 19 2 5", "4\n[6, 19, 2, 5]"] {
        assert_eq!(scores("--format judge", input), "24-8");
        assert_eq!(
            run("review --file - --format judge --moves RL", input).out,
            alone
        );
        assert!(
            run("play --file - --format judge", input)
                .out
                .contains("coinrow play 6 19 2 5 ")
        );
        for command in ["predict", "review --file - --moves RL", "play --file -"] {
            assert!(advice(command, input).starts_with("judge"));
        }
    }
    let two = "6 19 2 5\n11 4 30 9";
    let joined = run("review --file - --moves RL --format single", two);
    assert_eq!(
        joined.out,
        run("review 6 19 2 5 11 4 30 9 --moves RL", "").out
    );
    let apart = run("review --file - --moves RL", two).out;
    assert!(apart.contains(&alone) && apart.contains("Game 2, on line 2"));
    assert!(run("play --file -", two).err.contains("a second row"));
}

#[test]
fn a_lone_line_that_could_start_with_its_count_gets_a_note() {
    assert_eq!(scores("", "6 3 12 4 9 1 7"), "15-27");
    assert!(
        run("predict", "6 3 12 4 9 1 7")
            .err
            .contains("could be a count")
    );
    assert_eq!(run("predict", "5 3 12 4 9 1 7").err, "");
}

#[test]
fn label_columns_are_not_played() {
    for input in [
        "id,a,b,c,d\n1,6,19,2,5",
        "\"ID\";\"a\";\"b\";\"c\";\"d\"\r\n\"x; y\";6;19;2;5\r\n;;;;\r\n",
        ",0,1,2,3\n0,6,19,2,5\n",
        "\t0\t1\t2\t3\n0\t6\t19\t2\t5\n",
        ",id,nums\n0,7,\"[6, 19, 2, 5]\"\n",
        "id a b c d\n1 6 19 2 5\n",
        "Index of rows\n6 19 2 5\n",
        "Index fund returns\n6 19 2 5\n",
        "ID numbers\n[6, 19, 2, 5]\n",
        "ID numbers from the week\n6,19,2,5,\n",
        "ID 42\n6 19 2 5\n",
        "id,n1,n2,n3,n4,margin\n1,6,19,2,5,16",
        "case,seed,Coin 1,Coin 2,Coin 3,Coin 4\n1,7,6,19,2,5",
        "id,nums,expected\n1,\"[6, 19, 2, 5]\",16",
        "name\tPiles\tp1\tp2\nAnn Lee\t6 19 2 5\t24\t8",
        "note,a,b,c,d\n\"two\nlines\",6,19,2,5",
        "# id,n1,n2,n3,n4\n1,6,19,2,5",
        "#\ta\tb\tc\td\n1\t6\t19\t2\t5",
        "# n1 n2 n3 n4 margin\n6 19 2 5 16",
        "# coins, left to right\n6,19,2,5",
        ",My title,,\n6,19,2,5",
        "nums =\n[6, 19, 2, 5]",
        "877. Stone Game\nYou get a row, and take turns.\nExample 1:\nInput:\nN = 4\narr[] = {6,19,2,5}",
        "Input\nThe first line has the row.\nOutput\nPrint it.\nInput\n6 19 2 5",
        "#id,a,b,c,d\n1,6,19,2,5",
        "  ## id,a,b,c,d\n1,6,19,2,5",
        "# ,0,1,2,3\n0,6,19,2,5",
        "date,time,a,b,c,d\n2026-01-02,12:30,6,19,2,5",
        ",1,2,3,4\n0,6,19,2,5",
        "case,1,2,3,4\n7,6,19,2,5",
        "Unnamed: 0,a,b,c,d\n0,6,19,2,5",
        "id|nums\n1|[6, 19, 2, 5]",
        "id nums\n1 6,19,2,5",
        "| id | a | b | c | d |\n|---|---|---|---|---|\n| 1 | 6 | 19 | 2 | 5 |",
        "# Exercises 1 2 3\n6 19 2 5",
        "# id a b c d\n# saved today\n1 6 19 2 5",
        "0,1,2,3,margin\n6,19,2,5,16",
    ] {
        assert_eq!(scores("", input), "24-8");
    }
    assert!(
        run("predict --json", "id,a,b\nx1,6,19")
            .out
            .starts_with(r#"{"id":"x1","#)
    );
    for (heading, column) in [
        ("value", "index,value\n0,6\n1,19\n2,2\n3,5"),
        ("0", ",0\n0,6\n1,19\n2,2\n3,5\n"),
        ("coins", "id,coins\nAnn van Dyke,6\ng2,19\ng3,2\ng4,5"),
    ] {
        assert!(!run("predict", column).is_ok);
        assert_eq!(scores(&format!("--columns {heading}"), column), "24-8");
    }
    for (flags, column) in [
        ("", "6\n\"\"\n2\n5"),
        ("--columns value", "index,value\n0,\n1,19\n"),
    ] {
        let ran = run(&format!("predict --format single {flags}"), column);
        assert!(
            !ran.is_ok && ran.err.contains("line 2: the cell is empty"),
            "{ran:?}"
        );
    }
}

#[test]
fn array_literals_are_rows() {
    for input in [
        "let short = vec![2, 9, 4];",
        "let a: [i64; 3] = [2i64, 9, 4]; // three",
        "let a: &[i32] = &[2, 9, 4];",
        "let v = [2, 9, 4].to_vec();",
        "int[] row = {2, 9, 4};",
        "long[] row = new long[] {2L, 9L, 4L};",
        "var row = new ArrayList<>(List.of(2, 9, 4));",
        "int a[3] = {2,9,4};",
        "std::vector<int> v{2, 9, 4};",
        "std::array<int, 3> v = {\n  2, // first\n  9,\n  4,\n};",
        "val row = intArrayOf(2, 9, 4)",
        "[]int{2, 9, 4}",
        "row := [3]int64{2, 9, 4}",
        "{2, 9, 4}",
        "row: list[int] = [2, 9, 4]  # three",
        "row = (2, 9, 4)",
        "row = 2, 9, 4",
        "np.array([2, 9, 4])",
        "```python\n[2, 9, 4]\n```",
        ",A title in the second column\na,b,c\n2,9,4",
        "nums\n\"[2, 9, 4]\"",
        "Results (2026)\ncoin[0],coin[1],coin[2]\n2,9,4",
    ] {
        assert_eq!(scores("", input), "6-9", "{input}");
    }
    assert_eq!(
        scores("", "listOf(1_000)\nvec![5]\n[]int{5}"),
        "1000-0 5-0 5-0"
    );
    for (input, words) in [
        ("let a = vec![2; 9];", "one repeated"),
        ("a = [2, 9] * 2", "comes after"),
        ("a = [x, 9, 4]", "\"x\" is not a number"),
        ("first game 3 9", "before a title"),
        ("[[1, 2], 3]", "not a plain array"),
    ] {
        let ran = run("predict", input);
        assert!(!ran.is_ok && ran.err.contains(words), "{input}: {ran:?}");
    }
}

#[test]
fn json_may_hold_many_rows_and_its_strings_stay_text() {
    for input in [
        "[[2, 9, 4], [6, 19, 2, 5]]",
        "[\n  [\n    2,\n    9,\n    4\n  ],\n  [6, 19, 2, 5]\n]\n",
        "vec![vec![2, 9, 4], vec![6, 19, 2, 5]]",
        "int[][] rows = {{2, 9, 4}, {6, 19, 2, 5}};",
        r#"[{"nums": [2, 9, 4]}, {"piles": [6, 19, 2, 5], "moves": null, "method": null}]"#,
        "{\n \"note\": \"a { b\",\n \"nums\": [2, 9, 4]\n}\n{\"nums\": [6, 19, 2, 5]}",
    ] {
        assert_eq!(scores("", input), "6-9 24-8", "{input}");
    }
    for moves in [r#"["SIDE_LEFT"]"#, "[1]", r#""L""#] {
        let input = format!(
            "{{\n \"nums\": [6, 19, 2, 5],\n \"note\": \"a }} b\",\n \"moves\": {moves}\n}}"
        );
        assert_eq!(scores("", &input), "11-21");
    }
}

#[test]
fn a_pasted_statement_gives_the_rows_of_its_examples() {
    assert_eq!(scores("", "Input: nums = [2,9,4]\nOutput: false"), "6-9");
    let statement = "Each turn a player takes nums[0] or nums[nums.length - 1].\n\nExample 1:\n\n\
        Input: nums = [2,9,4]\nOutput: false\nExplanation: First picks 2 or 4.\n\
        If she takes 2, the row becomes [9, 4].\n\nExample 2:\nInput:\nn = 4, arr[] = {6, 19, 2, 5}\n\
        Output:\n24\n\nConstraints:\n1 <= nums.length <= 20\n";
    assert_eq!(scores("", statement), "6-9 24-8");
}

#[test]
fn endless_input_that_holds_no_row_is_refused() {
    for (start, filler, words) in [
        ("", "some header\n", "hold no row"),
        ("{\"note\": \"", "endless ", "128 MiB"),
    ] {
        let (mut command, errors) = (coinrow(), tempfile::NamedTempFile::new().unwrap());
        command
            .arg("predict")
            .stdin(Stdio::piped())
            .stderr(errors.reopen().unwrap());
        let mut child = command.spawn().unwrap();
        let (mut input, block) = (child.stdin.take().unwrap(), filler.repeat(100_000));
        input.write_all(start.as_bytes()).unwrap();
        assert!((0..200).any(|_| input.write_all(block.as_bytes()).is_err()));
        assert!(!child.wait().unwrap().success());
        assert!(std::fs::read_to_string(errors).unwrap().contains(words));
    }
}

#[test]
fn a_row_may_be_longer_than_the_text_that_can_be_held() {
    let cells = format!("1,{}", " ".repeat(1000)).repeat(140_000);
    for (before, after) in [("", ""), ("nums = ", ""), ("int[] a = {", "};")] {
        assert_eq!(
            scores("", &format!("{before}{cells}{after}")),
            "70000-70000"
        );
    }
}

#[test]
fn no_result_depends_on_the_length_of_a_line() {
    let counting: Vec<String> = (1..=400).map(|number| number.to_string()).collect();
    assert_eq!(scores("", &counting.join("\u{a0}")), "40200-40000");
    for indent in 0..4 {
        let named = format!("{}num = {}", " ".repeat(indent), "-12 ".repeat(50_000));
        assert_eq!(scores("", &named), "-300000--300000");
    }
    assert_eq!(scores("", &format!("{}7 1", "0".repeat(5000))), "7-1");
}

#[test]
fn a_label_column_stays_one_whatever_follows_its_header() {
    for input in [
        "id,a,b\n---,---,---\n100,5,2",
        ",a,b\n---,---,---\n100,5,2",
        "ID a b\n100 5 2",
        "  ID a b\n  100 5 2",
        "\tIndex a b\n\t100 5 2",
        "\"id\" \"a\" \"b\"\n\"100\" 5 2",
        "Index, by year\na,b,c\n5,2",
    ] {
        assert_eq!(scores("", input), "5-2", "{input}");
    }
}

#[test]
fn round_brackets_hold_a_row_only_as_a_tuple_or_a_list() {
    for input in [
        "List.of(1,\n 5,\n 2)",
        "Arrays.asList(1, 5, 2)",
        "val a = mutableListOf<Int>(1, 5, 2)",
        "a <- c(1, 5, 2)",
        "a = np.array((1, 5, 2))",
        "a = np.asarray((1, 5, 2))",
        "List.<Integer>of(1, 5, 2)",
        "a = (\n 1, 5,\n 2)",
        "a = c(\n1, 5, 2)",
        "val a = listOf (1, 5, 2)",
        "row 1= 1 5 2",
    ] {
        assert_eq!(scores("", input), "3-5", "{input}");
    }
    for input in [
        "a = list(range(1, 10))",
        "vector<int> a(5, 0);",
        "a = vector<int>(5, 0);",
        "a = np.zeros((3, 4))",
        "text.indexOf(1, 5)",
        "vector<int> c(5, 0);",
        "np.zeros(shape=(3, 4))",
        "f(x,(1, 10))",
        "a = [3]+[1, 2]",
    ] {
        let ran = run("predict", format!("{input}\n1 5 2"));
        assert!(
            !ran.is_ok
                && ran.err.contains("line 1: \"")
                && ran.err.contains("could change the row"),
            "{input}: {ran:?}"
        );
        assert!(ran.out.starts_with("line 2: "), "{input}: {ran:?}");
    }
}

#[test]
fn the_numbers_under_an_output_heading_are_not_played() {
    assert_eq!(scores("", "Input:\n4 5 1 3\nOutput:\n8 5"), "8-5");
    let two = "Input:\n4\n4 5 1 3\nOutput:\n\n8 5\nInput:\n2\n1 9\nOutput:\n[9, 1]\n";
    assert_eq!(scores("--format judge", two), "8-5 9-1");
    let samples =
        "Sample Input: 4 5 1 3\nSample Output: 8 5\nSample Input: 1 9\nExpected Output: 9 1";
    assert_eq!(scores("", samples), "8-5 9-1");
}

#[test]
fn columns_are_chosen_by_heading_place_or_range_in_every_command() {
    let table = "case,Left,mid,right,best\n1,2,9,4,6\n";
    for columns in ["left,mid,right", "LEFT..right", "2..4", "2,mid..4"] {
        assert_eq!(scores(&format!("--columns {columns}"), table), "6-9");
    }
    for (columns, input, answers) in [
        ("2..", "7,2,9,4\n8,6,19,2,5", "6-9 24-8"),
        ("2..4", "Ann;2;9;4;x\nBo;2;9;4;y", "6-9 6-9"),
        ("2..", "Ann,0,1,2\nBo,2,9,4", "2-1 6-9"),
        ("1..3", "game,1,2,3\n7,2,9,4", "6-9"),
        ("2..", "  a  b  c\n0  2  9  4", "6-9"),
        ("nums..", "id,nums,,\n1,2,9,4", "6-9"),
        ("2..", "id,coins\n1,2,9,4", "6-9"),
        ("0..", "0,1,2\n2,9,4", "6-9"),
        ("0", "0\n7\n9\n4", "11-9"),
        ("1..3", ",0,1,2,3\n0,7,2,9,4", "6-9"),
        ("game", "id,game\n1,\"[2, 9, 4]\"", "6-9"),
        ("value", "place,value\n1,7\n2,9\n3,4", "11-9"),
    ] {
        assert_eq!(scores(&format!("--columns {columns}"), input), answers);
    }
    for command in ["review --moves L", "play", "arena"] {
        let refused = run(&format!("{command} --file -"), table);
        assert!(refused.err.contains(r#""left", "mid""#) && refused.err.contains("--columns"));
        assert!(run(&format!("{command} --file - --columns 2..4"), table).is_ok);
    }
    for (columns, input, words) in [
        ("x", table, "no column \"x\""),
        ("2..", "name,1,2,3\nAnn,2,9,4", "a header or a row"),
        ("2..", "case,10,20\n1,2,9", "a header or a row"),
        ("2", "7|2,9,4", "give the table a header"),
        ("2..9", table, "no column \"9\""),
        ("right..left", table, "backwards"),
        ("1..2", "[1, 2]", "not a whole number"),
        ("2..4", "7,2,9,4,6\n8,2,9", "3 cells"),
    ] {
        let ran = run(&format!("predict --columns {columns}"), input);
        assert!(!ran.is_ok && ran.err.contains(words), "{ran:?}");
    }
}

#[test]
fn an_objects_moves_count_in_any_case_and_a_flag_cannot_differ_from_them() {
    let object = r#"{"NUMS": [6, 19, 2, 5], "Moves": "L"}"#;
    assert_eq!(
        [scores("", object), scores("--moves L", object)],
        ["11-21"; 2]
    );
    for command in ["predict --moves LR", "review --moves R", "play --moves R"] {
        let ran = run(&format!("{command} --file -"), object);
        assert!(!ran.is_ok && ran.out.is_empty() && ran.err.contains("--moves"));
    }
    assert!(run("play --moves LR --file -", object).is_ok);
    for keys in [r#""move": "L""#, r#""Nums": [1]"#] {
        assert!(!run("predict", format!(r#"{{"nums": [6, 19], {keys}}}"#)).is_ok);
    }
}
