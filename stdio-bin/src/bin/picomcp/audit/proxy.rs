//! `picomcp audit -- COMMAND`: stands between a host and a stdio server.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::lines::Lines;
use super::output::Output;
use super::{Args, Audit, NOT_AUDITED, Sender, not_audited, process};
use crate::terminal;

const CHUNK: usize = 64 << 10;

pub fn run(args: &Args, output: Option<Output>) -> ExitCode {
    let program = &args.command[0];
    let mut command = Command::new(program);
    command
        .args(&args.command[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    crate::orphans::tie_to_this_process(&mut command);
    let (problem, error, status) = match command.spawn().map(|server| relay(server, args, output)) {
        Ok(Ok(status)) => return status,
        Ok(Err(error)) => ("watch", error, NOT_AUDITED),
        // A shell's statuses for a command that is missing, and one that cannot be run.
        Err(error) if error.kind() == ErrorKind::NotFound => ("run", error, 127),
        Err(error) => ("run", error, 126),
    };
    let program = terminal::escape(program.as_encoded_bytes());
    terminal::note(format_args!(
        "picomcp audit: cannot {problem} {program}: {error}"
    ));
    ExitCode::from(status)
}

fn relay(
    mut server: std::process::Child,
    args: &Args,
    output: Option<Output>,
) -> io::Result<ExitCode> {
    let (to_server, from_server) = server
        .stdin
        .take()
        .zip(server.stdout.take())
        .ok_or(ErrorKind::NotConnected)?;
    let (server, from_server) = process::watch(server, from_server)?;
    let tap = Tap {
        audit: Arc::default(),
        failed: Arc::default(),
        output: Arc::new(output),
        json: args.json,
        max_frame: args.max_frame,
    };
    tap.update_output();

    // Never joined: the host may keep stdin open after the server has gone.
    thread::spawn({
        let tap = tap.clone();
        move || {
            tap.pass(Sender::Client, io::stdin(), to_server);
            process::close_stdin();
        }
    });
    let output = thread::spawn({
        let tap = tap.clone();
        move || {
            tap.pass(Sender::Server, from_server, io::stdout());
            process::close_stdout();
        }
    });
    let status = server.wait()?;
    let joined = output.join().is_ok();

    let audit = tap.audit();
    let report = audit.report();
    let text = report.render(args.json);
    let verdict = match &*tap.output {
        Some(output) => output.write(&text),
        None => {
            tap.say(&text);
            Ok(())
        }
    }
    .map_or_else(not_audited, |()| args.status(&report.verdict()));
    // The lock is never released, so that the host's late lines cannot change the report.
    std::mem::forget(audit);
    Ok(if !status.success() {
        process::end_like(status)
    } else if joined && !tap.failed.load(Ordering::SeqCst) {
        verdict
    } else {
        ExitCode::from(NOT_AUDITED)
    })
}

/// Audits bytes on their way through.
#[derive(Clone)]
struct Tap {
    audit: Arc<Mutex<Audit>>,
    /// Whether either direction stopped for a reason other than a closed end.
    failed: Arc<AtomicBool>,
    output: Arc<Option<Output>>,
    json: bool,
    max_frame: usize,
}

impl Tap {
    /// Copies until either end closes, then drops both, so that the other end learns of it.
    fn pass(&self, sender: Sender, mut from: impl Read, mut to: impl Write) {
        let mut lines = Lines::new(self.max_frame, |line| {
            let mut audit = self.audit();
            audit.line(Some(sender), line);
            if self.output.is_none() {
                for news in audit.report.take_news(self.json) {
                    self.say(&news);
                }
            }
        });
        let mut chunk = vec![0; CHUNK];
        let mut copy = || loop {
            let bytes = match from.read(&mut chunk) {
                Ok(0) => return Ok(()),
                Ok(length) => &chunk[..length],
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            // Report first: a host may kill this process as soon as it has its reply.
            lines.write_all(bytes)?;
            if bytes.contains(&b'\n') {
                self.update_output();
            }
            to.write_all(bytes)?;
            to.flush()?;
        };
        match copy() {
            Ok(()) => {
                lines.finish();
                self.update_output();
            }
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::BrokenPipe | ErrorKind::ConnectionReset
                ) => {}
            Err(error) => {
                terminal::note(format_args!("picomcp audit: cannot pass bytes on: {error}"));
                self.failed.store(true, Ordering::SeqCst);
            }
        }
    }

    fn update_output(&self) {
        if let Some(output) = &*self.output {
            let audit = self.audit();
            output.update(&audit.report().render(self.json));
        }
    }

    fn audit(&self) -> MutexGuard<'_, Audit> {
        self.audit.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The server shares stderr, so every line of text says whose it is.
    fn say(&self, text: &str) {
        let prefix = if self.json { "" } else { "picomcp audit: " };
        for line in text.lines() {
            terminal::note(format_args!("{prefix}{line}"));
        }
    }
}
