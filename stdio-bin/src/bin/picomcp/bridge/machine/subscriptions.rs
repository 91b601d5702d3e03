//! Keeps `subscriptions/listen` streams open across resets.
//!
//! A board that resets silently just stops sending events, and no request asks whether a stream
//! exists. So a quiet stream is opened again under a new id, and only then is the old one
//! cancelled. The host sees one stream with one acknowledgement.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Bridge, Field, Job, Message, Role, Serial, Time};

const METHOD_NOT_FOUND: &str = "-32601";
const REMEMBERED_ORPHANS: usize = 64;

pub struct Subscription {
    /// The host's request, which stays without a reply while the stream is open.
    request: Job,
    /// Its id on the board, unless the board is known to have lost it.
    pub id: Option<u64>,
    /// The id before that, under which an event may still be on its way.
    former_id: Option<u64>,
    renew_at: Option<Time>,
}

#[derive(Default)]
pub struct Subscriptions {
    open: BTreeMap<Serial, Subscription>,
    /// By present and former ids alike.
    by_id: BTreeMap<u64, Serial>,
    renewals: BTreeSet<(Time, Serial)>,
    /// Since when a reset is suspected, and how far renewing them all in order has come.
    sweep: Option<(Time, Serial)>,
    /// An earlier host's subscriptions that have been cancelled.
    orphans: VecDeque<String>,
}

impl Subscriptions {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn uses(&self, id: u64) -> bool {
        self.by_id.contains_key(&id)
    }

    pub fn next_renewal(&self) -> Option<Time> {
        let (at, _) = self.sweep.or(self.renewals.first().copied())?;
        Some(at)
    }

    pub fn renew_all_at(&mut self, at: Time) {
        self.sweep = Some((at, Serial::MIN));
    }

    fn take_due(&mut self, now: Time) -> Option<Serial> {
        if let Some((at, from)) = self.sweep.take()
            && let Some((&serial, _)) = self.open.range(from..).next()
        {
            self.sweep = Some((at, serial + 1));
            return Some(serial);
        }
        let &(at, serial) = self.renewals.first()?;
        (at <= now).then_some(serial)
    }

    fn renew_at(&mut self, serial: Serial, at: Option<Time>) {
        let Some(open) = self.open.get_mut(&serial) else {
            return;
        };
        if let Some(old) = std::mem::replace(&mut open.renew_at, at) {
            self.renewals.remove(&(old, serial));
        }
        self.renewals.extend(at.map(|at| (at, serial)));
    }

    /// Returns the id that it had.
    fn set_id(&mut self, serial: Serial, id: Option<u64>) -> Option<u64> {
        let open = self.open.get_mut(&serial)?;
        self.by_id.extend(id.map(|id| (id, serial)));
        let old = std::mem::replace(&mut open.id, id)?;
        if let Some(older) = open.former_id.replace(old) {
            self.by_id.remove(&older);
        }
        Some(old)
    }
}

impl Bridge {
    pub(super) fn subscription_notified(&mut self, message: &Message) {
        let Some(id) = self.ids.recognize(message.get(Field::Subscription)) else {
            return self.cancel_orphan(message);
        };
        if message.method() == "notifications/subscriptions/acknowledged" {
            return self.acknowledged(id, message);
        }
        if let Some(&serial) = self.subscriptions.by_id.get(&id) {
            self.subscriptions.renew_at(serial, self.next_keepalive());
            self.relay_event(serial, message);
        }
    }

    fn relay_event(&mut self, serial: Serial, event: &Message) {
        if let Some(Subscription { request, .. }) = self.subscriptions.open.get(&serial) {
            let event = event.with(&[(Field::Subscription, request.host_id())]);
            self.tell_host(request.host, event);
        }
    }

    /// Ends an earlier host's subscription on a board that ignores the reset notification.
    fn cancel_orphan(&mut self, message: &Message) {
        let id = message.get(Field::Subscription).unwrap_or_default();
        let orphans = &mut self.subscriptions.orphans;
        if self.control.is_empty() && !orphans.iter().any(|orphan| orphan == id) {
            orphans.truncate(REMEMBERED_ORPHANS);
            orphans.push_front(id.to_owned());
            self.cancel(id);
        }
        self.discard(message);
    }

    fn acknowledged(&mut self, id: u64, message: &Message) {
        self.prober.replied(id);
        let listens = |job: &Job| job.message.method() == "subscriptions/listen";
        if !self.calls.get(id).is_some_and(listens) {
            return;
        }
        let Some(request) = self.calls.remove(id).map(|call| call.job) else {
            return;
        };
        self.last_progress = self.now;
        let serial = request.serial;
        if request.role == Role::Request
            && let Some(host) = self.hosts.get_mut(&request.host)
        {
            host.subscriptions += 1;
            let open = Subscription {
                request,
                id: None,
                former_id: None,
                renew_at: None,
            };
            self.subscriptions.open.insert(serial, open);
            self.relay_event(serial, message);
        }
        self.subscriptions.renew_at(serial, self.next_keepalive());
        if let Some(superseded) = self.subscriptions.set_id(serial, Some(id)) {
            self.cancel(superseded);
        }
    }

    pub(super) fn due_renewal(&mut self) -> Option<Job> {
        let serial = self.subscriptions.take_due(self.now)?;
        self.renewal(serial)
    }

    fn renewal(&mut self, serial: Serial) -> Option<Job> {
        self.subscriptions.renew_at(serial, self.next_keepalive());
        let request = self
            .subscriptions
            .open
            .get(&serial)?
            .request
            .message
            .clone();
        let job = self.own_job(request, Role::Renewal);
        Some(Job { serial, ..job })
    }

    /// Whether the subscription is still open, and no copy of it is on its way.
    pub(super) fn awaits_renewal(&self, serial: Serial) -> bool {
        self.subscriptions.open.contains_key(&serial) && self.calls.id_of(serial).is_none()
    }

    /// A board with no room for the new stream presumably still has the old one.
    pub(super) fn renewal_refused(&mut self, serial: Serial, reply: &Message) {
        let unsupported = reply.get(Field::Code) == Some(METHOD_NOT_FOUND);
        let open = self.subscriptions.open.get(&serial);
        if open.is_some_and(|open| open.id.is_none() || unsupported) {
            self.close_subscription(serial, Some(reply));
        }
    }

    /// The board ends a stream with a reply and a cancellation. The first to arrive counts.
    pub(super) fn subscription_ended(&mut self, id: u64, reply: Option<&Message>) {
        if let Some(&serial) = self.subscriptions.by_id.get(&id)
            && self.subscriptions.open[&serial].id == Some(id)
        {
            self.close_subscription(serial, reply);
        }
    }

    /// Forgets a subscription, and any copy of it that is on its way.
    pub(super) fn remove_subscription(&mut self, serial: Serial) -> Option<Subscription> {
        self.subscriptions.renew_at(serial, None);
        let open = self.subscriptions.open.remove(&serial)?;
        for id in [open.id, open.former_id].into_iter().flatten() {
            self.subscriptions.by_id.remove(&id);
        }
        if let Some(host) = self.hosts.get_mut(&open.request.host) {
            host.subscriptions -= 1;
        }
        if let Some(id) = self.calls.id_of(serial) {
            self.drop_call(id);
        }
        Some(open)
    }

    /// Ends a stream for its host, and returns its id on the board.
    pub(super) fn close_subscription(
        &mut self,
        serial: Serial,
        reply: Option<&Message>,
    ) -> Option<u64> {
        let open = self.remove_subscription(serial)?;
        let id = open.request.host_id();
        let meta = format!(r#""_meta":{{"io.modelcontextprotocol/subscriptionId":{id}}}"#);
        match reply {
            Some(reply) => self.relay_reply(&open.request, reply),
            None => self.reply(
                &open.request,
                format!(
                    r#"{{"jsonrpc":"2.0","id":{id},"result":{{"resultType":"complete",{meta}}}}}"#
                ),
            ),
        }
        let cancelled = format!(
            r#"{{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{{meta},"requestId":{id}}}}}"#
        );
        self.tell_host(open.request.host, cancelled);
        open.id
    }

    /// The board is losing its streams: every one is opened again before a host's next request.
    pub(super) fn reopen_subscriptions(&mut self) {
        self.subscriptions.sweep = None;
        self.control.retain(|job| job.role != Role::Renewal);
        for serial in Vec::from_iter(self.subscriptions.open.keys().copied()) {
            // Some boards keep the old stream after all.
            if let Some(old) = self.subscriptions.set_id(serial, None) {
                self.cancel(old);
            }
            let renewal = self.renewal(serial);
            self.control.extend(renewal);
        }
    }
}
