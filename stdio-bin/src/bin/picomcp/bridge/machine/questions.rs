//! The board's requests to a legacy host, and their answers.

use std::collections::BTreeSet;

use super::{Bridge, Field, HostId, Job, Message, Peer, Role};

const MAX_QUESTIONS: usize = 64;

/// A request from the board that its host has not answered.
pub struct Question {
    /// The id that the host sees. The board's own start again after a reset.
    pub id: u64,
    board_id: String,
    pub host: HostId,
    /// The calls that may be waiting for the answer.
    pub calls: BTreeSet<u64>,
}

impl Bridge {
    pub(super) fn board_asked(&mut self, request: &Message) {
        let mut calls = self.possible_askers(request);
        let host_of = |id: &u64| self.calls.get(*id).map(|job| job.host);
        let first = self.legacy_hosts().next();
        let Some(host) = first.map(|first| calls.last().and_then(host_of).unwrap_or(first)) else {
            return self.discard(request);
        };
        calls.retain(|id| host_of(id) == Some(host));
        if self.questions.len() == MAX_QUESTIONS {
            self.withdraw_question(0);
        }
        for &call in &calls {
            self.calls.set_deadline(call, None);
        }
        let id = self.fresh_id();
        self.questions.push_back(Question {
            id,
            board_id: request.get(Field::Id).unwrap_or_default().to_owned(),
            host,
            calls: calls.into_iter().collect(),
        });
        self.tell_host(host, request.with(&[(Field::Id, &id.to_string())]));
    }

    /// A question does not name its call, but usually follows straight on it or on an answer.
    fn possible_askers(&self, request: &Message) -> Vec<u64> {
        let is_legacy = |id: &u64| self.calls.is_legacy(*id);
        if request.method() == "ping" {
            Vec::new()
        } else if let Some(id) = self.prober.request().filter(is_legacy) {
            vec![id]
        } else if let Some(Role::Answer(earlier)) = self.unconfirmed.as_ref().map(|job| &job.role)
            && earlier.iter().any(is_legacy)
        {
            earlier.iter().copied().filter(is_legacy).collect()
        } else {
            self.calls.legacy().collect()
        }
    }

    pub(super) fn awaits_answer(&self, call: u64) -> bool {
        (self.questions.iter()).any(|question| question.calls.contains(&call))
    }

    pub(super) fn host_answered(&mut self, host: HostId, answer: &Message) {
        let id = answer.get(Field::Id).map(super::message::canonical_id);
        let id = self.ids.recognize(id.as_deref());
        let index =
            (self.questions.iter()).position(|asked| Some(asked.id) == id && asked.host == host);
        let Some(question) = index.and_then(|index| self.remove_question(index)) else {
            return self.log("dropped an answer to a question that is no longer open");
        };
        let answer = answer.replacing(Field::Id, &question.board_id);
        let answer = self.job(host, answer, Role::Answer(question.calls));
        self.send_answer(answer);
    }

    /// If the board was reset meanwhile, the check finds out and the answer is dropped.
    pub(super) fn send_answer(&mut self, answer: Job) {
        if self.peer == Peer::Bridge {
            self.control.push_back(answer);
        } else if let Some(check) = self.session_check() {
            self.control.extend([check, answer]);
        }
    }

    pub(super) fn drop_answers(&mut self) {
        (self.control).retain(|job| !matches!(job.role, Role::Answer(_)));
    }

    pub(super) fn question_withdrawn(&mut self, cancellation: &Message) {
        let id = cancellation.get(Field::Cancelled);
        if let Some(index) = (self.questions.iter()).position(|asked| Some(&*asked.board_id) == id)
        {
            self.withdraw_question(index);
        }
    }

    /// Cancels the questions to one host, or to all, and drops their answers.
    pub(super) fn withdraw_questions(&mut self, host: Option<HostId>) {
        let is_meant = |other| host.is_none_or(|host| host == other);
        (self.control).retain(|job| !(matches!(job.role, Role::Answer(_)) && is_meant(job.host)));
        while let Some(index) = self.questions.iter().position(|asked| is_meant(asked.host)) {
            self.withdraw_question(index);
        }
    }

    fn withdraw_question(&mut self, index: usize) {
        if let Some(question) = self.remove_question(index) {
            let cancellation = Message::cancellation(question.id);
            self.tell_host(question.host, cancellation.text().to_owned());
        }
    }

    /// Removes a question, and starts the clock again for the calls that waited on it alone.
    pub(super) fn remove_question(&mut self, index: usize) -> Option<Question> {
        let question = self.questions.remove(index)?;
        for &call in &question.calls {
            if !self.awaits_answer(call) {
                self.restart_timeout(call);
            }
        }
        Some(question)
    }
}
