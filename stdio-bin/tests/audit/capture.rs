//! Reading captures, and the report's form.

use picomcp::lifecycle::{LOGGING, PING as PING_ROW};
use serde_json::json;

use crate::{LOG, PING, ROOTS_LIST, brief, picomcp, report, run, text};

#[test]
fn a_finding_has_count_line_date_and_migration() {
    let capture = format!("{PING}\n\n{LOG}\n{LOG}\n");
    assert_eq!(
        report(&capture)["findings"][0],
        json!({
            "feature": "logging", "title": "Logging", "status": "deprecated", "usage": "used",
            "proposal": "SEP-2577", "deprecatedIn": "2026-07-28", "migration": LOGGING.migration(),
            "earliestRemoval": "2027-07-28", "earliestRemovalDate": "2027-07-28",
            "count": 2, "firstLine": 3, "firstSender": null, "evidence": ["notifications/message"],
        })
    );
    let output = run(&["audit", "-"], &capture);
    assert_eq!(
        text(&output.stdout)
            .lines()
            .map(str::trim)
            .collect::<Vec<_>>(),
        [
            "2 findings in 3 messages.",
            "Logging: deprecated, may be removed from 2027-07-28.",
            "It was used 2 times, first on line 3: notifications/message.",
            &format!("{}.", LOGGING.migration()),
            "ping: already gone in 2026-07-28.",
            "It was used 1 time, first on line 1: ping.",
            &format!("{}.", PING_ROW.migration()),
        ]
    );
}

#[test]
fn a_file_gives_what_stdin_gives() {
    let path = format!("{}/audit capture.jsonl", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, ROOTS_LIST).unwrap();
    let from_file = run(&["audit", &path], "").stdout;
    assert!(text(&from_file).contains("Roots"));
    assert_eq!(from_file, run(&["audit", "-"], ROOTS_LIST).stdout);
}

#[test]
fn marks_and_line_endings_change_nothing() {
    let clean = report(format!("{PING}\n\n{LOG}\n"));
    assert_eq!(
        report(format!("\u{feff}{PING}\r\n \t\r\n\u{feff} {LOG}")),
        clean
    );
    assert_eq!(
        report(format!("{PING}\r\n\u{feff}\r\n{LOG}\r\n\r\n")),
        clean
    );
}

#[test]
fn a_batch_is_audited_member_by_member() {
    let report = report(format!("[{LOG},7,{PING},8,{LOG}]"));
    assert_eq!(brief(&report), "logging used 2, ping used 1");
    assert_eq!(
        (&report["messages"], &report["unreadable"]["count"]),
        (&json!(3), &json!(1))
    );
}

#[test]
fn unreadable_lines_are_counted_and_the_rest_is_audited() {
    let deep = "[".repeat(100_000);
    let start =
        format!("{PING}\nbooting\n{{\"method\":\"ping\"\n{deep}\n[]\n42\n{{\"error\":\"disk\"}}\n");
    let report = report([start.as_bytes(), b"\xff\0\n", LOG.as_bytes()].concat());
    assert_eq!(brief(&report), "logging used 1, ping used 1");
    assert_eq!(
        report["unreadable"],
        json!({"count": 7, "firstLine": 2, "firstSender": null, "reason": "not JSON: unexpected byte at offset 0"})
    );
}

#[test]
fn the_frame_limit_is_exact() {
    let audit = |limit: usize| {
        let capture = format!("\u{feff}{LOG}\r\n{PING}\n");
        run(&["audit", "--max-frame", &limit.to_string(), "-"], capture).stdout
    };
    assert!(text(&audit(LOG.len())).starts_with("2 findings in 2 messages."));
    for limit in [LOG.len() - 1, PING.len()] {
        let output = audit(limit);
        assert!(text(&output).starts_with("1 finding in 1 message.\nping"));
        assert!(text(&output).contains(&format!("line 1: longer than {limit} bytes")));
    }
}

#[test]
fn deny_fails_on_deprecated_use_and_on_a_wholly_unreadable_capture() {
    let declares = r#"{"id":1,"result":{"capabilities":{"logging":{}}}}"#;
    let partly = format!("junk\n{PING}");
    for (capture, status) in [
        (LOG, 1),
        (PING, 0),
        (declares, 0),
        ("", 0),
        (&partly, 0),
        ("{\n}", 2),
    ] {
        assert_eq!(
            run(&["audit", "--deny", "-"], capture).status.code(),
            Some(status),
            "{capture}"
        );
    }
}

#[test]
fn a_missing_file_is_named_safely() {
    let output = run(&["audit", "no\x1b[2Jfile"], "");
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stderr).contains(r"cannot read no\u{1b}[2Jfile: "));
}

#[test]
fn it_takes_either_a_file_or_a_command() {
    for args in [
        &["audit"][..],
        &["audit", "--"],
        &["audit", "-", "--", "cat"],
    ] {
        let output = run(args, "");
        assert_eq!(output.status.code(), Some(2));
        assert!(
            text(&output.stderr).contains("Usage: picomcp audit"),
            "{args:?}"
        );
    }
}

#[test]
fn a_closed_stdout_is_quiet() {
    for args in [
        &["audit", "-"][..],
        &["deprecations"],
        &["--version"],
        &["--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = picomcp(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), ""));
    }
}
