//! The hosts, their queues, and the messages that they send.

use std::collections::{BTreeMap, BTreeSet};

use picomcp::json::Quoted;

use super::host_lines::HostLines;
use super::message::{Invalid, canonical_id};
use super::session::HostSession;
use super::{Bridge, Fault, Field, HostId, Job, Kind, Message, Role, STDIO, Serial};

/// How many of one host's messages may be queued, in flight or subscribed.
const MAX_PENDING: usize = 4096;
const MAX_QUEUED_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Host {
    lines: HostLines,
    /// Its requests and notifications that are waiting to be sent.
    queue: BTreeMap<Serial, Job>,
    queued_bytes: usize,
    /// Its requests that have had no reply, wherever they are, by their canonical ids.
    requests: BTreeSet<(String, Serial)>,
    /// How many of those are acknowledged subscriptions.
    pub subscriptions: usize,
    pub session: Option<HostSession>,
    pub input_ended: bool,
}

impl Host {
    pub fn next_job(&self) -> Option<&Job> {
        self.queue.values().next()
    }

    /// Whether it is waiting for anything but events.
    pub fn is_waiting(&self) -> bool {
        !self.queue.is_empty() || self.requests.len() > self.subscriptions
    }

    pub fn serials(&self) -> Vec<Serial> {
        let serials = self.requests.iter().map(|&(_, serial)| serial);
        Vec::from_iter(BTreeSet::from_iter(serials))
    }

    fn take(&mut self, serial: Serial) -> Option<Job> {
        let job = self.queue.remove(&serial)?;
        self.queued_bytes -= job.message.text().len();
        Some(job)
    }
}

impl Bridge {
    pub(super) fn host_bytes(&mut self, id: HostId, bytes: &[u8]) {
        let Some(host) = self.hosts.get_mut(&id) else {
            return;
        };
        for line in host.lines.push(bytes) {
            match line {
                Ok(message) => self.host_message(id, message),
                Err(line) => self.refuse(id, &line),
            }
        }
    }

    pub(super) fn input_ended(&mut self) {
        self.host_bytes(STDIO, b"\n");
        if let Some(host) = self.hosts.get_mut(&STDIO) {
            host.input_ended = true;
        }
    }

    /// Ends all that the board is doing for a host.
    pub(super) fn remove_host(&mut self, id: HostId) {
        self.end_host_session(id);
        let Some(host) = self.hosts.remove(&id) else {
            return;
        };
        for serial in host.serials() {
            self.cancel_on_board(serial);
        }
    }

    fn refuse(&mut self, host: HostId, Invalid { id, code, cause }: &Invalid) {
        let id = id.as_ref().map(|id| format!(r#""id":{id},"#));
        let error = format!(
            r#"{{"jsonrpc":"2.0",{}"error":{{"code":{code},"message":{}}}}}"#,
            id.unwrap_or_default(),
            Quoted(&format!("picomcp bridge: {cause}")),
        );
        self.tell_host(host, error);
    }

    fn host_message(&mut self, host: HostId, message: Message) {
        match (message.kind(), message.method()) {
            (Kind::Request, _) => self.accept(host, message, Role::Request),
            (Kind::Notification, "notifications/cancelled") => {
                if let Some(id) = message.get(Field::Cancelled) {
                    self.host_cancelled(host, id);
                }
            }
            // It would make the board forget the other hosts too.
            (Kind::Notification, "notifications/picomcp/reset") if self.hosts.len() > 1 => {}
            (Kind::Notification, _) => self.accept(host, message, Role::Notification),
            (Kind::Result | Kind::Error, _) => self.host_answered(host, &message),
        }
    }

    fn accept(&mut self, id: HostId, message: Message, role: Role) {
        let job = self.job(id, message, role);
        let Some(host) = self.hosts.get_mut(&id) else {
            return;
        };
        if host.requests.len().max(host.queue.len()) >= MAX_PENDING
            || host.queued_bytes + job.message.text().len() > MAX_QUEUED_BYTES
        {
            return self.fail(&job, &Fault::QueueFull);
        }
        if job.role == Role::Request {
            (host.requests).insert((canonical_id(job.host_id()), job.serial));
        }
        self.enqueue(job);
    }

    /// A job that comes back takes its old place in the queue.
    pub(super) fn enqueue(&mut self, job: Job) {
        if let Some(host) = self.hosts.get_mut(&job.host) {
            host.queued_bytes += job.message.text().len();
            host.queue.insert(job.serial, job);
        }
    }

    pub(super) fn dequeue(&mut self, host: HostId) -> Option<Job> {
        let host = self.hosts.get_mut(&host)?;
        host.take(host.next_job()?.serial)
    }

    /// Gives a host's request its one reply.
    pub(super) fn reply(&mut self, job: &Job, reply: String) {
        if let Some(host) = self.hosts.get_mut(&job.host) {
            (host.requests).remove(&(canonical_id(job.host_id()), job.serial));
            self.tell_host(job.host, reply);
        }
    }

    /// Passes on the board's reply, under the host's id.
    pub(super) fn relay_reply(&mut self, job: &Job, reply: &Message) {
        let id = job.host_id();
        let reply = reply.with(&[(Field::Id, id), (Field::Subscription, id)]);
        self.reply(job, reply);
    }

    fn host_cancelled(&mut self, host: HostId, id: &str) {
        let Some(host) = self.hosts.get_mut(&host) else {
            return;
        };
        let id = canonical_id(id);
        let named = (id.clone(), Serial::MIN)..=(id, Serial::MAX);
        let cancelled: Vec<_> = host.requests.extract_if(named, |_| true).collect();
        for &(_, serial) in &cancelled {
            host.take(serial);
        }
        for (_, serial) in cancelled {
            self.cancel_on_board(serial);
        }
    }

    fn cancel_on_board(&mut self, serial: Serial) {
        if let Some(id) = self.calls.id_of(serial) {
            self.drop_call(id);
        }
        if let Some(id) = self.remove_subscription(serial).and_then(|open| open.id) {
            self.cancel(id);
        }
    }
}
