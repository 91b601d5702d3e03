//! Lines from the board.

use std::time::Duration;

use super::board_lines::{self, Piece};
use super::pacer::Drained;
use super::sending::GAP;
use super::{Bridge, Call, Fault, Field, Kind, Link, Message, Role, Time};

const PARSE_ERROR: &str = "-32700";

impl Bridge {
    pub(super) fn board_bytes(&mut self, bytes: &[u8]) {
        self.quiet_at = self.now + self.settings.byte_time * GAP;
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.board_lines.push(part, self.now) {
                let began = self.board_lines.frame_began().unwrap_or(self.now);
                let line = self.board_lines.take();
                if self.board_line(&line) {
                    self.make_up_for(self.now.saturating_sub(began));
                }
            }
        }
    }

    /// Returns whether the line held a reply.
    pub(super) fn board_line(&mut self, line: &[u8]) -> bool {
        let mut replied = false;
        for piece in board_lines::split(line) {
            match piece {
                Piece::Noise(bytes) => {
                    self.noise(bytes);
                    self.inspect_noise(bytes);
                }
                Piece::Frame(message) => {
                    replied |= message.kind() == Kind::Result;
                    self.board_message(&message);
                }
            }
        }
        replied
    }

    /// Other calls are not charged for the time that the board spent writing a reply.
    fn make_up_for(&mut self, writing: Duration) {
        let afresh = self.now + self.settings.timeout;
        let later = |deadline: Time| (deadline + writing).min(afresh).max(deadline);
        for call in &mut self.calls {
            call.deadline = later(call.deadline);
        }
        self.pacer.extend(later);
    }

    /// Looks for the remains of a reply.
    fn inspect_noise(&mut self, bytes: &[u8]) {
        if !bytes.trim_ascii().is_empty() {
            self.pacer.noise(self.now);
        }
        let Some(remains) = board_lines::remains(bytes) else {
            return;
        };
        let only_call = match self.calls.as_slice() {
            [call] if remains.is_reply && remains.id.is_none() => Some(call.id),
            _ => None,
        };
        let id = self.own_id(remains.id).or(only_call);
        // The verdict waits for a probe, since the board may yet send an error of its own.
        if let Some(call) = self.calls.iter_mut().find(|call| Some(call.id) == id) {
            call.cut = true;
            self.pacer.cut(self.now);
            self.suspect_reset();
        }
    }

    fn board_message(&mut self, message: &Message) {
        let id = self.own_id(message.get(Field::Id));
        let is_reply = matches!(message.kind(), Kind::Result | Kind::Error);
        if let Some(id) = id.filter(|_| is_reply) {
            return self.board_replied(id, message);
        }
        if !matches!(self.link, Link::Up) {
            // The greeting itself provokes a parse error.
            if message.get(Field::Code) != Some(PARSE_ERROR) {
                self.discard(message);
            }
            return;
        }
        match message.kind() {
            Kind::Notification => self.board_notified(message),
            // A request with one of our ids is an echo.
            Kind::Request if id.is_none() => self.board_asked(message),
            Kind::Error if message.get(Field::Id).is_none_or(|id| id == "null") => {
                self.pacer.garbled(self.now);
                self.discard(message);
            }
            _ => self.discard(message),
        }
    }

    pub(super) fn discard(&mut self, message: &Message) {
        self.noise(message.text().as_bytes());
    }

    fn board_replied(&mut self, id: u64, reply: &Message) {
        self.pacer.replied(id);
        if let Some(call) = self.take_call(id) {
            self.headway = self.now;
            self.call_replied(call, reply);
        } else if let Some(drained) = self.pacer.probe_answered(id, self.now) {
            self.headway = self.now;
            self.board_drained(&drained);
        } else {
            self.subscription_ended(id, Some(reply));
        }
    }

    fn call_replied(&mut self, Call { job, .. }: Call, reply: &Message) {
        // Only valid JSON is sent, so a parse error means damage on the way.
        if reply.get(Field::Code) == Some(PARSE_ERROR) {
            return self.retry(job, &Fault::Refused);
        }
        if reply.get(Field::Handshake) == Some(r#""missing""#)
            && self.session.is_some()
            && matches!(job.role, Role::Request | Role::Check)
        {
            self.session_forgotten();
            if job.role == Role::Request {
                self.retry(job, &Fault::Refused);
            }
            return;
        }
        match job.role {
            Role::Request => {
                let id = job.message.get(Field::Id).unwrap_or_default();
                self.tell_host(reply.with(&[(Field::Id, id), (Field::Subscription, id)]));
                if reply.kind() == Kind::Result && job.message.is_legacy() {
                    self.legacy_request_succeeded(job.message, reply);
                }
            }
            Role::Renewal(key) => self.renewal_refused(key, reply),
            Role::Replay if reply.kind() == Kind::Error => self.replay_refused(&job.message, reply),
            _ => {}
        }
    }

    /// The board has dealt with everything that it was sent.
    fn board_drained(&mut self, drained: &Drained) {
        if matches!(self.link, Link::Greeting) {
            self.link = Link::Up;
            return;
        }
        self.lose_calls(|call| call.cut, &Fault::Cut);
        let unconfirmed = self.unconfirmed.take();
        // An error without an id may be about another line, while the request was deferred. So it
        // does not prove that the request has not run.
        let fault = match drained {
            Drained { garbled: true, .. } => Fault::Garbled,
            Drained { skipped: true, .. } => Fault::Reset,
            _ => return,
        };
        let request = drained.request.filter(|&id| !self.awaits_person(id));
        self.lose_calls(|call| Some(call.id) == request, &fault);
        if let Some(job) = unconfirmed {
            self.retry(job, &fault);
        }
        if drained.skipped {
            self.suspect_reset();
        }
    }

    fn board_notified(&mut self, message: &Message) {
        match message.method() {
            "notifications/cancelled" => match self.own_id(message.get(Field::Cancelled)) {
                Some(id) => self.subscription_ended(id, None),
                None => self.question_withdrawn(message),
            },
            "notifications/progress" => self.progressed(message),
            _ if message.get(Field::Subscription).is_some() => self.subscription_notified(message),
            _ if self.host_expects(message) => self.tell_host(message.text().to_owned()),
            _ => self.discard(message),
        }
    }

    /// Whether a notification that names no request or subscription can be meant for this host.
    fn host_expects(&self, message: &Message) -> bool {
        match message.method() {
            "notifications/resources/updated" => self.has_legacy_subscription(),
            "notifications/initialized"
            | "notifications/picomcp/reset"
            | "notifications/roots/list_changed"
            | "notifications/subscriptions/acknowledged" => false,
            method if method.ends_with("/list_changed") => self.session.is_some(),
            _ => true,
        }
    }

    fn progressed(&mut self, message: &Message) {
        let id = self.own_id(message.get(Field::Token));
        let deadline = self.now + self.settings.timeout;
        // Even a cancelled call's progress shows that the board is working.
        if id.is_some() && id == self.pacer.request() {
            self.headway = self.now;
            self.pacer.extend(|_| deadline);
        }
        let Some(call) = self.calls.iter_mut().find(|call| Some(call.id) == id) else {
            return;
        };
        call.deadline = deadline;
        if call.job.role == Role::Request
            && let Some(token) = call.job.message.get(Field::OfferedToken)
        {
            let progress = message.with(&[(Field::Token, token)]);
            self.tell_host(progress);
        }
    }
}
