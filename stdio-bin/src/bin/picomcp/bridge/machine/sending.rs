//! Chooses the next message for the board, and the moment to send it.

use super::link::Pace;
use super::{Bridge, HostId, Job, Kind, LinkState, Message, Output, Peer, Role};
use super::{forward, refusals};

/// About how many bytes a board writes in answer to the greeting.
const GREETING_REPLIES: usize = 256;

/// What the link was given last.
#[derive(Clone, Copy, PartialEq)]
pub enum Sending {
    Nothing,
    Request(u64),
    Notification,
    Probe { is_first: bool },
}

impl Bridge {
    /// How much of the message being sent is left, in bytes or in a checked link's pieces.
    #[allow(dead_code, reason = "the simulations do not ask")]
    pub fn unsent(&self) -> usize {
        self.link.unsent()
    }

    /// Takes one step towards the board, and returns whether there was one to take.
    pub(super) fn send_next(&mut self) -> bool {
        if !matches!(self.state, LinkState::Greeting | LinkState::Up) {
            return false;
        }
        self.link.await_replies(!self.calls.is_empty());
        if let Some(bytes) = self.link.transmit(self.now) {
            self.outputs.push(Output::Board(bytes));
            if self.link.has_advanced() {
                self.transmitted();
            }
            true
        } else if !self.link.is_idle() || self.is_flushing() {
            false
        } else if self.prober.is_idle() {
            matches!(self.state, LinkState::Up) && self.start_next_job()
        } else {
            self.prober.probe_due().is_some_and(|at| at <= self.now) && self.send_probe()
        }
    }

    /// Counts the waits for the board from when the bytes that the port has will have reached it.
    pub(super) fn transmitted(&mut self) {
        let arrival = self.link.arrival();
        match self.sending {
            Sending::Nothing => {}
            Sending::Probe { is_first } => {
                self.prober.probe_sent(arrival);
                // Further probes must not keep a queue waiting for a dead board.
                if is_first {
                    let replies = match self.state {
                        LinkState::Greeting => self.link.time_for(GREETING_REPLIES),
                        _ => self.link.latency(),
                    };
                    self.last_progress = arrival + replies;
                }
            }
            Sending::Request(_) | Sending::Notification => {
                let deadline = arrival + self.patience();
                self.last_progress = arrival;
                self.prober.sent(arrival, deadline);
                if let Sending::Request(id) = self.sending
                    && self.calls.has_deadline(id)
                {
                    self.calls.set_deadline(id, Some(deadline));
                }
            }
        }
    }

    fn send_probe(&mut self) -> bool {
        if self.link.must_hold(self.now, Pace::Yielding) {
            return false;
        }
        let id = self.fresh_id();
        let is_first = self.prober.probe(id);
        if self.link.is_checked() {
            self.link.probe(id);
            self.prober.probe_sent(self.now);
            self.sending = Sending::Nothing;
            return true;
        }
        if matches!(self.state, LinkState::Greeting) {
            // An earlier host's request may lack only its line ending.
            self.link.greet();
            if self.greetings == 0 {
                self.send_reset();
            }
        } else {
            self.link.resynchronize();
        }
        // A server of any era answers `ping` at once, if only with an error.
        let ping = format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"ping"}}"#);
        self.link.send(&ping, Pace::Burst);
        self.sending = Sending::Probe { is_first };
        true
    }

    /// Makes a picomcp board forget its client. Other servers ignore it.
    pub(super) fn send_reset(&mut self) {
        let reset = Message::notification("picomcp/reset");
        self.link.send(reset.text(), Pace::Burst);
    }

    fn start_next_job(&mut self) -> bool {
        if (self.handshake).is_some_and(|id| self.calls.get(id).is_some()) {
            return false;
        }
        let host = self.ready_host();
        // Keepalives and the hosts take turns, so that neither can starve the other.
        if self.control.is_empty() && (host.is_none() || !self.kept_alive) {
            let keepalive = self.due_session_check().or_else(|| self.due_renewal());
            self.kept_alive = keepalive.is_some();
            self.control.extend(keepalive);
        }
        let waiting = !self.control.is_empty() || host.is_some();
        self.link.drained(waiting);
        let pace = self.pace();
        if !waiting || self.peer == Peer::Board && self.link.must_hold(self.now, pace) {
            return false;
        }
        if let Some(job) = self.control.pop_front() {
            if job.role != Role::Renewal || self.awaits_renewal(job.serial) {
                self.start(job, pace);
            }
        } else if let Some(job) = host.and_then(|host| self.dequeue(host)) {
            self.next_host = job.host;
            // If this puts something ahead of the job, it is still the same host's turn afterwards.
            self.kept_alive = true;
            let job = self.settle_refusal(job);
            if let Some(job) = job.and_then(|job| self.fit_into_session(job)) {
                (self.next_host, self.kept_alive) = (job.host + 1, false);
                self.start(job, pace);
            }
        }
        true
    }

    /// The host whose turn it is, among those with a job that can be sent.
    fn ready_host(&self) -> Option<HostId> {
        let (later, earlier) = (self.next_host.., ..self.next_host);
        let hosts = self.hosts.range(later).chain(self.hosts.range(earlier));
        let mut jobs = hosts.filter_map(|(_, host)| host.next_job());
        Some(jobs.find(|job| !self.waits_for_session(job))?.host)
    }

    fn pace(&self) -> Pace {
        let may_write_unasked =
            !self.calls.is_empty() || !self.subscriptions.is_empty() || self.session_is_watched();
        if may_write_unasked && self.peer == Peer::Board {
            Pace::Yielding
        } else {
            Pace::Burst
        }
    }

    fn start(&mut self, mut job: Job, pace: Pace) {
        job.attempts += 1;
        self.unconfirmed = None;
        let request = (job.message.kind() == Kind::Request).then(|| self.id_for(&job.message));
        if self.peer == Peer::Board {
            // The bridge's own requests take a board no time, so silence after one is never work.
            let is_own = matches!(
                job.role,
                Role::Renewal | Role::Replay | Role::SessionCheck | Role::SizeCheck(_)
            );
            self.prober.start(request, !is_own);
        }
        let Some(id) = request else {
            self.link.send(job.message.text(), pace);
            self.sending = Sending::Notification;
            self.unconfirmed = Some(job);
            return;
        };
        let text = match (&job.role, self.peer) {
            (Role::SizeCheck(limit), _) => refusals::padded_ping(id, *limit),
            (_, Peer::Bridge) => forward::render(&job.message, id, false, None),
            (_, Peer::Board) => {
                // What is safe to repeat is also quick, and reports no progress.
                let supply_token = self.supplies_tokens && !job.message.is_repeatable();
                forward::render(&job.message, id, supply_token, self.frame_limit)
            }
        };
        self.link.send(&text, pace);
        self.sending = Sending::Request(id);
        if job.message.is_handshake() {
            self.handshake_sent(id);
        }
        self.calls.insert(id, job, text.len());
        self.restart_timeout(id);
    }
}
