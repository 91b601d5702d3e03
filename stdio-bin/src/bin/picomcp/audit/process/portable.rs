//! Where there are no signals, the server's pipes and exit code are all there is to pass on.

use std::io;
use std::process::{Child, ChildStdout, ExitCode, ExitStatus};

pub struct Server(Child);

pub fn watch(child: Child, stdout: ChildStdout) -> io::Result<(Server, ChildStdout)> {
    Ok((Server(child), stdout))
}

impl Server {
    pub fn wait(mut self) -> io::Result<ExitStatus> {
        self.0.wait()
    }
}

pub fn close_stdin() {}

pub fn close_stdout() {}

pub fn end_like(status: ExitStatus) -> ExitCode {
    // An `ExitCode` has 8 bits, and a Windows status 32.
    std::process::exit(status.code().unwrap_or(1))
}
