//! `audit --probe`, on picomcp and on mocks. `tests/interop` has the official servers.

mod http;
#[cfg(unix)]
mod stdio;

use serde_json::{Value, json};

use crate::{brief, run, text};

const PICOMCP: &str = env!("CARGO_BIN_EXE_picomcp");
/// For servers that do answer, however busy this machine is.
const PATIENT: &str = "--timeout=120";

/// The report, after checking that the exit status is its verdict.
fn probe(args: &[&str]) -> Value {
    let output = run(
        &[&["audit", "--probe", "--deny", "--json"], args].concat(),
        "",
    );
    assert_eq!(text(&output.stderr), "");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let verdict = ["pass", "fail", "unknown"][output.status.code().unwrap() as usize];
    assert_eq!(report["verdict"], verdict);
    report
}

/// The problems in short, such as `timeout at initialize`.
fn problems(report: &Value) -> String {
    let problems = report["probe"]["problems"].as_array().unwrap().iter();
    let problems: Vec<_> = problems
        .map(|it| format!("{} at {}", it["kind"], it["method"]))
        .collect();
    problems.join(", ").replace('"', "")
}

#[test]
fn picomcp_is_ready() {
    let output = run(&["audit", "--probe", "--deny", PATIENT, "--", PICOMCP], "");
    let report = text(&output.stdout);
    assert_eq!(output.status.code(), Some(0), "{report}");
    for line in [
        "Revisions        2026-07-28, 2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05",
        "server/discover  answered",
        "Not seen:",
        "Ready for 2026-07-28: yes, as far as the probe saw.",
        "Verdict: pass, as no deprecated feature was used.",
    ] {
        assert!(report.lines().any(|it| it == line), "{line}\n{report}");
    }
}

#[test]
fn a_call_that_fails_leaves_the_verdict_open() {
    let calls = [r#"--call=add={"a":1,"b":2}"#, "--call=add", "--call=nope"];
    let report = probe(&[&calls[..], &[PATIENT, "--", PICOMCP]].concat());
    assert_eq!(problems(&report), ["refused at tools/call"; 4].join(", "));
    let cause = |index: usize| report["probe"]["problems"][index]["cause"].as_str();
    assert!(cause(0).unwrap().starts_with("add: the tool failed ("));
    assert_eq!(cause(1), Some("nope: the server lists no such tool"));
    assert_eq!(
        (&report["verdict"], &report["probe"]["ready"]),
        (&json!("unknown"), &Value::Null)
    );
    assert!(!brief(&report).contains("used"));
}

#[test]
fn wrong_arguments_are_named() {
    for (args, message) in [
        (&["--probe"][..], "required"),
        (&["--probe", "file"], "cannot be used with"),
        (&["--url=http://127.0.0.1"], "--probe"),
        (&["--call=a", "--", "cat"], "--probe"),
        (&["--call=a", "-"], "cannot be used with"),
        (&["--probe", "--header=a: b", "--", "cat"], "--header"),
        (&["--probe", "--call=a=[]", "--", "cat"], "a JSON object"),
        (&["--probe", "--call=a=b", "--", "cat"], "not JSON"),
        (&["--probe", "--timeout=0", "--", "cat"], "--timeout"),
        (&["--probe", "--url=localhost"], "starts with http://"),
        (&["--probe", "--", "no-such-server"], "no-such-server"),
    ] {
        let output = run(&[&["audit"], args].concat(), "");
        assert_eq!((output.status.code(), text(&output.stdout)), (Some(2), ""));
        assert!(text(&output.stderr).contains(message), "{args:?}");
    }
}
