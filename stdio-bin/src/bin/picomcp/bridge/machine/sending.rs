//! Chooses the next frame for the board, and the moment to send it.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Bridge, Call, Field, Job, Link, Output, Role, Time};

/// After this long without a byte, a board that is in mid-line no longer counts as writing.
pub const STALL: Duration = Duration::from_secs(1);
/// A board that writes frames back to back can put off ours only for this long.
const MAX_HOLD: Duration = Duration::from_millis(500);
/// A board that may start writing at any moment gets a frame in pieces of this size, at the pace
/// of the line, so that the rest can be held back when it does.
const PIECE: usize = 64;
/// A pause of this many bytes shows that no further frame follows straight on.
pub const GAP: u32 = 32;

/// What is left of the frame being sent.
pub struct Outgoing {
    request: Option<u64>,
    bytes: VecDeque<u8>,
    in_pieces: bool,
    pub next_at: Time,
}

impl Bridge {
    pub(super) fn send_next(&mut self) {
        if self.outgoing.is_none() {
            if self.pacer.probe_due().is_some_and(|at| at <= self.now) {
                self.send_probe();
            } else if matches!(self.link, Link::Up) && self.pacer.is_idle() {
                self.start_next_job();
            }
        }
        while (self.outgoing.as_ref()).is_some_and(|frame| frame.next_at <= self.now)
            && !self.hold()
        {
            self.send_piece();
        }
    }

    fn send_probe(&mut self) {
        if !self.hold() {
            let id = self.fresh_id();
            let probe = self.pacer.probe(id, self.now);
            self.outputs.push(Output::Board(probe.into()));
        }
    }

    fn start_next_job(&mut self) {
        // Upkeep and the host take turns, so that neither can starve the other.
        if self.urgent.is_empty() && (self.queue.is_empty() || !self.hosts_turn) {
            let upkeep = self.due_session_check().or_else(|| self.due_renewal());
            self.hosts_turn = upkeep.is_some();
            self.urgent.extend(upkeep);
        }
        if self.urgent.is_empty() && self.queue.is_empty() {
            self.held_since = None;
        } else if !self.hold() {
            if let Some(job) = self.urgent.pop_front() {
                self.start(job);
            } else if let Some(job) = self.dequeue() {
                self.hosts_turn = false;
                self.start(job);
            }
        }
    }

    /// When the frame now arriving began, unless it has been stuck for `patience`.
    pub(super) fn frame_arriving(&self, patience: Duration) -> Option<Time> {
        let began = self.board_lines.frame_began()?;
        (self.now < self.board_lines.last_byte()? + patience).then_some(began)
    }

    fn may_write_unasked(&self) -> bool {
        if let Some(frame) = &self.outgoing {
            return frame.in_pieces;
        }
        !self.calls.is_empty() || !self.subscriptions.is_empty() || self.session_is_watched()
    }

    /// Whether to wait because the board is writing, and so not reading.
    fn hold(&mut self) -> bool {
        let since = self.held_since.unwrap_or(self.now);
        let between_frames = self.now < self.quiet_at && self.may_write_unasked();
        let began = (self.frame_arriving(STALL)).or(between_frames.then_some(self.now));
        let held = began.is_some_and(|began| began <= since + MAX_HOLD);
        self.held_since = held.then_some(since);
        held
    }

    fn start(&mut self, mut job: Job) {
        job.attempts += 1;
        let request = job.expects_reply().then(|| self.fresh_id());
        let mut line = match request.map(|id| id.to_string()) {
            Some(id) => (job.message).with(&[(Field::Id, &id), (Field::OfferedToken, &id)]),
            None => job.message.text().to_owned(),
        };
        line.push('\n');
        self.outgoing = Some(Outgoing {
            request,
            in_pieces: self.may_write_unasked(),
            bytes: line.into_bytes().into(),
            next_at: self.now,
        });
        // The bridge's own requests take a board no time, so silence after one is never work.
        let is_upkeep = matches!(job.role, Role::Renewal(_) | Role::Replay | Role::Check);
        self.pacer.start(request, !is_upkeep);

        if let (Role::Notification, Some(session)) = (&job.role, &mut self.session) {
            session.remember(&job.message);
        }
        self.unconfirmed = None;
        match request {
            Some(id) => self.calls.push(Call {
                id,
                job,
                deadline: self.now + self.settings.timeout,
                cut: false,
            }),
            None => self.unconfirmed = Some(job),
        }
    }

    fn send_piece(&mut self) {
        let Some(mut frame) = self.outgoing.take() else {
            return;
        };
        let call = (self.calls.iter_mut()).find(|call| Some(call.id) == frame.request);
        if frame.request.is_some() && call.is_none() {
            // It was cancelled or has failed on the way, and need not run at all.
            frame.bytes = VecDeque::from(*b"!\n");
        }
        let limit = if frame.in_pieces { PIECE } else { usize::MAX };
        let length = limit.min(frame.bytes.len());
        let piece = frame.bytes.drain(..length).collect();
        self.outputs.push(Output::Board(piece));

        let arrival =
            self.now + self.settings.byte_time * u32::try_from(length).unwrap_or(u32::MAX);
        let deadline = arrival + self.settings.timeout;
        if let Some(call) = call {
            call.deadline = deadline;
        }
        self.headway = arrival;
        self.pacer.sent(arrival, deadline);
        frame.next_at = arrival;
        self.outgoing = (!frame.bytes.is_empty()).then_some(frame);
    }
}
