//! What happens as time passes.

use super::sending::STALL;
use super::{Bridge, Fault, Link, Time};

impl Bridge {
    /// When [`Input::Tick`](super::Input::Tick) is next needed.
    pub fn wake_at(&self) -> Option<Time> {
        let last_byte = self.board_lines.last_byte();
        let timers = [
            self.pacer.probe_due(),
            self.outgoing.as_ref().map(|frame| frame.next_at),
            self.held_since.map(|_| self.quiet_at),
            self.queue_deadline(),
            self.session_check_due(),
            last_byte.map(|at| at + STALL),
            last_byte.map(|at| at + self.settings.timeout),
        ];
        let deadlines = self.calls.iter().map(|call| call.deadline);
        let renewals = self.subscriptions.iter().filter_map(|open| open.renew_at);
        // Whatever is overdue is waiting for an input, or for another of these times.
        (timers
            .into_iter()
            .flatten()
            .chain(deadlines)
            .chain(renewals))
        .filter(|&at| at > self.now)
        .min()
    }

    pub(super) fn expire(&mut self) {
        let (now, timeout) = (self.now, self.settings.timeout);
        let stalled = (self.board_lines.last_byte()).is_some_and(|at| at + STALL <= now);
        if stalled && let Some(prompt) = self.board_lines.take_noise() {
            self.noise(&prompt);
        }

        // A frame that began in time may be the reply, or be what holds it up.
        let arriving = self.frame_arriving(timeout);
        let passed = |deadline| deadline <= now && arriving.is_none_or(|began| began > deadline);
        let overdue: Vec<_> = (self.calls.iter())
            .filter(|call| passed(call.deadline) && !self.awaits_person(call.id))
            .map(|call| call.id)
            .collect();
        if !overdue.is_empty() {
            self.lose_calls(|call| overdue.contains(&call.id), &Fault::TimedOut(timeout));
        }
        while self.queue_deadline().is_some_and(passed)
            && let Some(job) = self.dequeue()
        {
            let fault = match &self.link {
                Link::Down(cause) => Fault::Unreachable(cause.clone()),
                _ => Fault::Unresponsive(timeout),
            };
            self.fail(&job, &fault);
        }
    }

    /// Waiting one's turn does not count towards the timeout while the queue moves.
    fn queue_deadline(&self) -> Option<Time> {
        if matches!(self.link, Link::Unopened) {
            return None;
        }
        Some(self.queue.front()?.queued_at.max(self.headway) + self.settings.timeout)
    }
}
