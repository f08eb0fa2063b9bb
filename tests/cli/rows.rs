//! Files as people save and type them.

use crate::run;

/// The answers for `input`, which carry no line numbers in JSON.
fn answers(flags: &str, input: impl AsRef<[u8]>) -> String {
    let ran = run(&format!("predict --json --table {flags}"), input);
    assert!(ran.is_ok, "{ran:?}");
    ran.out
}

const CLEAN: &str = "1 5 233 7\n-4 0 2\n";

#[test]
fn untidy_files_read_like_clean_ones() {
    let clean = answers("", CLEAN);
    for text in [
        "1,5,233,7\n-4,0,2",
        "\u{feff}1, 5, 233, 7\r\n\r\n-4, 0, 2\r\n",
        "1;5;233;7;;\r;;;;\r-4;0;2;;;\r",
        "1\t5\t233\t7\n-4\t0\t2\t\t\n",
        "\t  1   5  233 7  \n\u{feff}−4\u{a0}0\u{a0}+2\n",
        "\"1\",\"5\",\"233\",\" 7\"\n\"-4\",\"0\",\"2\",\"\"\n",
        "1.0,5.0,233.00,7\n-4.0,0.0,2\n",
        "1. 5. 233. 7.\n-4.000000 0.000 2.000000\n",
        "1.000e+00 5.0E0 2.330000000000000000e+02 7.0e+00\n-4.0e+00 0.0e+00 2.0e+00\n",
        "1|5|233|7\n-4|0|2|\n",
        "1 5 233 7\n-4 0 2 nan\n",
        "1,5,233,7,NA\n-4,0,2,NaN,NaN\n",
        "[1., 5, 233, 7]\n[np.int64(-4), np.int32(0), np.int64(2)]\n",
        "001 005 233 007\n-04 000 002\n",
        "[1, 5, 233, 7]\nnums = [-4,0,2];\n",
        "[\n\t1,\n\t5,\n  233,\n  7\n]\n[-4,\n 0, 2]\n",
        "{\"nums\": [1, 5, 233, 7], \"note\": \"mine\"}\r\n{\"nums\": [\"-4\", \"0\", \"2\"]}",
        "{\n  \"nums\": [\n    1, 5, 233, 7\n  ]\n}\n{\"nums\":[-4.0,0,2]}\n",
    ] {
        assert_eq!(answers("", text), clean, "{text:?}");
    }
    let units = || "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16());
    assert_eq!(
        answers("", units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        clean
    );
    assert_eq!(
        answers("", units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()),
        clean
    );
}

#[test]
fn titles_and_headers_are_skipped_with_a_note() {
    for top in [
        "a b c d",
        "Rows for 2026",
        "# 1 2 3",
        "sep=;",
        "\"Coins, week 1\",,,",
        "Coin 1 Coin 2 Coin 3 Coin 4",
        "1st,2nd,3rd,4th",
        "Año [draft]",
    ] {
        let ran = run("predict --json --table", format!("{top}\n\n{CLEAN}"));
        assert_eq!(ran.out, answers("", CLEAN), "{top}");
        assert!(
            ran.is_ok && ran.err.starts_with("note: line 1: skipped"),
            "{ran:?}"
        );
    }
    for empty in ["", "\n,,\n", "only a title\n"] {
        let ran = run("predict", empty);
        assert!(!ran.is_ok && ran.err.ends_with("error: the input has no rows\n"));
    }
}

#[test]
fn what_is_ambiguous_or_wrong_names_its_line_and_cause() {
    for (row, cause) in [
        ("1,000 2,500", "thousands"),
        ("1,200 2,500", "thousands"),
        ("1,200, 2,500", "thousands"),
        ("12,000", "thousands"),
        ("1 200;2 500", "thousands"),
        ("1\u{202f}200 2\u{202f}500", "thousands"),
        ("1\u{a0}200 2\u{a0}500", "thousands"),
        ("1\u{202f}200", "thousands"),
        ("1,5;2,5", "thousands"),
        ("1.5", "\"1.5\" is not a whole number"),
        ("1.000 2", "\"1.000\" could have its thousands marked"),
        ("1,200.00, 2,500.00", "thousands"),
        ("1.23457E+11 2", "may be rounded"),
        ("1e3 2", "may be rounded"),
        ("9007199254740992.0 2", "may be rounded"),
        ("1.25e+01 2", "not a whole number"),
        ("1. 5 233 7", "the line's number in a list"),
        ("1 NA 2", "cell 2 is NA"),
        ("[1, 2, NaN]", "\"NaN\" is not a number"),
        ("[1 | 2]", "an operator"),
        ("mask = 1 | 2", "an operator"),
        ("[np.int64(1) + 1]", "not a number"),
        ("[np.int64(1)*2]", "not a whole number"),
        ("[np.uint8(1)]", "\"[np.uint8(1)]\" is not a plain array"),
        ("\"1,200\",3", "\"1,200\" is not a whole number"),
        ("1,,2", "cell 2 is empty"),
        ("1\t\t2", "cell 2 is empty"),
        ("1,\"\",2", "cell 2 is empty"),
        (",1,5", "cell 1 is empty"),
        ("\t1\t5", "cell 1 is empty"),
        ("x 5 2", "\"x\" is not a number"),
        ("5=3 6 19 2", "\"5=3\" is not a whole number"),
        ("1x 5", "\"1x\" is not a whole number"),
        ("#N/A,5,2", "\"#N/A\" is not a number"),
        ("#DIV/0!", "\"#DIV/0!\" is not a whole number"),
        ("n/a 5", "\"n/a\" is not a number"),
        ("\"1\"2,3", "not a whole number"),
        ("{\"nums\": [9007199254740993.0]}", "too large to be exact"),
        ("NaN", "\"NaN\" is not a number"),
        ("99999999999999999999 1", "too large"),
        ("[1] 2", "comes after"),
        ("[1, [2]]", "comes after"),
        ("{\"nums\": [1.5]}", "\"1.5\" is not a whole number"),
        ("{\"row\": [1]}", "missing field `nums`"),
        ("1 \u{1b}[2J", "\"\\u{1b}[2J\" is not a whole number"),
    ] {
        let ran = run("predict", format!("\n{row}\n8 9 9\n"));
        assert!(
            !ran.is_ok && ran.err.starts_with("error: line 2: ") && ran.err.contains(cause),
            "{row}: {ran:?}"
        );
        assert!(
            ran.out.starts_with("line 3: ") && ran.out.lines().count() == 1,
            "{row}: {ran:?}"
        );
    }
}

#[test]
fn what_could_be_the_rest_of_an_array_without_an_end_is_refused() {
    for (row, cause) in [
        ("[1, 2", "has no end"),
        ("{\"nums\": [1]", "bad JSON object"),
    ] {
        let ran = run("predict", format!("{row}\n8 9 9\n[7, 7]\n5 6\n"));
        let errors = Vec::from_iter(ran.err.lines());
        assert!(errors[0].starts_with("error: line 1: ") && errors[0].contains(cause));
        assert!(errors[1].contains("line 2: this could be a part of the array"));
        assert!(ran.out.starts_with("line 3: ") && ran.out.lines().count() == 2);
    }
}

#[test]
fn a_slip_in_a_wrapped_array_fails_that_row_alone_and_names_its_line() {
    let ran = run("predict", "[\n 1,\n 2.5,\n 3,\n 4\n]\n[7, 7]\n");
    assert!(ran.err.starts_with("error: line 3: \"2.5\""), "{ran:?}");
    assert!(ran.out.starts_with("line 7: A draw") && ran.out.lines().count() == 1);
}

#[test]
fn the_judge_format_is_read_however_it_is_wrapped() {
    for text in [
        "4\n1 5 233 7\n3\n-4 0 2\n0\n",
        "4 1 5 233 7\n3 -4 0 2",
        "Cases\n4 1\n5\n233 7 3 -4\n\n0 2 0\n\n",
    ] {
        assert_eq!(
            answers("--format judge", text),
            answers("", CLEAN),
            "{text:?}"
        );
    }
    for (text, solved, error) in [
        (
            "1 5\n3\n1 2",
            1,
            "line 2: the count is 3, but only 2 numbers follow",
        ),
        (
            "1 5\n9999999999999 1",
            1,
            "line 2: the count is 9999999999999",
        ),
        ("1 5\n-2 1 1", 1, "line 2: the count -2 is negative"),
        ("1 5\n0\n1 5", 1, "line 3: more follows the 0 on line 2"),
        (
            "1 5\nx\n1 5",
            1,
            "line 2: \"x\" is not a number; reading stops here",
        ),
        ("2\n1 x\n1 5", 1, "line 2: \"x\" is not a number\n"),
        (
            "1 5 2 x 1\n1 5",
            0,
            "line 1: \"x\" is not a number; reading stops here",
        ),
    ] {
        let ran = run("predict --format judge", text);
        assert!(
            !ran.is_ok && ran.err.contains(error) && ran.out.lines().count() == solved,
            "{text:?}: {ran:?}"
        );
    }
}

#[test]
fn the_single_format_joins_every_line() {
    for text in [
        "value\n1\n5\n\n233\n7\n",
        "1,5,\n233,7",
        "[1 5\n233 7]",
        "{\"nums\":\n[1,5,233,7]\n}\n",
    ] {
        assert_eq!(
            answers("--format single", text),
            answers("", "1 5 233 7"),
            "{text:?}"
        );
    }
    for (text, error) in [
        ("1\n2.5\n3\n", "line 2: \"2.5\""),
        ("1 2 NA\n3 4 5\n", "line 1: a value is missing"),
        ("[1]\n[2]\n", "line 2: a JSON array"),
    ] {
        let ran = run("predict --format single", text);
        assert!(
            !ran.is_ok && ran.out.is_empty() && ran.err.contains(error),
            "{ran:?}"
        );
    }
}

#[test]
fn another_format_is_never_guessed() {
    for (text, advice) in [
        ("4\n1 5 233 7\n", "pass --format judge"),
        ("4\n1 5\n233 7\n2\n1 1\n0\n", "pass --format judge"),
        ("4 1 5 233 7\n3 -4 0 2\n0\n", "pass --format judge"),
        ("2\n4\n1 5 233 7\n3\n-4 0 2\n", "count of cases"),
        ("2\n1 5 2\n", "--format rows"),
        ("value\n3\n5\n233\n7\n", "--format single"),
        ("0\n5\n233\n7\n", "--columns 0 if"),
        ("0,1,2\n5,233,7\n", "--columns 0.. if"),
        ("1,200\n2,500\n", "thousands"),
        ("1,200\n950\n", "thousands"),
        ("id;coins\n1;1,5\n2;2,5\n", "decimals"),
    ] {
        let ran = run("predict", text);
        assert!(
            !ran.is_ok && ran.out.is_empty() && ran.err.contains(advice),
            "{text:?}: {ran:?}"
        );
        assert!(run("predict --format rows", text).is_ok);
    }
    for text in [
        "7\n",
        "3 1 5 2\n",
        "3 1 5 2\n1 5 2\n",
        "0,1,2\n",
        "1,200\n",
        "[1,5,233, 7]\n",
        "[4]\n[1,5,233,7]\n",
    ] {
        assert_eq!(answers("", text).lines().count(), text.lines().count());
    }
}

#[test]
fn no_input_causes_a_panic() {
    let pieces = [
        "1",
        "-20",
        "000",
        ",",
        ";",
        " ",
        "\t",
        "\n",
        "\r",
        "\"",
        "[",
        "]",
        "{",
        "}",
        "é",
        "(",
        ")",
        "id,a\n",
        "Output:",
        "# ",
        "=",
        "\"nums\":",
        "\0",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..400 {
        let mut noise: Vec<u8> = (0..rng.usize(..200))
            .flat_map(|_| rng.choice(pieces).unwrap().bytes())
            .collect();
        noise.push(rng.u8(..));
        let ran = run(
            &format!(
                "predict --json --format {}",
                ["rows", "judge", "cases", "single"][round % 4]
            ),
            noise,
        );
        assert!(
            ran.out
                .lines()
                .all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok())
        );
    }
}

#[test]
fn a_column_is_one_row() {
    for top in ["", "value\n", "My coins\n\n\"coins\"\n"] {
        for column in ["1\n5\n233\n7\n", "\"1\"\r\n\"5\"\r\n\"233.0\"\r\n\"7\""] {
            assert_eq!(
                answers("", format!("{top}{column}")),
                answers("", "1 5 233 7")
            );
        }
    }
    for column in [
        "N/A\n5\n2",
        "7\nx\n2",
        "7\n\"\"\n2",
        "7\n\"1,5\"\n2",
        "7\n2\n1,200",
    ] {
        let ran = run("predict", column);
        assert!(!ran.is_ok && ran.out.is_empty(), "{ran:?}");
    }
}
