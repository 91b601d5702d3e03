//! One connection of the probe. It audits all that the server sends, and nothing of its own.

use std::time::{Duration, Instant};

use picomcp::lifecycle::SSE_RESUMPTION;
use serde_json::Value;

use super::facts::{Facts, Fault, PLACE, Problem};
use super::{answers, excerpt};
use crate::audit::lines::too_long;
use crate::audit::report::{Sign, Usage};
use crate::audit::{Args, message};
use crate::connection::{Connection, Exchange, Head, Incoming, Request};
use crate::deprecations::Row;

/// A server that passes either of these on one connection is flooding.
const MAX_MESSAGES: u32 = 10_000;
const MAX_REQUESTS: u32 = 100;

/// Which of the things that a session sees are findings.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// A server of both eras is right to use removed features with a legacy client.
    Deprecated,
    /// Another session has seen the same.
    Nothing,
}

/// The answer to a request: a result, or a refusal in JSON-RPC, in HTTP or in both.
#[derive(Default)]
pub struct Answer {
    pub result: Value,
    pub error: Value,
    pub head: Option<Head>,
}

impl Answer {
    pub fn status(&self) -> Option<u16> {
        self.head.as_ref().map(|head| head.status)
    }

    pub fn code(&self) -> Option<i64> {
        self.error["code"].as_i64()
    }

    /// How the request was refused, if it was.
    pub fn refusal(&self) -> Option<String> {
        let message = excerpt(self.error["message"].as_str().unwrap_or_default());
        match (self.code(), &self.head) {
            _ if self.result.is_object() => None,
            (Some(code), _) => Some(format!("error {code} ({message})")),
            (None, Some(head)) => Some(format!("HTTP {} and no result", head.status)),
            (None, None) => Some("no result".into()),
        }
    }
}

pub struct Session<'a> {
    pub args: &'a Args,
    pub facts: &'a mut Facts,
    pub connection: Connection,
    pub scope: Scope,
    /// The tool that is being called, to name in findings.
    pub tool: Option<&'a str>,
    /// Whether answers come on the GET stream, as they do in HTTP+SSE.
    pub is_old_transport: bool,
    pub deadline: Instant,
    revision: &'static str,
    method: &'static str,
    last_id: u64,
    messages: u32,
    requests: u32,
    /// The open HTTP responses whose bodies need not be messages, such as a page for an error.
    foreign_bodies: Vec<Exchange>,
}

impl<'a> Session<'a> {
    /// Starts the server, or addresses `url`.
    pub fn open(
        args: &'a Args,
        facts: &'a mut Facts,
        url: Option<&str>,
        revision: &'static str,
        scope: Scope,
    ) -> Result<Self, String> {
        let connection = match url {
            Some(url) => Connection::http(url, &args.probe.headers, args.max_frame),
            None => Connection::spawn(&args.command, args.max_frame),
        }?;
        Ok(Self {
            args,
            facts,
            connection,
            scope,
            tool: None,
            is_old_transport: false,
            deadline: Instant::now() + args.probe.timeout(),
            revision,
            method: "GET",
            last_id: 0,
            messages: 0,
            requests: 0,
            foreign_bodies: Vec::new(),
        })
    }

    pub fn is_modern(&self) -> bool {
        self.revision == super::MODERN
    }

    /// Records a feature that shows outside the messages.
    pub fn add(&mut self, row: impl Into<Row>, usage: Usage, evidence: &'static str) {
        let row = row.into();
        if self.scope.covers(row) {
            self.facts.audit.add(PLACE, row, usage, evidence);
        }
    }

    /// A problem with the latest request.
    pub fn problem(&self, fault: Fault, cause: String) -> Problem {
        Problem {
            fault,
            revision: self.revision,
            method: self.method,
            cause,
            stderr: match fault {
                Fault::Hung | Fault::Ended => self.connection.log(),
                _ => Vec::new(),
            },
        }
    }

    pub fn notify(&mut self, method: &str) {
        self.connection.send(&envelope(method));
    }

    pub fn ask(&mut self, method: &'static str, params: Value) -> Result<Answer, Problem> {
        self.ask_with(method, params, &|_| {})
    }

    /// Over HTTP, `edit` may change the request's headers.
    pub fn ask_with(
        &mut self,
        method: &'static str,
        mut params: Value,
        edit: &dyn Fn(&mut Request),
    ) -> Result<Answer, Problem> {
        if self.is_modern() {
            params["_meta"] = answers::meta();
        }
        (self.method, self.last_id) = (method, self.last_id + 1);
        let mut message = envelope(method);
        (message["id"], message["params"]) = (self.last_id.into(), params);
        let sent = match self.connection.request("POST", Some(&message)) {
            Some(mut request) => {
                edit(&mut request);
                self.connection.send_request(request)
            }
            None => self.connection.send(&message),
        };
        self.answer(sent)
    }

    fn answer(&mut self, sent: Exchange) -> Result<Answer, Problem> {
        let mut answer = Answer::default();
        loop {
            let is_refused = answer.status().is_some_and(|status| status >= 300);
            match self.receive(self.deadline)? {
                Incoming::Message(message) if message.json["method"].is_null() => {
                    let (json, id) = (&message.json, &message.json["id"]);
                    // A server may refuse a request before it has read the id.
                    let is_ours = match id.as_f64() {
                        Some(id) => id == self.last_id as f64,
                        None => message.exchange == sent && json["error"]["code"].is_number(),
                    };
                    if is_ours {
                        (answer.result, answer.error) =
                            (json["result"].clone(), json["error"].clone());
                        return Ok(answer);
                    }
                }
                Incoming::Head(exchange, head) if exchange == sent => {
                    if matches!(head.status, 401 | 403) {
                        let cause = format!("HTTP {}; give credentials by --header", head.status);
                        return Err(self.problem(Fault::Unauthorized, cause));
                    }
                    answer.head = Some(head);
                }
                Incoming::Ended(exchange, end) if exchange == sent => match end {
                    Err(cause) if !is_refused => return Err(self.problem(Fault::Ended, cause)),
                    _ if self.is_old_transport && !is_refused => {}
                    _ => return Ok(answer),
                },
                Incoming::TimedOut => {
                    let seconds = self.args.probe.timeout;
                    let cause = format!("no answer within {seconds} s (see --timeout)");
                    return Err(self.problem(Fault::Hung, cause));
                }
                _ => {}
            }
        }
    }

    /// Gives the server `time` to speak unasked, which does not count towards its timeout.
    pub fn listen(&mut self, time: Duration) -> Result<(), Problem> {
        let end = Instant::now() + time;
        self.deadline += time;
        while !matches!(self.receive(end)?, Incoming::TimedOut) {}
        Ok(())
    }

    /// What comes next, once it has been audited and, if it is a request, answered.
    pub fn receive(&mut self, deadline: Instant) -> Result<Incoming, Problem> {
        let incoming = self.connection.receive(deadline);
        match &incoming {
            Incoming::Message(message) => {
                let json = &message.json;
                self.messages += 1;
                if !self.foreign_bodies.contains(&message.exchange) || json["jsonrpc"].is_string() {
                    self.examine(&message.text);
                }
                if json["method"].is_string() && !json["id"].is_null() {
                    self.requests += 1;
                    self.connection.send(&answers::response(json));
                }
            }
            Incoming::Unreadable { start, .. } => {
                self.messages += 1;
                if self.foreign_bodies.is_empty() && self.scope != Scope::Nothing {
                    (self.facts.audit).unreadable(PLACE, format!("not JSON: {start}"));
                }
            }
            Incoming::EventId if !self.is_old_transport && !self.facts.has_event_ids => {
                self.facts.has_event_ids = true;
                self.add(&SSE_RESUMPTION, Usage::Declared, "ids on events");
            }
            Incoming::Head(exchange, head) => {
                let kind = head.header("Content-Type").unwrap_or_default();
                let is_json = kind.to_ascii_lowercase().starts_with("application/json");
                let is_answer = is_json && head.status == 200 && !self.is_old_transport;
                if !is_answer && !is_event_stream(head) {
                    self.foreign_bodies.push(*exchange);
                }
            }
            Incoming::Ended(exchange, _) => self.foreign_bodies.retain(|open| open != exchange),
            Incoming::TooLong => {
                let cause = format!("a message is {}", too_long(self.args.max_frame));
                return Err(self.problem(Fault::Flooded, cause));
            }
            Incoming::Closed(cause) => return Err(self.problem(Fault::Ended, cause.clone())),
            Incoming::Interrupted => return Err(self.problem(Fault::Interrupted, String::new())),
            _ => {}
        }
        let cause = if self.messages > MAX_MESSAGES {
            format!("the server sent more than {MAX_MESSAGES} messages")
        } else if self.requests > MAX_REQUESTS {
            format!("the server sent more than {MAX_REQUESTS} requests")
        } else {
            return Ok(incoming);
        };
        Err(self.problem(Fault::Flooded, cause))
    }

    fn examine(&mut self, text: &str) {
        let (audit, scope, tool) = (&mut self.facts.audit, self.scope, self.tool);
        let edit = |mut sign: Sign| {
            if let Some(tool) = tool {
                sign.evidence = format!("{} (in {})", sign.evidence, excerpt(tool)).into();
            }
            scope.covers(sign.row).then_some(sign)
        };
        match message::parse(text.as_bytes(), &mut Vec::new()) {
            _ if scope == Scope::Nothing => {}
            Ok(value) => audit.examine(PLACE, value, &edit),
            Err(error) => audit.unreadable(PLACE, format!("not JSON: {error}")),
        }
    }
}

impl Scope {
    fn covers(self, row: Row) -> bool {
        self == Self::All || self == Self::Deprecated && matches!(row, Row::Deprecated(_))
    }
}

pub fn is_event_stream(head: &Head) -> bool {
    let kind = head.header("Content-Type").unwrap_or_default();
    head.status == 200 && kind.to_ascii_lowercase().starts_with("text/event-stream")
}

fn envelope(method: &str) -> Value {
    answers::constant(&format!(r#"{{"jsonrpc":"2.0","method":"{method}"}}"#))
}
