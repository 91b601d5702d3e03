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
            "Verdict: fail, as a deprecated feature was used.",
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
    assert_eq!(report(format!("{PING}\r\r{LOG}\r")), clean);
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
fn a_log_line_is_no_message() {
    for line in [
        r#"{"level":30,"method":"POST"}"#,
        r#"{"level":30,"method":"roots/list","id":1}"#,
        r#"{"id":7,"method":"GET"}"#,
        r#"{"level":30,"id":7,"result":"ok"}"#,
        r#"{"result":{"roots":[]}}"#,
        r#"{"time":1,"error":{"code":-32002}}"#,
    ] {
        let report = report(line);
        assert_eq!((&report["messages"], &*brief(&report)), (&json!(0), ""));
        assert_eq!(report["unreadable"]["reason"], "not a JSON-RPC message");
    }
    let stamped = LOG.replace(r#""method""#, r#""time":1,"method""#);
    assert_eq!(report(stamped), report(LOG));
}

#[test]
fn utf16_and_stray_bytes_in_strings_change_nothing() {
    let clean = format!("{PING}\r\n{}\r\n", LOG.replace('x', "\u{10a}é😀"));
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let marked = format!("\u{feff}{clean}");
        let utf16: Vec<_> = marked.encode_utf16().flat_map(to_bytes).collect();
        assert_eq!(report(&utf16), report(&clean));
        let cut_in_a_unit = report(&utf16[..utf16.len() - 7]);
        assert_eq!(cut_in_a_unit["unreadable"]["firstLine"], 2);
        let mut units: Vec<_> = marked.encode_utf16().collect();
        units.retain(|unit| !(0xdc00..0xe000).contains(unit));
        let half_a_pair: Vec<_> = units.into_iter().flat_map(to_bytes).collect();
        assert_eq!(report(half_a_pair), report(&clean));
    }
    let latin1 = format!("{PING}\n{LOG}").into_bytes().into_iter();
    let latin1: Vec<_> = latin1.map(|b| if b == b'x' { 0xe9 } else { b }).collect();
    assert_eq!(report(latin1), report(&clean));
}

#[test]
fn an_event_stream_is_read() {
    let (start, end) = LOG.split_at(LOG.find(r#""method""#).unwrap());
    let stream = format!(
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n\
         : hello\nid: 1\nretry: 500\ndata:\n\n\
         event: message\r\ndata: {LOG}\r\n\r\n\
         data:{start}\nid: 2\ndata: {end}\n\n\
         event: ping\ndata: 12:00\n\n\
         data: {LOG}\ndata: {LOG}\n{PING}\n\
         data: {start}\ndata: {end}"
    );
    let report = report(stream);
    assert_eq!(brief(&report), "logging used 5, ping used 1");
    assert_eq!(report["findings"][0]["firstLine"], 10);
    assert!(report["unreadable"].is_null(), "{report}");
}

#[test]
fn another_event_hides_no_message() {
    for event in [
        "event: ping\ndata: one\ndata: {\"two\":2}\n\n",
        "event: ping\nevent: message\n",
        "event: ping\ndata: one\n",
        "event: ping\n",
    ] {
        let report = report(format!("{event}data: {LOG}\n"));
        assert_eq!(brief(&report), "logging used 1", "{event}");
        assert!(report["unreadable"].is_null(), "{event}");
    }
}

#[test]
fn a_broken_or_endless_event_is_unreadable() {
    let endless = "data: [1,\n".repeat(100);
    for (event, reason) in [
        ("data: {\"id\":1,\n", "not JSON: unexpected end at offset 8"),
        ("data: [DONE]\n", "not JSON: unexpected byte at offset 1"),
        (&endless, "longer than 100 bytes (see --max-frame)"),
    ] {
        let capture = format!("{event}\ndata: {LOG}\n");
        let output = run(&["audit", "--max-frame", "100", "-"], capture).stdout;
        let expected = format!("1 unreadable line not audited, first on line 1: {reason}.");
        assert!(text(&output).contains(&expected), "{}", text(&output));
        assert!(text(&output).starts_with("1 finding in 1 message."));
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
