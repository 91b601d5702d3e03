//! What happens as time passes.

use std::time::Duration;

use super::fault::Silence;
use super::{Bridge, Fault, HostId, LinkState, Peer, Time};

/// Keepalives are at least as far apart as this many bytes, of which one takes about a fifth.
const KEEPALIVE_BYTES: usize = 4096;

impl Bridge {
    /// When [`Input::Tick`](super::Input::Tick) is next needed.
    pub fn wake_at(&self) -> Option<Time> {
        let timers = [
            self.prober.probe_due(),
            self.calls.next_deadline().map(|(at, _)| at),
            self.queue_deadline().map(|(at, _)| at),
            self.session_check_due(),
            self.subscriptions.next_renewal(),
            self.closing_deadline(),
        ];
        let link = self.link.timers(self.settings.timeout);
        // `handle` has done all that can be done now, so whatever is overdue is waiting for an
        // input, or for another of these times.
        (timers.into_iter().flatten().chain(link))
            .filter(|&at| at > self.now)
            .min()
    }

    /// How long the board may be silent: the timeout, and what a slow line adds to it.
    pub(super) fn patience(&self) -> Duration {
        self.settings.timeout + self.link.latency()
    }

    pub(super) fn restart_timeout(&mut self, id: u64) {
        let deadline = (self.peer == Peer::Board).then(|| self.now + self.patience());
        self.calls.set_deadline(id, deadline);
    }

    pub(super) fn next_keepalive(&self) -> Option<Time> {
        let period = (self.settings.keepalive).filter(|_| self.peer == Peer::Board)?;
        Some(self.now + period.max(self.link.time_for(KEEPALIVE_BYTES)))
    }

    /// Deals with one thing that has waited too long, and returns whether there was one.
    pub(super) fn expire(&mut self) -> bool {
        let (now, timeout) = (self.now, self.settings.timeout);
        if let Some(prompt) = self.link.take_stalled_text(now) {
            self.noise(&prompt);
        }
        let silence = Silence {
            timeout,
            lacks_ending: self.link.lacks_ending(now, timeout),
        };
        // A message that began in time may be the reply, or be what holds it up.
        let arriving = self.link.arriving(now, timeout);
        let passed = |&(at, _): &(Time, u64)| at <= now && arriving.is_none_or(|began| began > at);
        if let Some((_, id)) = self.calls.next_deadline().filter(passed) {
            self.lose_calls([id], &Fault::TimedOut(silence));
        } else if let Some((_, host)) = self.queue_deadline().filter(passed)
            && let Some(job) = self.dequeue(host)
        {
            let fault = match &self.state {
                LinkState::Down(cause) => Fault::Unreachable(cause.clone()),
                _ if self.prober.is_idle() && self.waits_for_session(&job) => Fault::SessionInUse,
                _ => Fault::Unresponsive(silence),
            };
            self.fail_queued(&job, &fault);
        } else {
            return false;
        }
        true
    }

    /// Waiting one's turn does not count towards the timeout while the queues move.
    fn queue_deadline(&self) -> Option<(Time, HostId)> {
        match (&self.state, self.peer) {
            (LinkState::Unopened, _) | (LinkState::Up, Peer::Bridge) => return None,
            _ => {}
        }
        let jobs = self.hosts.values().filter_map(|host| host.next_job());
        let (since, host) = jobs.map(|job| (job.queued_at, job.host)).min()?;
        Some((since.max(self.last_progress) + self.patience(), host))
    }
}
