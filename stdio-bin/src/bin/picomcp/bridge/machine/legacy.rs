//! A legacy host's session, kept for a board that forgets it, and the board's questions.

use super::{Bridge, Call, Fault, Field, Job, Message, Role, Time};

const SUBSCRIBE: &str = "resources/subscribe";
const MAX_QUESTIONS: usize = 64;

pub struct Session {
    /// What rebuilds the session on the board, starting with `initialize`.
    replay: Vec<Message>,
    /// A request that changes nothing, has a short reply, and needs the handshake.
    check: Message,
    /// Whether the board promised to announce changes to its lists.
    announces: bool,
    pub check_at: Option<Time>,
}

/// A request from the board that the host has not answered.
pub struct Question {
    /// The id that the host sees. The board's own start again after a reset.
    id: u64,
    board_id: String,
    /// The calls that may be waiting for the answer.
    pub askers: Vec<u64>,
}

impl Session {
    /// Keeps a message that has taken effect, if its effect lasts.
    pub fn remember(&mut self, message: &Message) {
        let replaced = match message.method() {
            "resources/unsubscribe" => SUBSCRIBE,
            method @ (SUBSCRIBE | "logging/setLevel" | "notifications/initialized") => method,
            _ => return,
        };
        let uri = message.get(Field::Uri);
        (self.replay).retain(|kept| kept.method() != replaced || kept.get(Field::Uri) != uri);
        if message.method() == replaced {
            self.replay.push(message.clone());
        }
    }
}

fn is_legacy(call: &Call) -> bool {
    call.job.role == Role::Request && call.job.message.is_legacy()
}

impl Bridge {
    pub(super) fn legacy_request_succeeded(&mut self, request: Message, reply: &Message) {
        let check_at = self.next_keepalive();
        if request.method() == "initialize" {
            self.withdraw_questions();
            self.lose_calls(is_legacy, &Fault::Reinitialized);
            let list = match (reply.get(Field::Tools), reply.get(Field::Resources)) {
                (None, Some(_)) => "resources/list",
                (None, None) => "prompts/list",
                (Some(_), _) => "tools/list",
            };
            self.session = Some(Session {
                replay: vec![request],
                check: Message::list_with_bad_cursor(list),
                announces: reply.text().contains(r#""listChanged":true"#),
                check_at,
            });
        } else if let Some(session) = &mut self.session {
            session.remember(&request);
        }
    }

    pub(super) fn has_legacy_subscription(&self) -> bool {
        let kept = self.session.iter().flat_map(|session| &session.replay);
        kept.chain(self.calls.iter().map(|call| &call.job.message))
            .any(|message| message.method() == SUBSCRIBE)
    }

    /// Whether the host is waiting to hear from the board.
    pub(super) fn session_is_watched(&self) -> bool {
        self.session
            .as_ref()
            .is_some_and(|session| session.announces)
            || self.has_legacy_subscription()
            || self.calls.iter().any(is_legacy)
    }

    pub(super) fn session_check_due(&self) -> Option<Time> {
        let check_at = self.session.as_ref()?.check_at;
        check_at.filter(|_| self.session_is_watched())
    }

    pub(super) fn due_session_check(&mut self) -> Option<Job> {
        self.session_check_due().filter(|&at| at <= self.now)?;
        self.session_check()
    }

    fn session_check(&mut self) -> Option<Job> {
        let check_at = self.next_keepalive();
        let session = self.session.as_mut()?;
        session.check_at = check_at;
        let check = session.check.clone();
        Some(self.job(check, Role::Check))
    }

    pub(super) fn session_forgotten(&mut self) {
        self.log("the board has forgotten the handshake; replaying it");
        self.lose_calls(is_legacy, &Fault::Reset);
        self.suspect_reset();
        self.restore_session();
    }

    pub(super) fn restore_session(&mut self) {
        self.withdraw_questions();
        self.drop_replay();
        let check_at = self.next_keepalive();
        let Some(session) = &mut self.session else {
            return;
        };
        session.check_at = check_at;
        for message in session.replay.clone().into_iter().rev() {
            self.urgent.push_front(self.job(message, Role::Replay));
        }
    }

    pub(super) fn replay_refused(&mut self, request: &Message, reply: &Message) {
        let method = request.method();
        self.log(format!("the board now refuses {method}: {}", reply.text()));
        if method == "initialize" {
            self.session = None;
            self.drop_replay();
        }
    }

    fn drop_replay(&mut self) {
        (self.urgent).retain(|job| !matches!(job.role, Role::Replay | Role::Check));
    }

    pub(super) fn board_asked(&mut self, request: &Message) {
        if self.session.is_none() {
            return self.discard(request);
        }
        // A question does not name its call, but usually follows straight on it or on an answer.
        let legacy_calls = self.calls.iter().filter(|call| is_legacy(call));
        let mut askers: Vec<_> = legacy_calls.map(|call| call.id).collect();
        if request.method() == "ping" {
            askers.clear();
        } else if let Some(id) = self.pacer.request().filter(|id| askers.contains(id)) {
            askers = vec![id];
        } else if let Some(Role::Answer(earlier)) = self.unconfirmed.as_ref().map(|job| &job.role) {
            askers.retain(|id| earlier.contains(id));
        }
        if self.questions.len() == MAX_QUESTIONS {
            self.withdraw_question(0);
        }
        let id = self.fresh_id();
        self.questions.push_back(Question {
            id,
            board_id: request.get(Field::Id).unwrap_or_default().to_owned(),
            askers,
        });
        self.tell_host(request.with(&[(Field::Id, &id.to_string())]));
    }

    pub(super) fn awaits_person(&self, call: u64) -> bool {
        (self.questions.iter()).any(|question| question.askers.contains(&call))
    }

    pub(super) fn host_answered(&mut self, answer: &Message) {
        let id = self.own_id(answer.get(Field::Id));
        let index = self.questions.iter().position(|asked| Some(asked.id) == id);
        let Some(question) = index.and_then(|index| self.settle_question(index)) else {
            return self.log("dropped an answer to a question that is no longer open");
        };
        let answer = answer.with_id(&question.board_id);
        self.send_answer(self.job(answer, Role::Answer(question.askers)));
    }

    /// If the board was reset meanwhile, the check finds out and the answer is dropped.
    pub(super) fn send_answer(&mut self, answer: Job) {
        if let Some(check) = self.session_check() {
            self.urgent.extend([check, answer]);
        }
    }

    pub(super) fn drop_answers(&mut self) {
        (self.urgent).retain(|job| !matches!(job.role, Role::Answer(_)));
    }

    pub(super) fn question_withdrawn(&mut self, cancellation: &Message) {
        let id = cancellation.get(Field::Cancelled);
        if let Some(index) = (self.questions.iter()).position(|asked| Some(&*asked.board_id) == id)
        {
            self.withdraw_question(index);
        }
    }

    fn withdraw_questions(&mut self) {
        self.drop_answers();
        while !self.questions.is_empty() {
            self.withdraw_question(0);
        }
    }

    fn withdraw_question(&mut self, index: usize) {
        if let Some(question) = self.settle_question(index) {
            self.tell_host(Message::cancellation(question.id).text().to_owned());
        }
    }

    /// Removes a question, and starts the clock again for the calls that waited on it.
    fn settle_question(&mut self, index: usize) -> Option<Question> {
        let question = self.questions.remove(index)?;
        for call in &mut self.calls {
            if question.askers.contains(&call.id) {
                call.deadline = self.now + self.settings.timeout;
            }
        }
        Some(question)
    }
}
