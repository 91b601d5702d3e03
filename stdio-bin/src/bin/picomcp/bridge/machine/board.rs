//! Messages from the board.

use std::time::Duration;

use super::calls::Call;
use super::link::Received;
use super::prober::Drained;
use super::refusals::{self, PARSE_ERROR};
use super::{Bridge, Fault, Field, HostId, Kind, LinkState, Message, Peer, Role, Time};
use super::{closing, forward, ids};

/// About how many bytes the greeting has.
const LONGEST_PROBE: usize = 128;

impl Bridge {
    pub(super) fn board_wrote(&mut self, received: Vec<Received>) {
        for item in received {
            match item {
                Received::Message(message, took) => self.board_message(&message, took),
                Received::Noise(bytes) => {
                    self.noise(&bytes);
                    self.prober.noise(self.now);
                }
                Received::Fragment { id, is_reply } => self.reply_broke(id.as_deref(), is_reply),
                Received::Opened => self.link_settled(true),
                Received::Probed(id) => self.probe_answered(id),
                Received::Lost => self.output_lost(),
                Received::Closed { may_have_run } => self.session_closed(may_have_run),
            }
        }
    }

    /// Other calls are not charged for the time that the board spent writing a reply.
    fn refund(&mut self, writing: Duration) {
        self.calls.refund(writing);
        let afresh = self.now + self.patience();
        (self.prober).extend(|until: Time| (until + writing).min(afresh).max(until));
    }

    fn reply_broke(&mut self, id: Option<&str>, is_reply: bool) {
        let only_call = self.calls.only().filter(|_| is_reply && id.is_none());
        let id = self.ids.recognize(id).or(only_call);
        // The verdict waits for a probe, since the board may yet send an error of its own.
        if id.is_some_and(|id| self.calls.mark_cut(id)) {
            self.prober.cut(self.now);
            self.suspect_reset();
        }
    }

    fn board_message(&mut self, message: &Message, took: Duration) {
        if self.take_description(message) {
            return;
        }
        let id = self.ids.recognize(message.get(Field::Id));
        let is_reply = matches!(message.kind(), Kind::Result | Kind::Error);
        if is_reply {
            // With flow control, a probe does not even set out while the board is writing.
            (self.prober).postpone(self.now + self.link.time_for(LONGEST_PROBE));
        }
        if let Some(id) = id.filter(|_| is_reply) {
            self.refund(took);
            return self.board_replied(id, message);
        }
        if !matches!(self.state, LinkState::Up) {
            // The greeting itself provokes a parse error.
            if message.get(Field::Code) != Some(PARSE_ERROR) {
                self.discard(message);
            }
            return;
        }
        match message.kind() {
            Kind::Notification => self.board_notified(message),
            // A board's request with one of our ids is an echo.
            Kind::Request if id.is_none_or(ids::is_short) || self.peer == Peer::Bridge => {
                self.board_asked(message)
            }
            Kind::Error if message.get(Field::Id).is_none_or(|id| id == "null") => {
                self.prober.garbled(self.now);
                self.discard(message);
            }
            _ => self.discard(message),
        }
    }

    pub(super) fn discard(&mut self, message: &Message) {
        self.noise(message.text().as_bytes());
    }

    fn board_replied(&mut self, id: u64, reply: &Message) {
        self.prober.replied(id);
        if let Some(call) = self.calls.remove(id) {
            self.last_progress = self.now;
            self.link.remember(&call.job.message, reply);
            self.call_replied(call, reply);
        } else if self.prober.awaits(id) {
            self.probe_answered(id);
        } else {
            self.subscription_ended(id, Some(reply));
        }
    }

    fn probe_answered(&mut self, id: u64) {
        if let Some(drained) = self.prober.probe_answered(id, self.now) {
            self.last_progress = self.now;
            self.board_drained(&drained);
        }
    }

    fn call_replied(&mut self, call: Call, reply: &Message) {
        let Some(job) = self.screen_reply(call, reply) else {
            return;
        };
        match job.role {
            Role::Request => {
                self.relay_reply(&job, reply);
                if reply.kind() == Kind::Result && job.message.is_legacy() {
                    self.legacy_request_succeeded(job, reply);
                }
            }
            Role::Renewal => self.renewal_refused(job.serial, reply),
            Role::Replay => self.replay_answered(&job, reply),
            Role::SessionCheck if refusals::lacks_handshake(reply) => self.session_forgotten(),
            Role::SizeCheck(limit) if refusals::stated_limit(reply) == Some(limit) => {
                self.frame_limit = Some(limit);
                self.log(format!(
                    "the board takes {limit} bytes; longer requests go without the host's own `_meta`"
                ));
            }
            _ => {}
        }
    }

    /// The board has dealt with everything that it was sent.
    fn board_drained(&mut self, drained: &Drained) {
        if matches!(self.state, LinkState::Greeting) {
            return self.greeting_answered();
        }
        let cut = self.calls.take_cut();
        self.lose_calls(cut, &Fault::Cut);
        let unconfirmed = self.unconfirmed.take();
        // An error without an id may be about another line, while the request was deferred. So it
        // does not prove that the request has not run.
        let fault = match drained {
            Drained { garbled: true, .. } => Fault::Garbled,
            Drained { skipped: true, .. } => Fault::Reset,
            _ => return,
        };
        let request = drained.request.filter(|&id| !self.awaits_answer(id));
        self.lose_calls(request, &fault);
        if let Some(job) = unconfirmed {
            self.retry(job, &fault);
        }
        if drained.skipped {
            self.suspect_reset();
        }
    }

    fn board_notified(&mut self, message: &Message) {
        match message.method() {
            "notifications/cancelled" => match self.ids.recognize(message.get(Field::Cancelled)) {
                Some(id) if self.subscriptions.uses(id) => self.subscription_ended(id, None),
                _ => self.question_withdrawn(message),
            },
            "notifications/progress" => self.progressed(message),
            closing::HANDOVER if self.peer == Peer::Bridge => self.handed_over(),
            _ if message.get(Field::Subscription).is_some() => self.subscription_notified(message),
            _ => {
                let hosts = self.addressees(message);
                if hosts.is_empty() {
                    self.discard(message);
                }
                for host in hosts {
                    self.tell_host(host, message.text().to_owned());
                }
            }
        }
    }

    /// The hosts for which a notification that names no request or subscription can be meant.
    fn addressees(&self, message: &Message) -> Vec<HostId> {
        match message.method() {
            "notifications/resources/updated" => self.subscribers(message.get(Field::Uri)),
            "notifications/initialized"
            | "notifications/picomcp/reset"
            | "notifications/roots/list_changed"
            | "notifications/subscriptions/acknowledged"
            | closing::HELLO
            | closing::HANDOVER => Vec::new(),
            method if method.ends_with("/list_changed") => self.legacy_hosts().collect(),
            _ => match self.prober.request().and_then(|id| self.calls.get(id)) {
                Some(job) if job.role == Role::Request => vec![job.host],
                _ => (self.hosts.iter())
                    .filter(|(_, host)| {
                        self.hosts.len() == 1 || host.session.is_some() || host.is_waiting()
                    })
                    .map(|(&id, _)| id)
                    .collect(),
            },
        }
    }

    fn progressed(&mut self, message: &Message) {
        let Some(id) = self.ids.recognize(message.get(Field::Token)) else {
            return;
        };
        let deadline = self.now + self.patience();
        // Even a cancelled call's progress shows that the board is working.
        if Some(id) == self.prober.request() || self.prober.is_idle() {
            self.last_progress = self.last_progress.max(self.now);
            self.prober.extend(|_| deadline);
        }
        if self.calls.has_deadline(id) {
            self.calls.set_deadline(id, Some(deadline));
        }
        if let Some(job) = self.calls.get(id).filter(|job| job.role == Role::Request)
            && let Some(token) = forward::host_token(&job.message)
        {
            self.tell_host(job.host, message.with(&[(Field::Token, token)]));
        }
    }
}
