//! What happens as time passes: timeouts, and the choice of the next frame to send.

use std::time::Duration;

use super::{Bridge, Call, Fault, Field, Job, Link, Output, Role, Time};

/// After this long without a byte, a board that is in mid-line no longer counts as writing.
const STALL: Duration = Duration::from_secs(1);
/// A board that writes frames back to back can put off ours only for this long.
const MAX_HOLD: Duration = Duration::from_millis(500);

impl Bridge {
    /// When [`Input::Tick`](super::Input::Tick) is next needed.
    pub fn wake_at(&self) -> Option<Time> {
        let last_byte = self.board_lines.last_byte();
        let timers = [
            self.pacer.probe_due(),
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

    /// When the frame now arriving began, unless it has been stuck for `patience`.
    fn frame_arriving(&self, patience: Duration) -> Option<Time> {
        let began = self.board_lines.frame_began()?;
        (self.now < self.board_lines.last_byte()? + patience).then_some(began)
    }

    pub(super) fn send_next(&mut self) {
        if self.pacer.probe_due().is_some_and(|at| at <= self.now) {
            if !self.hold() {
                let id = self.fresh_id();
                let probe = self.pacer.probe(id, self.now);
                self.outputs.push(Output::Board(probe.into()));
            }
            return;
        }
        if !matches!(self.link, Link::Up) || !self.pacer.is_idle() {
            return;
        }
        if self.urgent.is_empty() && (self.queue.is_empty() || !self.hosts_turn) {
            let upkeep = self.due_session_check().or_else(|| self.due_renewal());
            self.hosts_turn = upkeep.is_some();
            self.urgent.extend(upkeep);
        }
        if self.urgent.is_empty() && self.queue.is_empty() {
            self.held_since = None;
        } else if !self.hold() {
            if let Some(job) = self.urgent.pop_front() {
                self.send(job);
            } else if let Some(job) = self.dequeue() {
                self.hosts_turn = false;
                self.send(job);
            }
        }
    }

    /// Whether to wait because the board is writing, and so not reading.
    fn hold(&mut self) -> bool {
        let since = self.held_since.unwrap_or(self.now);
        let held = (self.frame_arriving(STALL)).is_some_and(|began| began <= since + MAX_HOLD);
        self.held_since = held.then_some(since);
        held
    }

    fn send(&mut self, mut job: Job) {
        job.attempts += 1;
        let id = job.expects_reply().then(|| self.fresh_id());
        let mut line = match id.map(|id| id.to_string()) {
            Some(id) => (job.message).with(&[(Field::Id, &id), (Field::OfferedToken, &id)]),
            None => job.message.text().to_owned(),
        };
        line.push('\n');
        let length = u32::try_from(line.len()).unwrap_or(u32::MAX);
        let arrival = self.now + self.settings.byte_time * length;
        let deadline = arrival + self.settings.timeout;
        self.headway = arrival;
        self.pacer.sent(id, arrival, deadline);
        self.outputs.push(Output::Board(line.into()));

        if let (Role::Notification, Some(session)) = (&job.role, &mut self.session) {
            session.remember(&job.message);
        }
        self.unconfirmed = None;
        match id {
            Some(id) => self.calls.push(Call {
                id,
                job,
                deadline,
                cut: false,
            }),
            None => self.unconfirmed = Some(job),
        }
    }
}
