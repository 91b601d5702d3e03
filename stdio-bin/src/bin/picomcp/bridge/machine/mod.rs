//! The bridge without its I/O: inputs and the time go in, outputs come out.
//!
//! Call [`Bridge::handle`] for every input, and with [`Input::Tick`] at [`Bridge::wake_at`].
//!
//! [`link`] alone deals in the port's bytes, and [`host_lines`] in the hosts'. The rest deals in
//! whole messages. Every request gets a fresh id on its way to the board, so that nothing meant for
//! an earlier request, or another host, can be taken for its reply.

mod board;
mod calls;
mod closing;
mod fault;
mod forward;
mod greeting;
mod host;
pub mod host_lines;
mod ids;
mod link;
mod message;
mod prober;
mod questions;
mod refusals;
mod sending;
mod session;
mod subscriptions;
mod timers;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

#[cfg(unix)]
pub use closing::hello;

use calls::Calls;
use closing::Phase;
use fault::Fault;
use host::Host;
use ids::Ids;
use link::Link;
use message::{Field, Kind, Message};
use prober::Prober;
use questions::Question;
use refusals::Refusal;
use sending::Sending;
use session::BoardSession;
use subscriptions::Subscriptions;

/// Time since any fixed moment.
pub type Time = Duration;

/// Names a host. Any but [`STDIO`] is a later bridge that reaches the board through this one.
pub type HostId = u64;
pub const STDIO: HostId = 0;

/// Numbers the jobs in the order in which they arose.
type Serial = u64;

/// How often a message that is safe to repeat is sent before the bridge gives up.
const MAX_ATTEMPTS: u8 = 3;

pub struct Settings {
    pub timeout: Duration,
    /// How often to make sure that the board still knows its subscribers.
    pub keepalive: Option<Duration>,
    /// How long one byte takes to reach the board.
    pub byte_time: Duration,
    /// Chooses the ids. It should be different for each run.
    pub seed: u64,
    /// Whether to refuse a board that has no checked link.
    pub requires_checked: bool,
}

/// What is at the other end of the link.
#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    Board,
    /// The bridge that has the port. Pacing, timeouts and recovery are then its work.
    Bridge,
}

pub enum Input {
    Joined(HostId),
    Host(HostId, Vec<u8>),
    /// Standard input has ended. Its requests are still owed their replies.
    StdinClosed,
    /// The host can no longer be written to.
    Left(HostId),
    /// A signal asks the process to end.
    #[cfg_attr(not(unix), allow(dead_code, reason = "only Unix has signals"))]
    Stop,
    Board(Vec<u8>),
    /// The port has taken all of the last [`Output::Board`].
    Written,
    Opened(Peer),
    /// The link is down for this reason, and is being reopened.
    Closed(String),
    /// The link could not be opened, for this reason, and never will be.
    Abandoned(String),
    /// A signal asks how the link has fared.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has the signal"))]
    Report,
    Tick,
}

pub enum Output {
    /// One message, without its newline.
    Host(HostId, String),
    /// No more of these follow until [`Input::Written`].
    Board(Vec<u8>),
    /// What the board wrote that is not for a host.
    Noise(Vec<u8>),
    Log(String),
}

/// A message on its way to the board.
struct Job {
    message: Message,
    role: Role,
    host: HostId,
    serial: Serial,
    attempts: u8,
    /// How often its host's handshake has been replayed for it.
    handshakes: u8,
    queued_at: Time,
    /// The board's answer to the last attempt, while that is being verified.
    refusal: Option<Box<Refusal>>,
}

#[derive(Clone, PartialEq)]
enum Role {
    /// A host's request, which is owed one reply.
    Request,
    Notification,
    Cancellation,
    /// A host's answer to a question from one of these calls.
    Answer(BTreeSet<u64>),
    /// A new copy of the subscription that has the job's serial.
    Renewal,
    /// Brings the board's legacy session into line with the hosts'.
    Replay,
    /// Asks whether the board still has the legacy session.
    SessionCheck,
    /// Asks whether the board refuses every frame longer than this.
    SizeCheck(usize),
}

enum LinkState {
    Unopened,
    Down(String),
    /// Open, but what the board says may still be meant for an earlier host.
    Greeting,
    Up,
}

pub struct Bridge {
    settings: Settings,
    now: Time,
    outputs: Vec<Output>,
    phase: Phase,
    ids: Ids,
    serials: Serial,

    link: Link,
    state: LinkState,
    peer: Peer,
    /// How many greetings the board has answered on this connection.
    greetings: u8,
    /// What the link last turned out to be.
    is_checked: Option<bool>,
    prober: Prober,
    /// The board's frame buffer, once it has been shown to be this small.
    frame_limit: Option<usize>,
    /// Cleared if the board has no room to keep a progress token with a deferred call.
    supplies_tokens: bool,

    hosts: BTreeMap<HostId, Host>,
    /// The hosts take turns, from this one on.
    next_host: HostId,
    /// Goes ahead of the hosts' queues: cancellations, answers, and what restores the board's state.
    control: VecDeque<Job>,
    /// Whether the last job was a keepalive, so that a host's comes next.
    kept_alive: bool,
    sending: Sending,
    /// The last message sent, if it was one that gets no reply.
    unconfirmed: Option<Job>,
    /// When the board last got on with the queues.
    last_progress: Time,

    calls: Calls,
    subscriptions: Subscriptions,
    session: Option<BoardSession>,
    /// The last `initialize` sent. Nothing follows it until it is answered.
    handshake: Option<u64>,
    /// How often a check has found the legacy session gone.
    sessions_lost: u64,
    questions: VecDeque<Question>,
}

impl Bridge {
    pub fn new(settings: Settings) -> Self {
        Self {
            now: Time::ZERO,
            outputs: Vec::new(),
            phase: Phase::Serving { stop_at: None },
            ids: Ids::new(settings.seed),
            serials: 0,
            link: Link::new(settings.byte_time),
            state: LinkState::Unopened,
            peer: Peer::Board,
            greetings: 0,
            is_checked: None,
            prober: Prober::new(Duration::ZERO),
            frame_limit: None,
            supplies_tokens: true,
            hosts: BTreeMap::from([(STDIO, Host::default())]),
            next_host: STDIO,
            control: VecDeque::new(),
            kept_alive: false,
            sending: Sending::Nothing,
            unconfirmed: None,
            last_progress: Time::ZERO,
            calls: Calls::default(),
            subscriptions: Subscriptions::default(),
            session: None,
            handshake: None,
            sessions_lost: 0,
            questions: VecDeque::new(),
            settings,
        }
    }

    pub fn handle(&mut self, now: Time, input: Input) -> Vec<Output> {
        self.now = now;
        match input {
            Input::Joined(host) => self.host_joined(host),
            Input::Host(host, bytes) => self.host_bytes(host, &bytes),
            Input::StdinClosed => self.input_ended(),
            Input::Left(host) => self.remove_host(host),
            Input::Stop => self.stop(),
            Input::Board(bytes) => {
                let mut bytes = &*bytes;
                while !bytes.is_empty() {
                    let received = self.link.receive(&mut bytes, now);
                    self.board_wrote(received);
                }
            }
            Input::Written => {
                self.link.written(now);
                if self.link.has_advanced() {
                    self.transmitted();
                }
            }
            Input::Opened(peer) => self.link_opened(peer),
            Input::Closed(cause) => self.link_lost(cause),
            Input::Abandoned(cause) => self.abandon(&cause),
            Input::Report => {
                let report = self.link_report();
                self.log(report.unwrap_or_else(|| "this bridge has no checked link".to_owned()));
            }
            Input::Tick => {}
        }
        // Each step can make another due at once, and no timer would ask for that one.
        while !self.is_finished() && (self.expire() || self.send_next() || self.close_next()) {}
        std::mem::take(&mut self.outputs)
    }

    fn link_opened(&mut self, peer: Peer) {
        self.peer = peer;
        self.link.restart(match peer {
            Peer::Board => self.settings.byte_time,
            Peer::Bridge => Duration::ZERO,
        });
        self.greet();
    }

    fn link_lost(&mut self, cause: String) {
        let rest = self.link.finish(self.now);
        self.board_wrote(rest);
        self.link.restart(Duration::ZERO);
        self.start_over(&Fault::Disconnected(cause.clone()));
        self.state = LinkState::Down(cause);
    }

    /// Gives up all that the board was doing, and queues what restores the rest after a greeting.
    fn start_over(&mut self, fault: &Fault) {
        let was_up = matches!(self.state, LinkState::Up);
        self.prober = Prober::new(Duration::ZERO);
        self.sending = Sending::Nothing;
        self.unconfirmed = None;
        if was_up {
            self.last_progress = self.now;
            self.lose_calls(self.calls.ids(), fault);
            // The greeting on the next link makes the board forget all that these refer to.
            self.control.clear();
            self.reopen_subscriptions();
            self.restore_session();
        }
    }

    fn fresh_id(&mut self) -> u64 {
        loop {
            // The ids come round again in the end.
            let id = self.ids.issue();
            if self.calls.get(id).is_none()
                && !self.subscriptions.uses(id)
                && !self.questions.iter().any(|question| question.id == id)
            {
                return id;
            }
        }
    }

    /// A subscription keeps a long id, which the board's own ids cannot be taken for.
    fn id_for(&mut self, request: &Message) -> u64 {
        let is_short = self.link.is_checked() && request.method() != "subscriptions/listen";
        let short = is_short.then(|| self.ids.issue_short());
        (short.filter(|&id| self.calls.get(id).is_none())).unwrap_or_else(|| self.fresh_id())
    }

    fn job(&mut self, host: HostId, message: Message, role: Role) -> Job {
        self.serials += 1;
        Job {
            message,
            role,
            host,
            serial: self.serials,
            attempts: 0,
            handshakes: 0,
            queued_at: self.now,
            refusal: None,
        }
    }

    /// A job of the bridge's own.
    fn own_job(&mut self, message: Message, role: Role) -> Job {
        self.job(STDIO, message, role)
    }

    /// Tells the board to drop a request, whose id is given as JSON.
    fn cancel(&mut self, id: impl std::fmt::Display) {
        let job = self.own_job(Message::cancellation(id), Role::Cancellation);
        self.control.push_back(job);
    }

    /// Stops waiting for a call, and has the board stop too. Also says whether it may have run.
    fn drop_call(&mut self, id: u64) -> Option<(Job, bool)> {
        let job = self.calls.remove(id)?.job;
        let may_have_run = !(self.sending == Sending::Request(id) && self.link.abort());
        if may_have_run && job.message.method() != "initialize" {
            self.cancel(id);
        }
        Some((job, may_have_run))
    }

    /// Gives up some calls, which may or may not have run.
    fn lose_calls(&mut self, ids: impl IntoIterator<Item = u64>, fault: &Fault) {
        for id in ids {
            match (self.drop_call(id), fault) {
                (None, _) => {}
                (Some((job, false)), Fault::TimedOut(silence)) => {
                    self.fail(&job, &Fault::Unresponsive(*silence));
                }
                (Some((job, _)), Fault::TimedOut(_)) => self.fail(&job, fault),
                (Some((job, _)), Fault::Damaged) if job.message.method() == "resources/read" => {
                    self.retry(job, fault);
                }
                (Some((job, _)), _) if job.message.is_repeatable() => self.retry(job, fault),
                (Some((job, _)), _) => self.fail(&job, fault),
            }
        }
    }

    /// Sends again what has not run, or is harmless to run twice.
    fn retry(&mut self, job: Job, fault: &Fault) {
        if job.attempts >= MAX_ATTEMPTS {
            self.fail(&job, fault);
        } else {
            self.requeue(job);
        }
    }

    fn requeue(&mut self, job: Job) {
        match job.role {
            Role::Request => self.enqueue(job),
            Role::Answer(_) => self.send_answer(job),
            _ => self.control.push_front(job),
        }
    }

    fn fail(&mut self, job: &Job, fault: &Fault) {
        self.log(format!("{}: {fault}", job.message.method()));
        match job.role {
            Role::Request => self.reply(job, fault.reply(job.host_id())),
            Role::SessionCheck => self.drop_answers(),
            _ => {}
        }
    }

    /// The board may have been reset: find out now what it remembers.
    fn suspect_reset(&mut self) {
        self.subscriptions.renew_all_at(self.now);
        if let Some(session) = &mut self.session {
            session.check_at = Some(self.now);
        }
    }

    fn tell_host(&mut self, host: HostId, message: String) {
        self.outputs.push(Output::Host(host, message));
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
    /// The id that the host gave it, as JSON.
    fn host_id(&self) -> &str {
        self.message.get(Field::Id).unwrap_or_default()
    }
}
