//! The bar and the questions, on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::json;
use serialport::{SerialPort, TTYPort};

use crate::questions::form;
use crate::script::{Script, text};
use crate::{PATIENCE, PICOMCP, new_path, picomcp};

const ERASE_LINE: &str = "\x1b[2K";
const DOWN: &str = "j";

struct Terminal {
    child: Child,
    master: TTYPort,
    slave: File,
    screen: Vec<u8>,
    /// How much of the screen has been looked at.
    seen: usize,
}

impl Terminal {
    fn run(words: &[&str], server: &[impl AsRef<str>]) -> Self {
        let (mut master, other) = TTYPort::pair().unwrap();
        master.set_timeout(Duration::from_millis(20)).unwrap();
        let slave = File::options()
            .read(true)
            .write(true)
            .open(other.name().unwrap())
            .unwrap();
        let end = || slave.try_clone().unwrap();
        let mut command = picomcp(words, server);
        command
            .env("TERM", "xterm")
            .stdin(end())
            .stdout(end())
            .stderr(end());
        let child = command.spawn().unwrap();
        Self {
            child,
            master,
            slave,
            screen: Vec::new(),
            seen: 0,
        }
    }

    #[track_caller]
    fn read_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let (started, mut buffer) = (Instant::now(), [0; 4096]);
        while !is_done(self) {
            assert!(
                started.elapsed() < PATIENCE,
                "{:?}",
                String::from_utf8_lossy(&self.screen)
            );
            let length = self.master.read(&mut buffer).unwrap_or(0);
            self.screen.extend(&buffer[..length]);
        }
    }

    #[track_caller]
    fn expect(&mut self, text: &str) -> &mut Self {
        self.read_until(|terminal| {
            let mut windows = terminal.screen[terminal.seen..].windows(text.len());
            let found = windows.position(|window| window == text.as_bytes());
            found.map(|at| terminal.seen += at + text.len()).is_some()
        });
        self
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.master.set_timeout(PATIENCE).unwrap();
        self.master.write_all(keys.as_bytes()).unwrap();
        self.master.set_timeout(Duration::from_millis(20)).unwrap();
        self
    }

    /// The exit status, and all that was written.
    #[track_caller]
    fn finish(&mut self) -> (ExitStatus, String) {
        self.read_until(|terminal| terminal.child.try_wait().unwrap().is_some());
        self.slave.write_all(b"\0").unwrap();
        self.expect("\0").screen.pop();
        (
            self.child.wait().unwrap(),
            String::from_utf8(self.screen.clone()).unwrap(),
        )
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A step that holds the server until the function is called.
fn gate() -> (String, impl FnOnce()) {
    let path = new_path("gate");
    let step = format!("until [ -e {path:?} ]; do sleep 0.05; done");
    (step, || std::fs::write(path, "").unwrap())
}

#[test]
fn progress_shows_a_bar_that_the_result_replaces() {
    let (hold, release) = gate();
    let params =
        json!({"progressToken": 3, "progress": 1, "total": 4, "message": "erasing\u{1b}]0;x"});
    let script = Script::with_tool(json!({}))
        .take()
        .say(json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params}))
        .shell(&hold)
        .reply(text("done"));
    let mut terminal = Terminal::run(&["call", "t", "--era=modern"], &script.command);
    terminal
        .expect("███████░")
        .expect(" 25% erasing\\u001b]0;x");
    release();
    let (status, screen) = terminal.finish();
    assert!(
        status.success() && screen.ends_with(&format!("{ERASE_LINE}done\n")),
        "{screen:?}"
    );
}

#[test]
fn a_task_shows_a_bar() {
    let (hold, release) = gate();
    let task = json!({"resultType": "task", "taskId": "7", "status": "working", "statusMessage": "3/4: baking"});
    let script = Script::with_tool(json!({})).answer(task).shell(&hold);
    let script = script.answer(json!({"status": "completed", "result": text("done")}));
    let mut terminal = Terminal::run(&["call", "t", "--era=modern"], &script.command);
    terminal.expect(" 75% baking");
    release();
    assert!(terminal.expect("done\n").finish().0.success());
}

#[test]
fn an_upload_shows_a_bar() {
    let path = new_path("txt");
    std::fs::write(&path, "x".repeat(4_000_000)).unwrap();
    let (opened, mark) = (new_path("gate"), format!("data=@{}", path.display()));
    let sip = format!(
        "until [ -e {opened:?} ]; do head -c 16384 >/dev/null; sleep 0.2; done; head -n 1 >/dev/null"
    );
    let reply = json!({"jsonrpc": "2.0", "id": 3, "result": text("stored")});
    let script = Script::with_tool(json!({})).shell(&sip).say(reply);
    let mut terminal = Terminal::run(&["call", "t", &mark, "--era=modern"], &script.command);
    terminal.expect("% sending");
    std::fs::write(opened, "").unwrap();
    assert!(terminal.expect("stored\n").finish().0.success());
}

#[test]
fn a_confirmation_is_put_to_the_user() {
    for era in ["--era=modern", "--era=legacy"] {
        for (keys, result) in [
            ("y\r", "Notes deleted: 0.\n"),
            ("\r", "Nothing was deleted.\n"),
        ] {
            let mut terminal = Terminal::run(&["call", "note_clear", era], &[PICOMCP]);
            terminal
                .expect("picomcp asks: Delete every note?")
                .expect("[y/N]")
                .press(keys);
            assert!(terminal.expect(result).finish().0.success());
        }
    }
}

#[test]
fn a_form_is_filled_in_and_can_be_changed() {
    let script = Script::with_tool(json!({}))
        .answer(form())
        .answer(text("ok"));
    let mut terminal = Terminal::run(&["call", "t", "--era=modern"], &script.command);
    terminal
        .expect("scripted asks: Who\\u001b[2J?")
        .expect("name")
        .press("007\r");
    terminal
        .expect("size: 3")
        .press("x\r")
        .expect("expected integer, got `3x`");
    terminal
        .expect("size: 3")
        .press("0\r")
        .expect("agree [Y/n]")
        .press("n\r");
    terminal.expect("Green").press(&format!("{DOWN}{DOWN}\r"));
    terminal.expect("[ ] y").press(&format!("{DOWN} \r"));
    terminal.expect("Decline").press(&format!("{DOWN}\r"));
    terminal
        .expect("name: 007")
        .press("a\r\r\r\r\r")
        .expect("Decline")
        .press("\r");
    assert!(terminal.expect("ok\n").finish().0.success());

    let content = json!({"name": "007a", "size": 30, "agree": false, "colour": "g", "tags": ["y"]});
    assert_eq!(
        script.received()[3]["params"]["inputResponses"]["q"]["content"],
        content
    );
}

#[test]
fn ctrl_c_at_a_question_confirms_nothing_and_shows_the_cursor() {
    let mut terminal = Terminal::run(&["call", "note_clear"], &[PICOMCP]);
    let (status, screen) = terminal
        .expect("[y/N]")
        .press("\x03")
        .expect("\x1b[?25h")
        .finish();
    assert_eq!(status.signal(), Some(2));
    assert!(!screen.contains("deleted"));
}

#[test]
fn a_result_cannot_drive_the_terminal() {
    let text = "text=\u{1b}[2J\u{9b}\r\u{202e}\tनमस्ते\r\n";
    let (_, screen) = Terminal::run(&["call", "echo", text], &[PICOMCP]).finish();
    assert!(
        screen.ends_with("\\u001b[2J\\u009b\\u000d\\u202e\tनमस्ते\n"),
        "{screen:?}"
    );
    let (_, screen) = Terminal::run(&["call", "echo", text, "--json"], &[PICOMCP]).finish();
    assert!(
        screen.contains("\\u009b") && !screen.contains('\u{9b}'),
        "{screen:?}"
    );
}
