//! Stdio servers that misbehave, as shell scripts.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use super::{PATIENT, probe, problems};
use crate::{LOG, brief, picomcp, run, text};

/// A legacy server with one tool. `cases` come first in the `case` on each line.
fn server(cases: &str) -> String {
    format!(
        r#"result() {{ printf '{{"jsonrpc":"2.0","id":%s,"result":%s}}\n' "$id" "$1"; }}
        while read -r line; do
          id=${{line#*\"id\":}}; id=${{id%%[!0-9]*}}
          case $line in
          {cases}
          *'"initialize"'*) result '{{"protocolVersion":"2025-06-18","capabilities":{{"tools":{{}}}}}}' ;;
          *tools/list*) result '{{"tools":[{{"name":"t","description":"cut \ud83d"}}]}}' ;;
          *'"method":"notifications/'* | *'"result"'*) ;;
          *'"ping"'*) result '{{}}' ;;
          *) echo '{{"jsonrpc":"2.0","id":'$id',"error":{{"code":-32601,"message":"no"}}}}' ;;
          esac
        done"#
    )
}

fn probe_script(script: &str) -> Value {
    probe(&[PATIENT, "--max-frame=10000", "--", "sh", "-c", script])
}

fn scratch(name: &str) -> String {
    let path = format!("{}/probe-{name}", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, "").unwrap();
    path
}

fn wait_until(what: &str, is_done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done() {
        assert!(Instant::now() < deadline, "{what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Waits for the end of each process that is listed in the file.
fn assert_all_end(pids: &str) {
    let pids = fs::read_to_string(pids).unwrap();
    assert_ne!(pids, "");
    for pid in pids.split_whitespace() {
        wait_until("a process was left behind", || {
            match fs::read_to_string(format!("/proc/{pid}/stat")) {
                // In a container, nothing may reap an orphan.
                Ok(stat) => stat.contains(") Z "),
                Err(_) => {
                    let mut check = Command::new("sh");
                    check.args(["-c", &format!("kill -0 {pid} 2>/dev/null")]);
                    !check.status().unwrap().success()
                }
            }
        });
    }
}

#[test]
fn the_probe_is_no_finding_and_calls_no_tool() {
    let heard = scratch("heard");
    let report = probe_script(&format!("tee -a '{heard}' | {{ {}; }}", server("")));
    assert_eq!(brief(&report), "initialize used 1");
    assert_eq!(
        report["probe"],
        json!({
            "server": null, "revisions": ["2025-06-18"], "discover": false, "http": null,
            "problems": [], "ready": false,
            "notSeen": [
                "what 1 tool would do if called (see --call)",
                "what the server sends after more than a second",
            ],
        })
    );
    assert_eq!(report["verdict"], "pass");
    let heard = fs::read_to_string(heard).unwrap();
    assert!(heard.contains("tools/list") && !heard.contains("tools/call"));
    for offer in [r#""roots":{"#, r#""sampling":{"#, r#"/logLevel":"debug""#] {
        assert!(heard.lines().next().unwrap().contains(offer), "{offer}");
    }
}

#[test]
fn a_request_is_answered_and_what_follows_is_seen() {
    let report = probe_script(&server(&format!(
        r#"*roots/list_changed*) echo '{{"jsonrpc":"2.0","id":"r","method":"roots/list"}}' ;;
           *'"roots":[]'*) echo '{LOG}' ;;"#
    )));
    assert_eq!(
        brief(&report),
        "roots used 1, logging used 1, initialize used 1, server-requests used 1"
    );
    assert_eq!(report["verdict"], "fail");
}

#[test]
fn a_server_that_exits_on_discover_is_legacy() {
    let report = probe_script(&server("*server/discover*) exit 1 ;;"));
    assert_eq!(
        (&*problems(&report), &report["verdict"]),
        ("", &json!("pass"))
    );
}

#[test]
fn silence_at_discover_leaves_readiness_open() {
    let script = server("*server/discover*) ;;");
    let report = probe(&["--timeout=15", "--", "sh", "-c", &script]);
    assert_eq!(report["probe"]["revisions"], json!(["2025-06-18"]));
    assert_eq!(report["probe"]["ready"], Value::Null);
    assert_eq!(report["verdict"], "pass");
}

#[test]
fn a_server_that_dies_is_shown_with_its_last_words() {
    let script = server(r#"*tools/list*) printf 'no \033[2Jdatabase\n' >&2; exit 3 ;;"#);
    let output = run(
        &[
            "audit", "--probe", "--deny", PATIENT, "--", "sh", "-c", &script,
        ],
        "",
    );
    let report = text(&output.stdout);
    assert_eq!(output.status.code(), Some(2));
    let problem = "Problem at tools/list in 2025-11-25: the server ended (exit status: 3).
    | no \\u{1b}[2Jdatabase\n";
    assert!(report.contains(problem), "{report}");
}

#[test]
fn no_server_at_all_is_an_error_even_without_deny() {
    let output = run(&["audit", "--probe", PATIENT, "--", "true"], "");
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stdout).ends_with("Verdict: unknown, as no revision was served.\n"));
}

#[test]
fn a_server_that_hangs_is_stopped_with_its_children() {
    let pids = scratch("hung");
    let script = format!("trap '' TERM; sleep 600 & echo $$ $! >>'{pids}'; wait");
    let report = probe(&["--timeout=2", "--", "sh", "-c", &script]);
    assert_eq!(problems(&report), "timeout at initialize");
    assert_all_end(&pids);
}

#[test]
fn a_signal_ends_the_probe_and_the_server() {
    let pids = scratch("signalled");
    let script = format!("sleep 600 & echo $$ $! >>'{pids}'; wait");
    let mut command = picomcp(&[
        "audit",
        "--probe",
        "--timeout=600",
        "--",
        "sh",
        "-c",
        &script,
    ]);
    let probe = command.spawn().unwrap();
    wait_until("no server", || fs::metadata(&pids).unwrap().len() > 0);
    let kill = format!("kill {}", probe.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    let output = probe.wait_with_output().unwrap();
    assert_eq!(
        (output.status.signal(), text(&output.stdout)),
        (Some(15), "")
    );
    assert_all_end(&pids);
}

#[test]
fn a_flood_is_cut_off() {
    let endless_pages = r#"*tools/list*) result '{"tools":[],"nextCursor":"'$id'"}' ;;"#;
    for (script, expected) in [
        ("yes", "flood at server/discover"),
        (r"yes | tr -d '\n'", "flood at server/discover"),
        (
            r#"yes '{"id":1,"method":"ping"}'"#,
            "flood at server/discover",
        ),
        (&server(endless_pages), "flood at tools/list"),
    ] {
        let report = probe_script(script);
        assert_eq!(problems(&report), expected, "{script}");
        assert_eq!(report["verdict"], "unknown");
    }
    assert_eq!(probe_script(&format!("yes '{LOG}'"))["verdict"], "fail");
}

#[test]
fn a_banner_on_stdout_leaves_the_verdict_open() {
    let report = probe_script(&format!("echo Starting; {}", server("")));
    assert_eq!(report["probe"]["revisions"], json!(["2025-06-18"]));
    assert_eq!(report["unreadable"]["reason"], "not JSON: Starting");
    assert_eq!(report["verdict"], "unknown");
}
