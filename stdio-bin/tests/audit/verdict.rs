//! `--deny` and `--output` on captures.

use serde_json::json;

use crate::{LOG, PING, REFUSAL, SET_LEVEL, report, run, text};

#[test]
fn deny_fails_what_was_relied_on_and_says_when_it_cannot_tell() {
    let declares = r#"{"id":1,"result":{"capabilities":{"logging":{}}}}"#;
    let changed = r#"{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}"#;
    let served = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;
    for (lines, status) in [
        (&[PING][..], 0),
        (&[declares], 0),
        (&[changed], 0),
        (&[SET_LEVEL, REFUSAL], 0),
        (&[LOG], 1),
        (&["junk", LOG], 1),
        (&[SET_LEVEL, served], 1),
        (&[SET_LEVEL], 1),
        (&[], 2),
        (&["", " "], 2),
        (&["junk", PING], 2),
        (&["{", "}"], 2),
    ] {
        let capture = lines.join("\n");
        let output = run(&["audit", "--deny", "-"], &capture);
        assert_eq!(output.status.code(), Some(status), "{capture}");
        let verdict = ["pass", "fail", "unknown"][status as usize];
        assert!(text(&output.stdout).contains(&format!("\nVerdict: {verdict}, as ")));
        let report = report(&capture);
        assert_eq!(report["verdict"], verdict);
        assert_eq!(report["deprecatedUsed"], status == 1);
    }
}

#[test]
fn a_refused_request_is_reported_where_it_was_sent() {
    let finding = &report(format!("\n{SET_LEVEL}\n{REFUSAL}"))["findings"][0];
    assert_eq!(
        [
            &finding["usage"],
            &finding["firstLine"],
            &finding["evidence"]
        ],
        [
            &json!("declared"),
            &json!(2),
            &json!(["logging/setLevel (refused)"])
        ]
    );
}

#[test]
fn more_requests_than_are_remembered_all_count() {
    let numbered = |id| SET_LEVEL.replace(":1,", &format!(":{id},")) + "\n";
    let finding = &report(String::from_iter((0..1000).map(numbered)))["findings"][0];
    assert_eq!(
        (&finding["count"], &finding["firstLine"]),
        (&json!(1000), &json!(1))
    );
}

#[test]
fn the_json_has_the_released_members() {
    assert_eq!(
        report("junk"),
        json!({
            "messages": 0, "deprecatedUsed": false, "findings": [], "verdict": "unknown",
            "unreadable": {
                "count": 1, "firstLine": 1, "firstSender": null,
                "reason": "not JSON: unexpected byte at offset 0",
            },
        })
    );
}

#[test]
fn output_takes_the_report_but_never_the_capture() {
    let path = format!("{}/audit report.txt", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, "old ".repeat(1000)).unwrap();
    let output = run(&["audit", "--deny", "--output", &path, "-"], LOG);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), ""));
    let written = std::fs::read(&path).unwrap();
    assert_eq!(written, run(&["audit", "-"], LOG).stdout);

    let output = run(&["audit", "--output", &path, &path], "");
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stderr).contains("would overwrite the capture"));
    assert_eq!(std::fs::read(&path).unwrap(), written);

    for traffic in [&["-"][..], &["--", "no-such-server"]] {
        let output = run(
            &[&["audit", "--output", "no/such/folder"], traffic].concat(),
            LOG,
        );
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains("cannot write no/such/folder: "));
    }
}
