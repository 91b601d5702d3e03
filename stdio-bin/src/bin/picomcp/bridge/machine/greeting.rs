//! Settles whether the link is checked, and starts over when the board drops its session.

use super::{Bridge, Fault, HostId, LinkState, Message, Peer, Prober, STDIO, Sending};

/// Tell a later bridge what sort of link this one has.
const CHECKED: &str = "picomcp/bridge/checked";
const PLAIN: &str = "picomcp/bridge/plain";

/// How many answered greetings show that a board is plain. One does not: a board that was booting
/// may have caught only its end.
const GREETINGS: u8 = 2;
/// The same, for a board that should not be.
const GREETINGS_IF_EXPECTED: u8 = 4;

impl Bridge {
    pub(super) fn greet(&mut self) {
        (self.prober, self.greetings) = (Prober::new(self.link.latency()), 0);
        self.state = LinkState::Greeting;
        match self.peer {
            Peer::Board => self.prober.greet(self.now),
            // It has yet to describe its link.
            Peer::Bridge if self.settings.requires_checked => {}
            Peer::Bridge => self.state = LinkState::Up,
        }
    }

    pub(super) fn greeting_answered(&mut self) {
        self.greetings += 1;
        let needed = match self.settings.requires_checked || self.is_checked == Some(true) {
            true => GREETINGS_IF_EXPECTED,
            false => GREETINGS,
        };
        if self.link.open_session() {
            // Nothing is sent until the board has agreed.
            self.state = LinkState::Up;
        } else if self.greetings < needed {
            self.prober.greet(self.now);
        } else {
            self.link_settled(false);
        }
    }

    pub(super) fn link_settled(&mut self, is_checked: bool) {
        self.state = LinkState::Up;
        let before = self.is_checked.replace(is_checked);
        if before == Some(is_checked) {
            return;
        }
        for host in Vec::from_iter(self.hosts.keys().copied()) {
            self.describe_link(host);
        }
        if !is_checked && self.settings.requires_checked {
            let cause = "the board has no checked link, which --require-checked asks for; \
                build its engine with `Engine::checked`";
            self.log(cause);
            self.lose_calls(self.calls.ids(), &Fault::Reset);
            self.abandon(cause);
        } else if is_checked || before.is_some() {
            let sort = if is_checked { "checked" } else { "plain" };
            self.log(format!("the link is {sort}"));
        }
    }

    pub(super) fn describe_link(&mut self, host: HostId) {
        if let Some(is_checked) = self.is_checked.filter(|_| host != STDIO) {
            let notice = Message::notification(if is_checked { CHECKED } else { PLAIN });
            self.tell_host(host, notice.text().to_owned());
        }
    }

    /// Returns whether the message was an earlier bridge's description of its link.
    pub(super) fn take_description(&mut self, message: &Message) -> bool {
        let name = message.method().strip_prefix("notifications/");
        let is_description = self.peer == Peer::Bridge && matches!(name, Some(CHECKED | PLAIN));
        if is_description {
            self.link_settled(name == Some(CHECKED));
        }
        is_description
    }

    /// The board has been reset, or has been replaced by a plain one.
    pub(super) fn session_closed(&mut self, may_have_run: bool) {
        if let (Sending::Request(id), false) = (self.sending, may_have_run)
            && let Some(call) = self.calls.remove(id)
        {
            self.retry(call.job, &Fault::Refused);
        }
        self.log("the board was reset");
        self.link.close_session();
        self.start_over(&Fault::Reset);
        self.greet();
    }

    /// Some of what the board wrote is gone, and any reply that is still awaited may be in it.
    pub(super) fn output_lost(&mut self) {
        self.lose_calls(self.calls.ids(), &Fault::Damaged);
        self.suspect_reset();
    }

    /// How the checked link has fared, if there has been one.
    pub fn link_report(&self) -> Option<String> {
        self.link.report()
    }
}
