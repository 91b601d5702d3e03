//! Keeps a server from outliving this process.

use std::process::Command;

/// SIGKILL cannot be forwarded, but Linux can kill the server when this process dies.
#[cfg(target_os = "linux")]
pub fn tie_to_this_process(command: &mut Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};
    use std::os::unix::process::CommandExt;

    let tie = || Ok(set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: `tie` makes one system call and neither allocates nor locks, so it may follow a fork.
    unsafe { command.pre_exec(tie) };
}

#[cfg(not(target_os = "linux"))]
pub fn tie_to_this_process(_: &mut Command) {}
