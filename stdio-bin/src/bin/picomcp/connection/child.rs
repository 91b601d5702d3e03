//! A stdio server as a child process, in a process group of its own.
//!
//! The group keeps a terminal's Ctrl-C from the server, which is to get a cancellation instead,
//! and lets whatever a launcher such as `npx` has started be stopped with it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::incoming::{Inbox, Incoming};
use super::log::Log;

/// How long a server has to exit after its stdin is closed, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);
/// How long to go on reading after the server's exit, if another process holds its stdout open.
const LAST_OUTPUT: Duration = Duration::from_secs(2);
const CHUNK: usize = 16 << 10;

pub struct Child {
    process: std::process::Child,
    stdin: Option<Sender<Vec<u8>>>,
    unsent: Arc<AtomicUsize>,
    stderr: JoinHandle<()>,
    exited: Option<Instant>,
    closed: Option<String>,
}

impl Child {
    pub fn spawn(words: &[OsString], inbox: &Inbox, log: &Log) -> Result<Self, String> {
        let (program, arguments) = words.split_first().ok_or("no command was given")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        own_group(&mut command);
        crate::orphans::tie_to_this_process(&mut command);
        let mut process =
            (command.spawn()).map_err(|error| format!("cannot start {program:?}: {error}"))?;
        let pipes = (process.stdin.take(), process.stdout.take());
        let ((Some(stdin), Some(mut stdout)), Some(mut stderr)) = (pipes, process.stderr.take())
        else {
            unreachable!("all three are piped");
        };

        let (inbox, log) = (inbox.clone(), log.clone());
        thread::spawn(move || {
            let _ = inbox.read_lines(&mut stdout);
            let _ = inbox.put(Incoming::Closed("the server closed its stdout".into()));
            // A server that is shutting down should not die of a broken pipe.
            let _ = io::copy(&mut (&mut stdout as &mut dyn io::Read), &mut io::sink());
        });
        let (sender, lines) = mpsc::channel();
        let unsent = Arc::new(AtomicUsize::new(0));
        let left = Arc::clone(&unsent);
        thread::spawn(move || {
            let _ = write(&lines, stdin, &left);
            left.store(0, Ordering::Relaxed);
        });
        Ok(Self {
            process,
            stdin: Some(sender),
            unsent,
            stderr: thread::spawn(move || log.read(&mut stderr)),
            exited: None,
            closed: None,
        })
    }

    pub fn send(&self, line: Vec<u8>) {
        if let Some(stdin) = &self.stdin {
            let _ = stdin.send(line);
        }
    }

    pub fn unsent(&self) -> usize {
        self.unsent.load(Ordering::Relaxed)
    }

    /// Adds the exit status to the end of stdout, and notices an exit that left stdout open.
    pub fn observe(&mut self, incoming: Option<Incoming>) -> Option<Incoming> {
        match incoming {
            Some(Incoming::Closed(cause)) => {
                self.wait_until(|child| child.has_exited() && child.stderr.is_finished());
                self.closed = self.exit().or(Some(cause));
            }
            Some(other) => return Some(other),
            None if self.closed.is_none()
                && self.has_exited()
                && self.exited.get_or_insert_with(Instant::now).elapsed() > LAST_OUTPUT =>
            {
                self.closed = self.exit();
            }
            None => {}
        }
        self.closed.clone().map(Incoming::Closed)
    }

    fn exit(&mut self) -> Option<String> {
        let status = self.process.try_wait().ok()??;
        Some(format!("the server ended ({status})"))
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    fn wait_until(&mut self, is_done: fn(&mut Self) -> bool) -> bool {
        let deadline = Instant::now() + GRACE;
        while !is_done(self) {
            if Instant::now() > deadline {
                return false;
            }
            thread::sleep(Duration::from_millis(2));
        }
        true
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stdin = None;
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};

            let group = Pid::from_child(&self.process);
            if !self.wait_until(Self::has_exited) {
                let _ = kill_process_group(group, Signal::TERM);
                self.wait_until(Self::has_exited);
            }
            let _ = kill_process_group(group, Signal::KILL);
        }
        #[cfg(not(unix))]
        self.wait_until(Self::has_exited);
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn write(lines: &Receiver<Vec<u8>>, mut stdin: ChildStdin, unsent: &AtomicUsize) -> io::Result<()> {
    for line in lines {
        unsent.store(line.len(), Ordering::Relaxed);
        for chunk in line.chunks(CHUNK) {
            stdin.write_all(chunk)?;
            unsent.fetch_sub(chunk.len(), Ordering::Relaxed);
        }
    }
    Ok(())
}

#[cfg(unix)]
fn own_group(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(windows)]
fn own_group(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
}
