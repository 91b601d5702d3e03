//! Sends a request again when the board's engine refused it, and only when that is certain.
//!
//! A handler can answer with any code, text and data after it has acted, so no error proves by
//! itself that a request did not run. The bridge therefore provokes the same refusal with a request
//! that reaches no handler. Meanwhile the refused one waits at the head of its queue.

use super::calls::Call;
use super::{Bridge, Fault, Field, Job, MAX_ATTEMPTS, Message, Peer, Role, forward};

pub const PARSE_ERROR: &str = "-32700";
const INVALID_REQUEST: &str = "-32600";
const TOO_LONG: &str = "\"frame too long: the limit in bytes is ";
const NO_ROOM_FOR_TOKEN: &str =
    "\"the id and progress token are too long to store for a deferred call";

pub struct Refusal {
    reply: Message,
    claim: Claim,
}

enum Claim {
    TooLong {
        length: usize,
        limit: usize,
    },
    /// The handshake is missing. It had been found missing so often before.
    NoSession {
        sessions_lost: u64,
    },
}

/// The limit that an error names, if it reads as the refusal of a frame for its size.
pub fn stated_limit(reply: &Message) -> Option<usize> {
    let limit = reply.get(Field::Text)?.strip_prefix(TOO_LONG)?;
    let limit = limit.strip_suffix('"')?.parse().ok();
    limit.filter(|_| reply.get(Field::Code) == Some(INVALID_REQUEST))
}

pub fn lacks_handshake(reply: &Message) -> bool {
    reply.get(Field::Handshake) == Some(r#""missing""#)
}

/// A `ping` that is one byte too long for `limit`, or the shortest if that is longer.
pub fn padded_ping(id: u64, limit: usize) -> String {
    let ping = |padding: &str| {
        format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"ping","params":{{"_":"{padding}"}}}}"#)
    };
    ping(&"x".repeat((limit + 1).saturating_sub(ping("").len())))
}

impl Bridge {
    /// Returns the job unless its `reply` may be a refusal that sending it again can mend.
    pub(super) fn screen_reply(&mut self, call: Call, reply: &Message) -> Option<Job> {
        let Call {
            mut job,
            length,
            id,
            ..
        } = call;
        if self.peer == Peer::Bridge || job.attempts >= MAX_ATTEMPTS {
            return Some(job);
        }
        // No check can show afterwards that the line damaged a request.
        if reply.get(Field::Code) == Some(PARSE_ERROR) && job.message.is_repeatable() {
            self.requeue(job);
            return None;
        }
        if job.role != Role::Request {
            return Some(job);
        }
        if (reply.get(Field::Text)).is_some_and(|text| text.starts_with(NO_ROOM_FOR_TOKEN)) {
            self.supplies_tokens &= forward::host_token(&job.message).is_some();
        }
        let (claim, check) = if let Some(limit) = stated_limit(reply)
            && limit < length
            && padded_ping(id, limit).len() <= length
        {
            let ping = Message::request("ping", "{}");
            let check = self.own_job(ping, Role::SizeCheck(limit));
            let check = Some(check).filter(|_| self.frame_limit != Some(limit));
            (Claim::TooLong { length, limit }, check)
        } else if lacks_handshake(reply)
            && job.message.is_legacy()
            && (self.hosts.get(&job.host)).is_some_and(|host| host.session.is_some())
        {
            let sessions_lost = self.sessions_lost;
            (Claim::NoSession { sessions_lost }, self.session_check())
        } else {
            return Some(job);
        };
        self.control.extend(check);
        let reply = reply.clone();
        job.refusal = Some(Box::new(Refusal { reply, claim }));
        self.enqueue(job);
        None
    }

    /// Returns the job if it was not refused, or is to be sent again. Any check is over by now.
    pub(super) fn settle_refusal(&mut self, mut job: Job) -> Option<Job> {
        let Some(refusal) = job.refusal.take() else {
            return Some(job);
        };
        match refusal.claim {
            Claim::TooLong { length, limit } if self.frame_limit == Some(limit) => {
                let id = self.fresh_id();
                let shortest = forward::render(&job.message, id, false, Some(limit)).len();
                if shortest <= limit {
                    return Some(job);
                }
                let cause = forward::explain_length(&job.message, shortest.min(length), limit);
                self.fail(&job, &Fault::TooLong(cause));
            }
            Claim::NoSession { sessions_lost } if self.sessions_lost > sessions_lost => {
                return Some(job);
            }
            _ => self.relay_reply(&job, &refusal.reply),
        }
        None
    }

    /// Fails a job from a queue. One that was sent before gets the board's answer to that.
    pub(super) fn fail_queued(&mut self, job: &Job, fault: &Fault) {
        match &job.refusal {
            Some(refusal) => self.relay_reply(job, &refusal.reply),
            None => self.fail(job, fault),
        }
    }
}
