//! How later bridges join this one, and how it ends: nothing is left running on the board, and
//! they are told to take over.

use std::time::Duration;

use super::host::Host;
use super::link::Pace;
use super::{Bridge, Fault, HostId, LinkState, Peer, Role, STDIO, Sending, Time};

/// The first message to a later bridge. Its number is the version of what they say to each other.
pub const HELLO: &str = "notifications/picomcp/bridge/1";
/// The last: whatever has had no reply has not run, and the port is about to be free.
pub const HANDOVER: &str = "notifications/picomcp/bridge/handover";

/// How long each of the three phases may delay the exit. Hosts follow SIGTERM with SIGKILL after
/// as little as two seconds.
const GRACE: Duration = Duration::from_millis(500);
/// About how many bytes cross the line for one cancellation that the board confirms.
const CANCELLATION_BYTES: usize = 256;

#[derive(Clone, Copy)]
pub enum Phase {
    /// After a signal, the other hosts' calls have until `stop_at` to finish.
    Serving {
        stop_at: Option<Time>,
    },
    /// No host is left. Cancellations go out as the board is ready for them.
    Cancelling {
        until: Time,
    },
    /// The last bytes go out, whether or not the board is reading.
    Flushing {
        until: Time,
    },
    Finished,
    /// There is no board that it may use.
    Abandoned,
}

fn notification(method: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","method":"{method}"}}"#)
}

/// What a later bridge reads first, without its newline.
pub fn hello() -> String {
    notification(HELLO)
}

impl Bridge {
    /// Whether the process should exit.
    pub fn is_finished(&self) -> bool {
        matches!(self.phase, Phase::Finished | Phase::Abandoned)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.phase, Phase::Abandoned)
    }

    pub(super) fn is_flushing(&self) -> bool {
        matches!(self.phase, Phase::Flushing { .. })
    }

    pub(super) fn host_joined(&mut self, host: HostId) {
        if matches!(self.phase, Phase::Serving { stop_at: None }) {
            self.hosts.insert(host, Host::default());
            self.tell_host(host, hello());
            self.describe_link(host);
        }
    }

    pub(super) fn stop(&mut self) {
        self.remove_host(STDIO);
        if let Phase::Serving { stop_at } = &mut self.phase {
            stop_at.get_or_insert(self.now + GRACE);
        }
    }

    pub(super) fn abandon(&mut self, cause: &str) {
        for host in Vec::from_iter(self.hosts.keys().copied()) {
            while let Some(job) = self.dequeue(host) {
                self.fail(&job, &Fault::Unreachable(cause.to_owned()));
            }
        }
        self.phase = Phase::Abandoned;
    }

    /// The bridge that has the port is exiting, and has run nothing that it has not answered.
    pub(super) fn handed_over(&mut self) {
        for id in self.calls.ids() {
            if let Some(mut job) = self.calls.remove(id).map(|call| call.job) {
                job.attempts -= 1;
                self.requeue(job);
            }
        }
        self.link_lost("the bridge that had the port has exited".to_owned());
    }

    pub(super) fn closing_deadline(&self) -> Option<Time> {
        match self.phase {
            Phase::Serving { stop_at } => stop_at.or_else(|| self.last_write_deadline()),
            Phase::Cancelling { until } | Phase::Flushing { until } => Some(until),
            Phase::Finished | Phase::Abandoned => None,
        }
    }

    /// After the end of input, until when a port that takes no bytes is waited for.
    fn last_write_deadline(&self) -> Option<Time> {
        let waits = self.hosts.get(&STDIO)?.input_ended && !self.link.is_idle();
        waits.then(|| self.last_progress + self.patience())
    }

    /// Takes one step towards the exit, and returns whether there was one to take.
    pub(super) fn close_next(&mut self) -> bool {
        let overdue = self.closing_deadline().is_some_and(|at| at <= self.now);
        let until = self.now.max(self.link.arrival()) + GRACE;
        let until = until + self.link.time_for(CANCELLATION_BYTES);
        let is_up = matches!(self.state, LinkState::Up);
        let is_drained = self.link.is_idle() && self.prober.is_idle() && self.control.is_empty();
        self.phase = match self.phase {
            Phase::Serving { .. } if self.hosts.contains_key(&STDIO) => {
                return self.finish_input(overdue);
            }
            Phase::Serving { .. } if overdue || !self.hosts.values().any(Host::is_waiting) => {
                self.hand_over();
                Phase::Cancelling { until }
            }
            Phase::Cancelling { .. } | Phase::Flushing { .. } if !is_up => Phase::Finished,
            Phase::Cancelling { .. } if overdue || is_drained => {
                self.send_last_messages();
                Phase::Flushing { until }
            }
            Phase::Flushing { .. } if overdue || self.link.is_idle() => Phase::Finished,
            _ => return false,
        };
        true
    }

    /// Lets the host on stdio go, once its input has ended and its requests have had their replies.
    fn finish_input(&mut self, overdue: bool) -> bool {
        let host = &self.hosts[&STDIO];
        if !host.input_ended || matches!(self.state, LinkState::Unopened) {
            return false;
        }
        if let Some(index) = self.questions.iter().position(|asked| asked.host == STDIO) {
            let calls = self.remove_question(index).map(|question| question.calls);
            self.lose_calls(calls.unwrap_or_default(), &Fault::HostGone);
            return true;
        }
        if host.is_waiting() || !(self.link.is_idle() || overdue) {
            return false;
        }
        for serial in host.serials() {
            if let Some(id) = self.close_subscription(serial, None) {
                self.cancel(id);
            }
        }
        self.remove_host(STDIO);
        true
    }

    fn hand_over(&mut self) {
        let fault = Fault::Disconnected("the bridge that had the port was stopped".to_owned());
        self.lose_calls(self.calls.ids(), &fault);
        for host in Vec::from_iter(self.hosts.keys().copied()) {
            while let Some(job) = self.dequeue(host) {
                if job.refusal.is_some() {
                    self.fail_queued(&job, &fault);
                }
            }
            self.remove_host(host);
            self.tell_host(host, notification(HANDOVER));
        }
        self.control.retain(|job| job.role == Role::Cancellation);
    }

    fn send_last_messages(&mut self) {
        self.sending = Sending::Nothing;
        if self.peer == Peer::Bridge {
            return;
        }
        // The reset goes first, since a board that is not reading may have room for no more.
        self.link.abort();
        self.send_reset();
        for job in std::mem::take(&mut self.control) {
            if job.role == Role::Cancellation {
                self.link.send(job.message.text(), Pace::Burst);
            }
        }
    }
}
