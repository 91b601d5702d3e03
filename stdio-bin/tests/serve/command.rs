//! Options, and the life of the process.

use crate::{Server, call, picomcp, text};
use serde_json::{Value, json};
use std::io::Write;

#[test]
fn options_are_explained_and_checked() {
    let version = concat!("picomcp ", env!("CARGO_PKG_VERSION"), "\n");
    for (args, status, expected) in [
        (&["--help"][..], 0, "--max-frame <BYTES>"),
        (&["serve", "--help"], 0, "[default: 4194304]"),
        (&["--version"], 0, version),
        (&["--max-frame", "255"], 2, "256"),
        (&["--max-frame", "4M"], 2, "--max-frame"),
        (&["--frame"], 2, "--frame"),
    ] {
        let output = picomcp(args).output().unwrap();
        let (said, silent) = match status {
            0 => (output.stdout, output.stderr),
            _ => (output.stderr, output.stdout),
        };
        assert_eq!((output.status.code(), silent), (Some(status), vec![]));
        assert!(
            String::from_utf8(said).unwrap().contains(expected),
            "{args:?}"
        );
    }
}

#[test]
fn the_sample_conversation_gets_its_replies() {
    let mut server = Server::start(&[]);
    server.write(include_str!("../../examples/conversation.jsonl"));
    let (frames, stderr) = server.finish();
    assert_eq!((frames.len(), text(&frames[0]), &*stderr), (4, "Hello", ""));
    if cfg!(feature = "legacy") {
        assert_eq!(text(&frames[2]), "5");
        assert!(text(&frames[3]).starts_with("`b`: expected an integer"));
    }
}

#[test]
fn all_that_was_read_is_answered_in_order_at_the_end_of_input() {
    let mut server = Server::start(&["serve"]);
    let lines = (0..2000).map(|id| call(id, "add", json!({"a": id, "b": i32::MAX})).to_string());
    server.write(&format!("\u{feff}{}", Vec::from_iter(lines).join("\r\n\n")));
    let (frames, stderr) = server.finish();
    let sums = (0..2000).map(|id: u32| (id + i32::MAX as u32).to_string());
    assert!(frames.iter().map(text).eq(sums) && stderr.is_empty());
}

#[test]
fn the_frame_limit_is_exact() {
    let echo = |length| call(7, "echo", json!({"text": "x".repeat(length)}));
    for (args, limit) in [
        (&[][..], 4 << 20),
        (&["--max-frame", "256"], 256),
        (&["serve", "--max-frame=70000"], 70_000),
    ] {
        let mut server = Server::start(args);
        let room = limit - echo(0).to_string().len().min(limit);
        let refusal = server.ask(echo(room + 1));
        assert_eq!(
            (&refusal["id"], &refusal["error"]["code"]),
            (&json!(7), &json!(-32600))
        );
        assert!(refusal.to_string().contains(&limit.to_string()));
        assert_eq!(text(&server.ask(echo(room))).len(), room);
    }
}

#[test]
fn a_closed_stdout_ends_it_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut child = picomcp(&[]).stdout(writer).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    // Another test's child may hold the pipe for a moment, between its fork and its exec.
    while writeln!(stdin, "{}", call(1, "echo", Value::Null)).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;
    use std::fs::{self, File};
    use std::io::{BufRead, BufReader};
    use std::time::Duration;

    #[test]
    fn a_full_disk_is_reported() {
        let mut child = picomcp(&[])
            .stdout(File::create("/dev/full").unwrap())
            .spawn()
            .unwrap();
        writeln!(child.stdin.as_mut().unwrap(), "{{}}").unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(output.stderr.starts_with(b"picomcp: writing failed"));
    }

    #[test]
    fn a_terminal_gets_a_hint_on_stderr() {
        let terminal = File::open("/dev/ptmx").unwrap();
        let mut child = picomcp(&[]).stdin(terminal).spawn().unwrap();
        let hint = BufReader::new(child.stderr.take().unwrap()).lines().next();
        child.kill().unwrap();
        assert!(child.wait_with_output().unwrap().stdout.is_empty());
        assert!(hint.unwrap().unwrap().contains("picomcp --help"));
    }

    #[test]
    fn no_thread_runs_while_it_is_idle() {
        let mut server = Server::start(&[]);
        let filter = json!({"notifications": {"toolsListChanged": true}});
        server.ask(crate::request(1, "subscriptions/listen", filter));
        let may_wait = cfg!(feature = "scratchpad").then(|| call(2, "wait", json!({"ms": 60_000})));
        may_wait.into_iter().for_each(|call| server.send(call));
        let run_times = || {
            let threads = fs::read_dir(format!("/proc/{}/task", server.child.id())).unwrap();
            Vec::from_iter(
                threads.map(|thread| fs::read(thread.unwrap().path().join("schedstat")).unwrap()),
            )
        };
        let is_still = || {
            let before = run_times();
            std::thread::sleep(Duration::from_millis(500));
            run_times() == before
        };
        assert!((0..10).any(|_| is_still()));
    }
}

#[cfg(not(feature = "http"))]
#[test]
fn a_build_without_http_says_how_to_get_it() {
    let output = picomcp(&["serve", "--http", "0"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    let cause = String::from_utf8(output.stderr).unwrap();
    assert!(
        cause.contains("cargo install --locked --path stdio-bin --features http"),
        "{cause}"
    );
}
