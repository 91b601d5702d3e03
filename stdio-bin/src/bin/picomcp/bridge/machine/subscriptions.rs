//! Keeps `subscriptions/listen` streams open across resets.
//!
//! A board that resets silently just stops sending events, and no request asks whether a stream
//! exists. So a quiet stream is opened again under a new id, and only then is the old one
//! cancelled. The host sees one stream with one acknowledgement.

use super::{Bridge, Field, Job, Message, Role, Time};

const METHOD_NOT_FOUND: &str = "-32601";
const REMEMBERED_STRAYS: usize = 64;

pub struct Subscription {
    /// The id under which it was first opened.
    key: u64,
    request: Message,
    /// Its id on the board, unless the board is known to have lost it.
    pub id: Option<u64>,
    /// The id before the last renewal, under which an event may still be on its way.
    former_id: Option<u64>,
    pub renew_at: Option<Time>,
}

impl Subscription {
    pub fn host_id(&self) -> &str {
        self.request.get(Field::Id).unwrap_or_default()
    }
}

impl Bridge {
    pub(super) fn subscription_notified(&mut self, message: &Message) {
        let Some(id) = self.own_id(message.get(Field::Subscription)) else {
            return self.cancel_stray(message);
        };
        if message.method() == "notifications/subscriptions/acknowledged" {
            return self.acknowledged(id, message);
        }
        let renew_at = self.next_keepalive();
        let found = (self.subscriptions.iter_mut())
            .find(|open| open.id == Some(id) || open.former_id == Some(id));
        if let Some(open) = found {
            open.renew_at = renew_at;
            let event = message.with(&[(Field::Subscription, open.host_id())]);
            self.tell_host(event);
        }
    }

    /// Ends an earlier host's subscription on a board that ignores the reset notification.
    fn cancel_stray(&mut self, message: &Message) {
        let id = message.get(Field::Subscription).unwrap_or_default();
        if self.urgent.is_empty() && !self.strays.iter().any(|stray| stray == id) {
            self.strays.truncate(REMEMBERED_STRAYS);
            self.strays.push_front(id.to_owned());
            self.cancel(id);
        }
        self.discard(message);
    }

    fn acknowledged(&mut self, id: u64, message: &Message) {
        self.pacer.replied(id);
        let listens = |job: &Job| job.message.method() == "subscriptions/listen";
        let mut opened = (self.calls).extract_if(.., |call| call.id == id && listens(&call.job));
        let Some(job) = opened.next().map(|call| call.job) else {
            return;
        };
        drop(opened);
        let renew_at = self.next_keepalive();
        let Role::Renewal(key) = job.role else {
            let open = Subscription {
                key: id,
                request: job.message,
                id: Some(id),
                former_id: None,
                renew_at,
            };
            self.tell_host(message.with(&[(Field::Subscription, open.host_id())]));
            return self.subscriptions.push(open);
        };
        let superseded = match self.subscriptions.iter_mut().find(|open| open.key == key) {
            Some(open) => {
                open.former_id = open.id.replace(id);
                open.former_id
            }
            None => Some(id),
        };
        if let Some(id) = superseded {
            self.cancel(id);
        }
    }

    pub(super) fn due_renewal(&mut self) -> Option<Job> {
        let renew_at = self.next_keepalive();
        let renewing = |key| (self.calls.iter()).any(|call| call.job.role == Role::Renewal(key));
        let open = (self.subscriptions.iter_mut())
            .filter(|open| open.renew_at.is_some_and(|at| at <= self.now) && !renewing(open.key))
            .min_by_key(|open| open.renew_at)?;
        open.renew_at = renew_at;
        let (request, role) = (open.request.clone(), Role::Renewal(open.key));
        Some(self.job(request, role))
    }

    /// A board with no room for the new stream presumably still has the old one.
    pub(super) fn renewal_refused(&mut self, key: u64, reply: &Message) {
        let unsupported = reply.get(Field::Code) == Some(METHOD_NOT_FOUND);
        let lost = |open: &Subscription| open.key == key && (open.id.is_none() || unsupported);
        self.end_subscription(lost, Some(reply));
    }

    /// The board ends a stream with a reply and a cancellation. The first to arrive counts.
    pub(super) fn subscription_ended(&mut self, id: u64, reply: Option<&Message>) {
        self.end_subscription(|open| open.id == Some(id), reply);
    }

    fn end_subscription(&mut self, is: impl Fn(&Subscription) -> bool, reply: Option<&Message>) {
        if let Some(index) = self.subscriptions.iter().position(is) {
            let ended = self.subscriptions.remove(index);
            self.close_subscription(&ended, reply);
        }
    }

    pub(super) fn close_subscription(&mut self, open: &Subscription, reply: Option<&Message>) {
        let id = open.host_id();
        self.tell_host(match reply {
            Some(reply) => reply.with(&[(Field::Id, id), (Field::Subscription, id)]),
            None => format!(
                r#"{{"jsonrpc":"2.0","id":{id},"result":{{"resultType":"complete","_meta":{{"io.modelcontextprotocol/subscriptionId":{id}}}}}}}"#
            ),
        });
        self.tell_host(Message::cancellation(id).text().to_owned());
    }

    /// The link was lost: every stream is opened again before the host's next request.
    pub(super) fn subscriptions_lost(&mut self) {
        let mut renewals = Vec::new();
        let renew_at = self.next_keepalive();
        for open in &mut self.subscriptions {
            // A board that ignores the reset notification would otherwise keep the old stream.
            let old = open.id.take().map(Message::cancellation);
            renewals.extend(old.map(|cancellation| (cancellation, Role::Notification)));
            renewals.push((open.request.clone(), Role::Renewal(open.key)));
            open.renew_at = renew_at;
        }
        for (message, role) in renewals {
            self.urgent.push_back(self.job(message, role));
        }
    }
}
