//! Servers that die, hang or babble, and a user who gives up.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;

use crate::script::{Script, text};
use crate::{PICOMCP, new_path, picomcp, run, wait_until};

fn called() -> Script {
    Script::with_tool(json!({})).take()
}

#[test]
fn a_server_that_cannot_be_reached_is_status_3() {
    run(&["list"], &["no-such-program"]).fails(3, "cannot start \"no-such-program\"");
    let ran = run(&["list", "--port=no-such-port", "--wait=0"], &[""; 0]);
    assert_eq!(
        ran.fails(3, "no-such-port").matches("cannot open").count(),
        1
    );
    run(&["list"], &[""; 0]).fails(2, "--url");
    run(&["list", "--baud=9600"], &[PICOMCP]).fails(2, "cannot be used with");
}

#[test]
fn the_log_is_shown_when_it_explains_a_death_or_is_asked_for() {
    let logging = || {
        called()
            .shell(r"printf 'out of \033[1mdisk\n' >&2")
            .say("Starting...")
    };
    let stderr = logging()
        .shell("exit 9")
        .run(&["call", "t"])
        .fails(3, "the server ended (exit status: 9)");
    assert!(
        stderr.contains("out of \\u{1b}[1mdisk\n") && stderr.contains("not JSON: Starting...\n")
    );

    let script = logging().say("").reply(text("ok"));
    assert_eq!(script.run(&["call", "t"]).text(), "ok\n");
    assert!(
        script
            .run(&["call", "t", "-v"])
            .stderr
            .contains("not JSON: Starting...\n")
    );
}

#[test]
fn a_silent_or_flooding_server_times_out() {
    let flood = r#"while :; do echo '{"jsonrpc":"2.0","method":"notifications/other"}'; done"#;
    for script in [Script::new(), Script::new().shell(flood)] {
        script
            .run(&["list", "--timeout=0.3"])
            .fails(3, "no reply to server/discover");
    }
}

#[test]
fn a_bad_reply_is_named() {
    let endless = called().shell("exec cat /dev/zero");
    endless
        .run(&["call", "t", "--max-frame=9999"])
        .fails(3, "more than 9999 bytes");
    called()
        .say(r#"{"jsonrpc":"2.0","id":3,"res"#)
        .run(&["call", "t"])
        .fails(3, "not JSON");
    called()
        .reply(json!(5))
        .run(&["call", "t"])
        .fails(3, "has no result");
    let unread =
        json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32600, "message": "Too long"}});
    called()
        .say(unread)
        .run(&["call", "t"])
        .fails(1, "Too long");
    let page = json!({"tools": [], "nextCursor": "again"});
    let circle = Script::modern().answer(page.clone()).answer(page);
    circle.run(&["list"]).fails(3, "the same cursor twice");
}

#[test]
fn nothing_that_the_server_started_is_left() {
    // The pipe ends only when every process that has it open is gone.
    let pipe = new_path("fifo");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let script = called()
        .shell(&format!("trap '' TERM; exec 3>{pipe:?}; sleep 600 &"))
        .reply(text("ok"))
        .shell("sleep 600");
    let reader = std::thread::spawn(move || std::fs::read(pipe).unwrap());
    assert_eq!(script.run(&["call", "t"]).text(), "ok\n");
    wait_until(|| reader.is_finished());
}

/// Does what a terminal does for Ctrl-C, once the server has read so many messages.
fn interrupt(script: &Script, messages: usize) {
    let mut command = picomcp(&["call", "t", "--era=modern"], &script.command);
    let child = command
        .process_group(0)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until(|| script.lines().len() >= messages);
    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.signal(), &output.stderr[..]),
        (Some(2), &b""[..])
    );
}

#[test]
fn ctrl_c_cancels_the_call() {
    let script = called();
    interrupt(&script, 3);
    let cancelled =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 3}});
    assert_eq!(script.received()[3..], [cancelled]);
}

#[test]
fn ctrl_c_cancels_the_task() {
    let task =
        json!({"resultType": "task", "taskId": "7", "status": "working", "pollIntervalMs": 1});
    let script = called().reply(task).take().skip().answer(json!({}));
    interrupt(&script, 4);
    let last = script.received().pop().unwrap();
    assert_eq!(
        (&last["method"], &last["params"]["taskId"]),
        (&json!("tasks/cancel"), &json!("7"))
    );
}
