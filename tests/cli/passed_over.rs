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
        ("a += [5,1,3]", "\"a +=\""),
        ("a = 7, [5,1,3]", "\"a = 7,\""),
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
