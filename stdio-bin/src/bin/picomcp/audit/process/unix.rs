//! Makes the audit and its server look like one process to the host, on Unix.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdout, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// A running server that receives the signals sent to this process.
pub struct Server {
    child: Child,
    exited: Arc<AtomicBool>,
    /// Closing this wakes [`Output`].
    _running: PipeWriter,
}

pub fn watch(child: Child, stdout: ChildStdout) -> io::Result<(Server, Output)> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?;
    let pid = Pid::from_child(&child);
    let (running, _running) = io::pipe()?;
    let server = Server {
        child,
        exited: Arc::default(),
        _running,
    };
    let exited = Arc::clone(&server.exited);
    thread::spawn(move || {
        for number in &mut signals {
            if exited.load(Ordering::SeqCst) {
                // Only output that the host is not reading is left.
                let _ = emulate_default_handler(number);
            } else if let Some(signal) = Signal::from_named_raw(number) {
                let _ = kill_process(pid, signal);
            }
        }
    });
    Ok((server, Output { stdout, running }))
}

impl Server {
    pub fn wait(mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait();
        self.exited.store(true, Ordering::SeqCst);
        status
    }
}

/// The server's stdout. It ends once the server has exited and all that it wrote has been read,
/// even if a process that the server left behind still holds the pipe.
pub struct Output {
    stdout: ChildStdout,
    running: PipeReader,
}

impl Read for Output {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut pipes = [
            PollFd::new(&self.stdout, PollFlags::IN),
            PollFd::new(&self.running, PollFlags::IN),
        ];
        poll(&mut pipes, None)?;
        // Whichever pipe woke the poll, an empty stdout now means that no more is due.
        if rustix::io::ioctl_fionread(&self.stdout)? == 0 {
            return Ok(0);
        }
        self.stdout.read(buffer)
    }
}

/// Lets the host see that the server no longer reads.
pub fn close_stdin() {
    if let Ok(null) = File::open("/dev/null") {
        let _ = rustix::stdio::dup2_stdin(null);
    }
}

/// Lets the host see the end of the server's output while the server still runs.
pub fn close_stdout() {
    if let Ok(null) = File::options().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdout(null);
    }
}

/// Dies of the signal that killed the server, or returns the server's exit code.
pub fn end_like(status: ExitStatus) -> ExitCode {
    let code = status.signal().map_or(status.code(), |signal| {
        // A core file of this process would overwrite the server's.
        let _ = setrlimit(
            Resource::Core,
            Rlimit {
                current: Some(0),
                maximum: Some(0),
            },
        );
        let _ = emulate_default_handler(signal);
        // A signal with no name, such as a real-time one, is reported as a shell does.
        Some(128 + signal)
    });
    code.and_then(|code| u8::try_from(code).ok())
        .map_or(ExitCode::FAILURE, ExitCode::from)
}
