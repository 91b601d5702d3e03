//! Legacy sessions. Each host has its own, and the board holds one, which it may forget.
//!
//! Hosts that gave the same revision and capabilities share the board's session. For any other,
//! the bridge first replays that host's handshake. A second `initialize` ends all that a board is
//! doing, so that waits until no call is in progress.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Bridge, Fault, Field, HostId, Job, Kind, MAX_ATTEMPTS, Message, Peer, Role, Time};

const SUBSCRIBE: &str = "resources/subscribe";
const UNSUBSCRIBE: &str = "resources/unsubscribe";
const SET_LEVEL: &str = "logging/setLevel";
const INITIALIZED: &str = "notifications/initialized";
const MAX_URIS: usize = 4096;
const MAX_URI_BYTES: usize = 1 << 20;

pub struct HostSession {
    initialize: Message,
    terms: u64,
    initialized: bool,
    /// The log level and the subscribed URIs, as JSON.
    level: Option<String>,
    uris: BTreeSet<String>,
    uri_bytes: usize,
}

/// The session that the board is believed to hold.
pub struct BoardSession {
    terms: u64,
    /// The board's reply to `initialize`.
    reply: Message,
    /// Whether that promised to announce changes to the lists.
    announces: bool,
    initialized: bool,
    level: Option<String>,
    pub check_at: Option<Time>,
}

/// A digest of all in an `initialize` that changes how the board behaves.
fn terms(initialize: &Message) -> u64 {
    let mut hasher = DefaultHasher::new();
    let fields = [Field::LegacyRevision, Field::LegacyCapabilities];
    fields.map(|field| initialize.get(field)).hash(&mut hasher);
    hasher.finish()
}

fn about_uri(method: &str, uri: &str) -> Message {
    Message::request(method, format_args!(r#"{{"uri":{uri}}}"#))
}

impl Bridge {
    fn host_session(&self, host: HostId) -> Option<&HostSession> {
        self.hosts.get(&host)?.session.as_ref()
    }

    fn host_session_mut(&mut self, host: HostId) -> Option<&mut HostSession> {
        self.hosts.get_mut(&host)?.session.as_mut()
    }

    fn host_sessions(&self) -> impl Iterator<Item = (HostId, &HostSession)> {
        (self.hosts.iter()).filter_map(|(&id, host)| Some((id, host.session.as_ref()?)))
    }

    pub(super) fn legacy_hosts(&self) -> impl Iterator<Item = HostId> {
        self.host_sessions().map(|(host, _)| host)
    }

    fn board_has(&self, terms: u64) -> bool {
        (self.session.as_ref()).is_some_and(|session| session.terms == terms)
    }

    /// Whether the board must get an `initialize`, as this job or ahead of it.
    fn needs_handshake(&self, job: &Job) -> bool {
        let message = &job.message;
        if message.is_handshake() {
            return self.hosts.len() == 1 || !self.board_has(terms(message));
        }
        job.role == Role::Request
            && message.is_legacy()
            && message.method() != "ping"
            && (self.host_session(job.host)).is_some_and(|own| !self.board_has(own.terms))
    }

    /// Whether the handshake that the job needs would end calls in progress.
    pub(super) fn waits_for_session(&self, job: &Job) -> bool {
        // A host that shakes hands again gives up its own legacy calls.
        let given_up = |call: &Job| {
            job.message.is_handshake() && call.host == job.host && call.message.is_legacy()
        };
        self.session.is_some()
            && !self.calls.is_empty()
            && self.needs_handshake(job)
            && (self.calls.jobs()).any(|call| call.role == Role::Request && !given_up(call))
    }

    /// Returns a host's job if it is to be sent now. If not, it has been answered or must wait.
    pub(super) fn fit_into_session(&mut self, mut job: Job) -> Option<Job> {
        if !job.message.is_legacy() {
            return Some(job);
        }
        if job.message.is_handshake() {
            let shared = (self.session.as_ref()).filter(|_| !self.needs_handshake(&job));
            let Some(reply) = shared.map(|session| session.reply.clone()) else {
                return Some(job);
            };
            self.relay_reply(&job, &reply);
            self.begin_host_session(job);
            return None;
        }
        if self.needs_handshake(&job) {
            job.handshakes += 1;
            if job.handshakes > MAX_ATTEMPTS {
                self.fail(&job, &Fault::Refused);
            } else {
                self.replay_handshake(job.host);
                self.enqueue(job);
            }
            return None;
        }
        if job.role == Role::Request
            && job.message.method() != SET_LEVEL
            && let Some(level) = self.replay_level(job.host)
        {
            self.control.push_back(level);
            self.enqueue(job);
            return None;
        }
        let uri = job.message.get(Field::Uri).unwrap_or_default();
        match (job.message.method(), &job.role) {
            (INITIALIZED, Role::Notification) => {
                let Some(own) = self.host_session_mut(job.host) else {
                    return Some(job);
                };
                own.initialized = true;
                let session = self.session.as_mut()?;
                return (!std::mem::replace(&mut session.initialized, true)).then_some(job);
            }
            (SUBSCRIBE, Role::Request) if !self.has_room_for(job.host, uri) => {
                self.fail(&job, &Fault::QueueFull);
            }
            (UNSUBSCRIBE, Role::Request) if self.is_wanted_by_another(job.host, uri) => {
                let reply = format!(
                    r#"{{"jsonrpc":"2.0","id":{},"result":{{}}}}"#,
                    job.host_id()
                );
                self.reply(&job, reply);
                self.remember(&job);
            }
            _ => return Some(job),
        }
        None
    }

    fn has_room_for(&self, host: HostId, uri: &str) -> bool {
        self.host_session(host).is_none_or(|own| {
            own.uris.contains(uri)
                || own.uris.len() < MAX_URIS && own.uri_bytes + uri.len() <= MAX_URI_BYTES
        })
    }

    fn is_wanted_by_another(&self, host: HostId, uri: &str) -> bool {
        (self.host_sessions()).any(|(other, session)| other != host && session.uris.contains(uri))
    }

    pub(super) fn handshake_sent(&mut self, id: u64) {
        self.handshake = Some(id);
        if self.session.is_some() && self.peer == Peer::Board {
            self.reopen_subscriptions();
        }
    }

    pub(super) fn legacy_request_succeeded(&mut self, job: Job, reply: &Message) {
        if job.message.is_handshake() {
            let (host, terms) = (job.host, terms(&job.message));
            self.begin_host_session(job);
            self.begin_board_session(host, terms, reply);
        } else {
            self.remember(&job);
        }
    }

    /// Keeps the effect of a request that has succeeded, if it lasts.
    fn remember(&mut self, job: &Job) {
        let uri = job.message.get(Field::Uri).unwrap_or("null");
        let has_room = self.has_room_for(job.host, uri);
        let Some(own) = self.host_session_mut(job.host) else {
            return;
        };
        match job.message.method() {
            SUBSCRIBE if has_room && own.uris.insert(uri.to_owned()) => own.uri_bytes += uri.len(),
            UNSUBSCRIBE if own.uris.remove(uri) => own.uri_bytes -= uri.len(),
            SET_LEVEL => {
                let level = job.message.get(Field::Level).map(str::to_owned);
                own.level.clone_from(&level);
                if let Some(session) = &mut self.session {
                    session.level = level;
                }
            }
            _ => {}
        }
    }

    fn begin_host_session(&mut self, job: Job) {
        let own = |&id: &u64| self.calls.get(id).is_some_and(|call| call.host == job.host);
        let calls: Vec<_> = self.calls.legacy().filter(own).collect();
        self.end_host_session(job.host);
        self.lose_calls(calls, &Fault::Reinitialized);
        if let Some(host) = self.hosts.get_mut(&job.host) {
            host.session = Some(HostSession {
                terms: terms(&job.message),
                initialize: job.message,
                initialized: false,
                level: None,
                uris: BTreeSet::new(),
                uri_bytes: 0,
            });
        }
    }

    /// Frees what the board holds for this host's session alone.
    pub(super) fn end_host_session(&mut self, host: HostId) {
        self.withdraw_questions(Some(host));
        let Some(own) = self
            .hosts
            .get_mut(&host)
            .and_then(|host| host.session.take())
        else {
            return;
        };
        for uri in &own.uris {
            if !self.is_wanted_by_another(host, uri) {
                let job = self.job(host, about_uri(UNSUBSCRIBE, uri), Role::Replay);
                self.control.push_back(job);
            }
        }
    }

    /// The board has accepted the `initialize` of `host`. Gives it the rest of what the hosts set.
    fn begin_board_session(&mut self, host: HostId, terms: u64, reply: &Message) {
        self.drop_replay();
        let uris = self.host_sessions().flat_map(|(_, session)| &session.uris);
        let mut rest: Vec<_> = (BTreeSet::from_iter(uris).into_iter())
            .map(|uri| about_uri(SUBSCRIBE, uri))
            .collect();
        let initialized =
            !rest.is_empty() || self.host_session(host).is_some_and(|own| own.initialized);
        self.session = Some(BoardSession {
            terms,
            reply: reply.clone(),
            announces: reply.text().contains(r#""listChanged":true"#),
            initialized,
            level: None,
            check_at: self.next_keepalive(),
        });
        rest.extend(self.replay_level(host).map(|job| job.message));
        rest.extend(initialized.then(|| Message::notification("initialized")));
        for message in rest {
            let job = self.job(host, message, Role::Replay);
            self.control.push_front(job);
        }
    }

    /// The request that gives the board this host's log level, unless it has it.
    fn replay_level(&mut self, host: HostId) -> Option<Job> {
        let own = self.hosts.get(&host)?.session.as_ref()?;
        let (level, session) = (own.level.as_ref()?, self.session.as_mut()?);
        if session.level.as_ref() == Some(level) {
            return None;
        }
        session.level = Some(level.clone());
        let request = Message::request(SET_LEVEL, format_args!(r#"{{"level":{level}}}"#));
        Some(self.job(host, request, Role::Replay))
    }

    fn replay_handshake(&mut self, host: HostId) {
        if let Some(own) = self.host_session(host) {
            let job = self.job(host, own.initialize.clone(), Role::Replay);
            self.control.push_front(job);
        }
    }

    pub(super) fn replay_answered(&mut self, job: &Job, reply: &Message) {
        let is_handshake = job.message.is_handshake();
        if reply.kind() == Kind::Error {
            let method = job.message.method();
            self.log(format!("the board now refuses {method}: {}", reply.text()));
            if is_handshake {
                self.end_host_session(job.host);
            }
        } else if is_handshake {
            self.begin_board_session(job.host, terms(&job.message), reply);
        }
    }

    fn drop_replay(&mut self) {
        (self.control).retain(|job| !matches!(job.role, Role::Replay | Role::SessionCheck));
    }

    /// The hosts that are to hear of a change to `uri`.
    pub(super) fn subscribers(&self, uri: Option<&str>) -> Vec<HostId> {
        let having = |wanted: &dyn Fn(&HostSession) -> bool| -> Vec<_> {
            let sessions = self.host_sessions().filter(|(_, session)| wanted(session));
            sessions.map(|(host, _)| host).collect()
        };
        let mut hosts = having(&|session| session.uris.contains(uri.unwrap_or_default()));
        if hosts.is_empty() {
            // It may be part of a resource that was subscribed to.
            hosts = having(&|session| !session.uris.is_empty());
        }
        // An event may overtake the reply to the request for it.
        let latest = self.calls.legacy().next_back();
        if let Some(job) = latest.and_then(|id| self.calls.get(id))
            && job.message.method() == SUBSCRIBE
            && job.message.get(Field::Uri) == uri
            && !hosts.contains(&job.host)
        {
            hosts.push(job.host);
        }
        hosts
    }

    /// Whether a legacy host is waiting to hear from the board.
    pub(super) fn session_is_watched(&self) -> bool {
        let announces = (self.session.as_ref()).is_some_and(|session| session.announces);
        (self.host_sessions()).any(|(_, own)| announces || !own.uris.is_empty())
            || self.calls.legacy().next().is_some()
    }

    pub(super) fn session_check_due(&self) -> Option<Time> {
        let check_at = self.session.as_ref()?.check_at;
        check_at.filter(|_| self.session_is_watched())
    }

    pub(super) fn due_session_check(&mut self) -> Option<Job> {
        self.session_check_due().filter(|&at| at <= self.now)?;
        self.session_check()
    }

    /// A request that changes nothing, has a short reply, and needs the handshake.
    pub(super) fn session_check(&mut self) -> Option<Job> {
        let check_at = self.next_keepalive();
        let session = self.session.as_mut()?;
        session.check_at = check_at;
        let offers = |field| session.reply.get(field).is_some();
        let list = match (offers(Field::Tools), offers(Field::Resources)) {
            (true, _) => "tools/list",
            (false, true) => "resources/list",
            (false, false) => "prompts/list",
        };
        let check = Message::request(list, r#"{"cursor":"?"}"#);
        Some(self.own_job(check, Role::SessionCheck))
    }

    pub(super) fn session_forgotten(&mut self) {
        self.log("the board has forgotten the handshake; replaying it");
        self.sessions_lost += 1;
        self.lose_calls(Vec::from_iter(self.calls.legacy()), &Fault::Reset);
        self.suspect_reset();
        self.restore_session();
    }

    /// The board has no session any more.
    pub(super) fn restore_session(&mut self) {
        self.withdraw_questions(None);
        self.drop_replay();
        self.session = None;
        let first = self.legacy_hosts().next();
        if let Some(host) = first {
            self.replay_handshake(host);
        }
    }
}
