//! `picomcp audit -- COMMAND`, with shell scripts as servers.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::{LOG, PING, REFUSAL, ROOTS_LIST, SET_LEVEL, brief, picomcp, run, text};

/// A host that talks to `script` through the audit. A hang kills the audit, which fails the test.
struct Host {
    audit: Child,
    stdin: ChildStdin,
    stdout: ChildStdout,
    stderr: BufReader<ChildStderr>,
    _watchdog: mpsc::Sender<()>,
}

impl Host {
    fn start(script: &str) -> Self {
        Self::with(&[], script)
    }

    fn with(options: &[&str], script: &str) -> Self {
        let mut audit = picomcp(&[&["audit"], options, &["--", "sh", "-c", script]].concat())
            .spawn()
            .unwrap();
        let (_watchdog, dropped) = mpsc::channel();
        let pid = Pid::from_child(&audit);
        std::thread::spawn(move || {
            if dropped.recv_timeout(Duration::from_secs(60)) == Err(RecvTimeoutError::Timeout) {
                kill_process(pid, Signal::KILL).unwrap();
            }
        });
        Self {
            stdin: audit.stdin.take().unwrap(),
            stdout: audit.stdout.take().unwrap(),
            stderr: BufReader::new(audit.stderr.take().unwrap()),
            audit,
            _watchdog,
        }
    }

    fn expect(&mut self, expected: &str) {
        let mut bytes = vec![0; expected.len()];
        self.stdout.read_exact(&mut bytes).unwrap();
        assert_eq!(text(&bytes), expected);
    }

    fn round_trip(&mut self, bytes: &str) {
        self.stdin.write_all(bytes.as_bytes()).unwrap();
        self.expect(bytes);
    }

    fn stderr_line(&mut self) -> String {
        let mut line = String::new();
        self.stderr.read_line(&mut line).unwrap();
        line
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.audit), signal).unwrap();
    }

    /// Waits with stdin still open.
    fn status(&mut self) -> ExitStatus {
        self.audit.wait().unwrap()
    }
}

#[test]
fn every_byte_passes_unchanged() {
    let mut input = format!("\u{feff}{LOG}\r\n\n{{\"method\":\"a\\u0041\\n\"}}\n").into_bytes();
    input.extend((0..=255).cycle().take(300_000));
    input.extend(std::iter::repeat_n(b'x', 300_000));
    let output = run(&["audit", "--max-frame", "1000", "--", "cat"], &input);
    assert!(output.status.success());
    assert!(output.stdout == input);
}

#[test]
fn partial_lines_pass_at_once_and_findings_come_as_they_happen() {
    let mut host = Host::start("exec cat");
    let (start, end) = LOG.split_at(30);
    host.round_trip(start);
    host.round_trip(&format!("{end}\n"));
    host.signal(Signal::KILL);
    host.status();
    let line = host.stderr_line();
    assert!(
        line.starts_with("picomcp audit: Logging: deprecated"),
        "{line}"
    );
    assert!(
        line.contains("2027-07-28") && line.contains("client line 1") && line.contains("stderr")
    );
    assert_eq!(host.stderr_line(), "", "the echo is no new finding");
}

#[test]
fn json_gives_events_and_then_the_report() {
    let progress = r#"{"method":"notifications/progress","params":{"progressToken":1}}"#;
    let script = format!(
        "cat >/dev/null; printf '%s\\n' junk '{progress}' '{PING}'; printf %s '{ROOTS_LIST}'"
    );
    let output = run(&["audit", "--json", "--", "sh", "-c", &script], progress);
    let lines: Vec<Value> = text(&output.stderr)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(lines.len(), 6);
    assert_eq!(lines[0]["finding"]["firstSender"], "client");
    assert_eq!(lines[1]["unreadable"]["firstSender"], "server");
    assert_eq!(lines[3]["finding"]["firstLine"], 4);
    assert_eq!(
        brief(&lines[5]),
        "roots used 1, client-progress used 1, ping used 1, server-requests used 1"
    );
}

#[test]
fn arguments_and_stderr_belong_to_the_server() {
    let script = r#"printf '%s|' "$@"; echo mine >&2"#;
    let output = run(
        &[
            "audit", "--", "sh", "-c", script, "sh", "--deny", "a b;$x", "--",
        ],
        "",
    );
    assert_eq!(text(&output.stdout), "--deny|a b;$x|--|");
    assert!(text(&output.stderr).starts_with("mine\n"));
}

#[test]
fn the_status_passes_while_stdin_stays_open() {
    for code in [0, 3, 255] {
        assert_eq!(
            Host::start(&format!("exit {code}")).status().code(),
            Some(code)
        );
    }
    for signal in [Signal::TERM, Signal::KILL, Signal::PIPE, Signal::SEGV].map(Signal::as_raw) {
        let mut host = Host::start(&format!("ulimit -c 0; kill -{signal} $$"));
        assert_eq!(host.status().signal(), Some(signal));
        assert_eq!(
            host.stderr_line(),
            "picomcp audit: 0 findings in 0 messages.\n"
        );
    }
}

#[test]
fn deny_replaces_only_a_successful_status() {
    for (line, own, expected) in [(LOG, 0, 1), (LOG, 7, 7), (PING, 0, 0)] {
        let output = run(
            &[
                "audit",
                "--deny",
                "--",
                "sh",
                "-c",
                &format!("cat; exit {own}"),
            ],
            line,
        );
        assert_eq!(
            (output.status.code(), text(&output.stdout)),
            (Some(expected), line)
        );
    }
}

#[test]
fn a_signal_reaches_the_server() {
    let mut host =
        Host::start("trap 'printf bye; exit 9' TERM; printf up; while sleep 0.05; do :; done");
    host.expect("up");
    host.signal(Signal::TERM);
    host.expect("bye");
    assert_eq!(host.status().code(), Some(9));
}

#[cfg(target_os = "linux")]
#[test]
fn killing_the_audit_kills_the_server() {
    let mut host =
        Host::start("printf up; for i in $(seq 300); do sleep 0.1; done; echo survived >&2");
    host.expect("up");
    host.signal(Signal::KILL);
    host.status();
    assert_eq!(host.stderr_line(), "");
}

#[test]
fn a_process_left_behind_does_not_hold_up_the_exit() {
    // The background shell keeps stdout open for as long as it can read the server's stdin.
    let mut host = Host::start("exec 3<&0; (read -r line <&3) & printf last; exit 4");
    assert_eq!(host.status().code(), Some(4));
    host.expect("last");
}

#[test]
fn the_host_sees_a_server_close_its_stdout() {
    let mut host = Host::start("exec >&-; read -r line; exit 5");
    assert_eq!(host.stdout.read(&mut [0]).unwrap(), 0);
    host.stdin.write_all(b"\n").unwrap();
    assert_eq!(host.status().code(), Some(5));
}

#[test]
fn the_server_sees_the_host_close_its_stdout() {
    let mut host = Host::start("exec yes ''");
    drop(host.stdout);
    assert_eq!(
        host.audit.wait().unwrap().signal(),
        Some(Signal::PIPE.as_raw())
    );
    let stderr = std::io::read_to_string(host.stderr).unwrap();
    assert_eq!(
        stderr,
        "picomcp audit: 0 findings in 0 messages.\n\
         picomcp audit: Verdict: unknown, as there was no traffic.\n"
    );
}

#[test]
fn deny_judges_the_server() {
    for (script, status) in [
        (format!("read request; echo '{REFUSAL}'"), 0),
        (r#"read request; echo '{"id":1,"result":{}}'"#.into(), 1),
        (
            format!("read request; echo 'data: {REFUSAL}'; echo '{REFUSAL}'"),
            2,
        ),
    ] {
        let output = run(
            &["audit", "--deny", "--", "sh", "-c", &script],
            format!("{SET_LEVEL}\n"),
        );
        assert_eq!(output.status.code(), Some(status), "{script}");
    }
    let output = run(
        &["audit", "--deny", "--", "sh", "-c", "cat >/dev/null"],
        PING,
    );
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stderr).ends_with("unknown, as the server sent nothing.\n"));
}

#[test]
fn output_is_whole_and_current_when_the_host_kills_the_audit() {
    let path = format!("{}/live report.json", env!("CARGO_TARGET_TMPDIR"));
    let mut host = Host::with(&["--json", "--output", &path], "exec cat");
    host.round_trip(&format!("{LOG}\n"));
    host.signal(Signal::KILL);
    host.status();
    let report: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!(brief(&report), "logging used 2");
    assert_eq!(host.stderr_line(), "");
}

#[test]
fn a_pipe_as_output_gets_one_report() {
    let args = ["audit", "--json", "--output", "/dev/stderr", "--", "cat"];
    let report = serde_json::from_slice(&run(&args, format!("{LOG}\n")).stderr).unwrap();
    assert_eq!(brief(&report), "logging used 2");
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_line_passes_in_bounded_memory() {
    const SIZE: u64 = 200 << 20;
    let mut host = Host::start(&format!("head -c {SIZE} /dev/zero; exec cat"));
    let passed = std::io::copy(&mut host.stdout.by_ref().take(SIZE), &mut std::io::sink());
    assert_eq!(passed.unwrap(), SIZE);
    host.round_trip("\n");
    assert!(host.stderr_line().contains("longer than 16777216 bytes"));
    let status = std::fs::read_to_string(format!("/proc/{}/status", host.audit.id())).unwrap();
    let peak = status
        .split_whitespace()
        .skip_while(|word| *word != "VmHWM:")
        .nth(1)
        .unwrap();
    assert!(peak.parse::<u64>().unwrap() < 64 << 10, "{peak} kB");
    host.signal(Signal::TERM);
    assert_eq!(host.status().signal(), Some(Signal::TERM.as_raw()));
}

#[test]
fn a_command_that_cannot_start_is_named() {
    for (program, status) in [
        ("./no-such-server", 127),
        (env!("CARGO_MANIFEST_PATH"), 126),
    ] {
        let output = run(&["audit", "--", program], "");
        assert_eq!(output.status.code(), Some(status));
        assert!(text(&output.stderr).contains(&format!("cannot run {program}: ")));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bytes_that_cannot_be_passed_on_fail_the_audit() {
    let audit = || picomcp(&["audit", "--", "sh", "-c", "cat; echo"]);
    let directory = std::fs::File::open(env!("CARGO_MANIFEST_DIR")).unwrap();
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    for output in [
        audit().stdin(directory).output(),
        audit().stdout(full).output(),
    ] {
        let output = output.unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains("cannot pass bytes on: "));
    }
}
