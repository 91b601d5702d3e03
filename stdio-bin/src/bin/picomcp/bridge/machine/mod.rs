//! The bridge without its I/O: inputs and the time go in, outputs come out.
//!
//! Call [`Bridge::handle`] for every input, and with [`Input::Tick`] at [`Bridge::wake_at`].
//!
//! Every request gets a fresh id on its way to the board, so that nothing meant for an earlier
//! request, or an earlier host, can be taken for its reply.

mod board;
mod board_lines;
mod fault;
mod host;
mod host_lines;
mod legacy;
mod message;
mod pacer;
mod sending;
mod subscriptions;
mod timers;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use board_lines::BoardLines;
use fault::Fault;
use host_lines::HostLines;
use legacy::{Question, Session};
use message::{Field, Kind, Message};
use pacer::Pacer;
use sending::Outgoing;
use subscriptions::Subscription;

/// Time since any fixed moment.
pub type Time = Duration;

/// Where a bridge's ids may start: clear of the small ids of hosts and boards, and within 31 bits.
pub const FIRST_IDS: Range<u64> = 100_000_000..900_000_000;

/// How often a frame that is safe to repeat is sent before the bridge gives up.
const MAX_ATTEMPTS: u8 = 3;

pub struct Settings {
    pub timeout: Duration,
    /// How often to make sure that the board still knows its subscribers.
    pub keepalive: Option<Duration>,
    /// How long one byte takes to reach the board.
    pub byte_time: Duration,
    /// One of [`FIRST_IDS`], different for each run.
    pub first_id: u64,
}

pub enum Input {
    Host(Vec<u8>),
    HostClosed,
    Board(Vec<u8>),
    Opened,
    /// The link is down for this reason, and is being reopened.
    Closed(String),
    /// The link could not be opened, for this reason, and never will be.
    Abandoned(String),
    Tick,
}

pub enum Output {
    /// One message, without its newline.
    Host(String),
    Board(Vec<u8>),
    /// What the board wrote that is not for the host.
    Noise(Vec<u8>),
    Log(String),
}

/// A frame on its way to the board.
struct Job {
    message: Message,
    role: Role,
    attempts: u8,
    queued_at: Time,
}

#[derive(Clone, PartialEq)]
enum Role {
    /// The host's request, which is owed one reply.
    Request,
    Notification,
    /// The host's answer to a question from one of these calls.
    Answer(Vec<u64>),
    /// A new copy of the subscription with this key.
    Renewal(u64),
    /// Part of a legacy session, sent again.
    Replay,
    /// Asks whether the board still has the legacy session.
    Check,
}

/// A request that was sent and has no reply yet.
struct Call {
    id: u64,
    job: Job,
    deadline: Time,
    /// Its reply seems to have arrived in pieces.
    cut: bool,
}

enum Link {
    Unopened,
    Down(String),
    /// Open, but what the board says may still be meant for an earlier host.
    Greeting,
    Up,
}

pub struct Bridge {
    settings: Settings,
    now: Time,
    next_id: u64,
    outputs: Vec<Output>,
    link: Link,
    host_lines: HostLines,
    board_lines: BoardLines,
    pacer: Pacer,
    /// The host's requests and notifications, in order.
    queue: VecDeque<Job>,
    queued_bytes: usize,
    /// Goes ahead of `queue`: cancellations, answers, and what restores the board's state.
    urgent: VecDeque<Job>,
    outgoing: Option<Outgoing>,
    /// The last frame sent, if it was one that gets no reply.
    unconfirmed: Option<Job>,
    calls: Vec<Call>,
    subscriptions: Vec<Subscription>,
    /// An earlier host's subscriptions that have been cancelled.
    strays: VecDeque<String>,
    session: Option<Session>,
    questions: VecDeque<Question>,
    /// When the board last got on with the queue.
    headway: Time,
    /// When the board will have been silent for long enough to be reading.
    quiet_at: Time,
    /// Since when a frame has been waiting for the board to stop writing.
    held_since: Option<Time>,
    hosts_turn: bool,
    host_closed: bool,
    finished: bool,
}

impl Bridge {
    pub fn new(settings: Settings) -> Self {
        Self {
            next_id: settings.first_id,
            settings,
            now: Time::ZERO,
            outputs: Vec::new(),
            link: Link::Unopened,
            host_lines: HostLines::default(),
            board_lines: BoardLines::default(),
            pacer: Pacer::default(),
            queue: VecDeque::new(),
            queued_bytes: 0,
            urgent: VecDeque::new(),
            outgoing: None,
            unconfirmed: None,
            calls: Vec::new(),
            subscriptions: Vec::new(),
            strays: VecDeque::new(),
            session: None,
            questions: VecDeque::new(),
            headway: Time::ZERO,
            quiet_at: Time::ZERO,
            held_since: None,
            hosts_turn: false,
            host_closed: false,
            finished: false,
        }
    }

    pub fn handle(&mut self, now: Time, input: Input) -> Vec<Output> {
        self.now = now;
        match input {
            Input::Host(bytes) => self.host_bytes(&bytes),
            Input::HostClosed => {
                self.host_bytes(b"\n");
                self.host_closed = true;
            }
            Input::Board(bytes) => self.board_bytes(&bytes),
            Input::Opened => {
                self.link = Link::Greeting;
                self.pacer.greet(now);
            }
            Input::Closed(cause) => self.link_lost(cause),
            Input::Abandoned(cause) => {
                while let Some(job) = self.dequeue() {
                    self.fail(&job, &Fault::Unreachable(cause.clone()));
                }
                self.finished = true;
            }
            Input::Tick => {}
        }
        if !self.finished {
            self.expire();
            self.send_next();
            self.finish_if_done();
        }
        std::mem::take(&mut self.outputs)
    }

    /// Whether the host's input has ended and every request has had its reply.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    fn link_lost(&mut self, cause: String) {
        let rest = self.board_lines.take();
        self.board_line(&rest);
        self.link = Link::Down(cause.clone());
        self.pacer = Pacer::default();
        self.outgoing = None;
        self.unconfirmed = None;
        self.lose_calls(|_| true, &Fault::Disconnected(cause));
        // The greeting on the next link makes the board forget all that these refer to.
        self.urgent.clear();
        self.subscriptions_lost();
        self.restore_session();
    }

    fn finish_if_done(&mut self) {
        if !self.host_closed || matches!(self.link, Link::Unopened) {
            return;
        }
        for question in std::mem::take(&mut self.questions) {
            self.lose_calls(|call| question.askers.contains(&call.id), &Fault::HostGone);
        }
        let owed = self.calls.iter().any(|call| call.job.role == Role::Request);
        if owed || !self.queue.is_empty() || self.outgoing.is_some() {
            return;
        }
        for subscription in std::mem::take(&mut self.subscriptions) {
            self.close_subscription(&subscription, None);
        }
        if matches!(self.link, Link::Up) && !self.pacer.has_probed() {
            self.outputs.push(Output::Board(pacer::RESET.into()));
        }
        self.finished = true;
    }

    fn fresh_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Reads an id that this bridge gave out.
    fn own_id(&self, json: Option<&str>) -> Option<u64> {
        let id = json?.parse().ok()?;
        (self.settings.first_id..self.next_id)
            .contains(&id)
            .then_some(id)
    }

    fn job(&self, message: Message, role: Role) -> Job {
        Job {
            message,
            role,
            attempts: 0,
            queued_at: self.now,
        }
    }

    fn dequeue(&mut self) -> Option<Job> {
        let job = self.queue.pop_front()?;
        self.queued_bytes -= job.message.text().len();
        Some(job)
    }

    fn take_call(&mut self, id: u64) -> Option<Call> {
        let index = self.calls.iter().position(|call| call.id == id)?;
        Some(self.calls.remove(index))
    }

    /// Tells the board to drop a request, whose id is given as JSON.
    fn cancel(&mut self, id: impl std::fmt::Display) {
        let job = self.job(Message::cancellation(id), Role::Notification);
        self.urgent.push_back(job);
    }

    /// Stops waiting for some calls, which may or may not have run.
    fn lose_calls(&mut self, lost: impl Fn(&Call) -> bool, fault: &Fault) {
        let lost: Vec<_> = self.calls.extract_if(.., |call| lost(call)).collect();
        for call in lost {
            if call.job.message.method() != "initialize" {
                self.cancel(call.id);
            }
            if call.job.message.is_repeatable() && !matches!(fault, Fault::TimedOut(_)) {
                self.retry(call.job, fault);
            } else {
                self.fail(&call.job, fault);
            }
        }
    }

    /// Sends again what has not run, or is harmless to run twice.
    fn retry(&mut self, job: Job, fault: &Fault) {
        if job.attempts >= MAX_ATTEMPTS {
            self.fail(&job, fault);
        } else if job.role == Role::Request {
            self.queued_bytes += job.message.text().len();
            self.queue.push_front(job);
        } else if matches!(job.role, Role::Answer(_)) {
            self.send_answer(job);
        } else {
            self.urgent.push_front(job);
        }
    }

    fn fail(&mut self, job: &Job, fault: &Fault) {
        self.log(format!("{}: {fault}", job.message.method()));
        if let (Role::Request, Some(id)) = (&job.role, job.message.get(Field::Id)) {
            self.tell_host(fault.reply(id));
        } else if job.role == Role::Check {
            self.drop_answers();
        }
    }

    /// The board may have been reset: find out now what it remembers.
    fn suspect_reset(&mut self) {
        for subscription in &mut self.subscriptions {
            subscription.renew_at = Some(self.now);
        }
        if let Some(session) = &mut self.session {
            session.check_at = Some(self.now);
        }
    }

    fn next_keepalive(&self) -> Option<Time> {
        Some(self.now + self.settings.keepalive?)
    }

    fn tell_host(&mut self, message: String) {
        self.outputs.push(Output::Host(message));
    }

    fn log(&mut self, text: impl Into<String>) {
        self.outputs.push(Output::Log(text.into()));
    }

    fn noise(&mut self, bytes: &[u8]) {
        let bytes = bytes.trim_ascii_end();
        if !bytes.is_empty() {
            self.outputs.push(Output::Noise(bytes.to_vec()));
        }
    }
}

impl Job {
    /// Whether this is, or stands in for, the host's request with the given id.
    fn serves(&self, id: &str) -> bool {
        matches!(self.role, Role::Request | Role::Renewal(_))
            && self.message.get(Field::Id) == Some(id)
    }

    fn expects_reply(&self) -> bool {
        self.message.kind() == Kind::Request
    }
}
