//! One request at a time, and all that a server may do before it answers.

use std::time::{Duration, Instant};

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::failure::{Failure, describe};
use super::options::Server;
use super::progress;
use super::questions::Answers;
use super::text::{bare, str_of};
use crate::connection::{Connection, Exchange, Incoming, MODERN, Message};

pub const METHOD_NOT_FOUND: i64 = -32601;
const TICK: Duration = Duration::from_millis(100);
/// How many requests of the server's are answered. Each takes memory, and over HTTP a thread.
const MAX_SERVED: u32 = 10_000;

/// A result, and its JSON as the server wrote it.
pub struct Reply {
    pub json: Value,
    pub text: String,
}

impl Reply {
    /// The member `result`, which a response has, and so does a task that is complete.
    pub fn result(mut self) -> Self {
        #[derive(serde::Deserialize)]
        struct Outer<'a> {
            #[serde(borrow)]
            result: &'a RawValue,
        }
        let json = self.json.get_mut("result").map_or(Value::Null, Value::take);
        let text = match serde_json::from_str::<Outer<'_>>(&self.text) {
            Ok(outer) => outer.result.get().into(),
            Err(_) => json.to_string(),
        };
        Self { json, text }
    }
}

/// A request that has been sent.
pub struct Pending {
    id: u64,
    exchange: Exchange,
    method: &'static str,
}

pub struct Session<'a> {
    pub server: &'a Server,
    pub connection: Connection,
    pub is_modern: bool,
    /// From the handshake.
    pub version: String,
    pub info: Value,
    pub capabilities: Value,
    pub instructions: Value,
    /// The input schema of the tool being called, which may ask for HTTP headers.
    pub input_schema: Value,
    /// Whether a request was answered after it had been given up.
    pub saw_late_result: bool,
    answers: Answers,
    last_id: u64,
    served: u32,
}

impl<'a> Session<'a> {
    pub fn open(server: &'a Server, answers: &Answers) -> Result<Self, Failure> {
        Ok(Self {
            server,
            connection: server.connect()?,
            is_modern: true,
            version: MODERN.into(),
            info: Value::Null,
            capabilities: Value::Null,
            instructions: Value::Null,
            input_schema: Value::Null,
            saw_late_result: false,
            answers: answers.clone(),
            last_id: 0,
            served: 0,
        })
    }

    pub fn name(&self) -> &str {
        self.info["name"].as_str().unwrap_or("The server")
    }

    /// What the client is, and what it can do.
    pub fn introduction(&self) -> (Value, Value) {
        let mut capabilities = json!({"elicitation": {"form": {}, "url": {}}});
        if self.is_modern {
            capabilities["extensions"]["io.modelcontextprotocol/tasks"] = json!({});
        }
        let info = json!({"name": "picomcp", "version": env!("CARGO_PKG_VERSION")});
        (info, capabilities)
    }

    /// Sends a request and waits for its result. If the wait is given up, the request is cancelled.
    pub fn request(&mut self, method: &'static str, params: Value) -> Result<Reply, Failure> {
        let pending = self.send(method, params);
        let outcome = self.wait(&pending, self.timeout());
        // Over HTTP, a modern request is cancelled by closing its stream, as the exit does.
        let cancels_by_closing = self.is_modern && self.server.is_http();
        if !(cancels_by_closing || matches!(outcome, Ok(_) | Err(Failure::Refused(_)))) {
            self.notify("notifications/cancelled", json!({"requestId": pending.id}));
        }
        outcome
    }

    /// A bridge keeps the time for its board, as it knows the line's speed.
    pub fn timeout(&self) -> Option<Duration> {
        (self.server.is_child() || self.server.is_http()).then_some(self.server.board.timeout)
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        let mut message = json!({"jsonrpc": "2.0", "method": method});
        message["params"] = params;
        self.connection.send(&message);
    }

    pub fn send(&mut self, method: &'static str, mut params: Value) -> Pending {
        self.last_id += 1;
        let id = self.last_id;
        if matches!(method, "tools/call" | "resources/read") {
            params["_meta"]["progressToken"] = id.into();
        }
        if self.is_modern {
            let ((info, capabilities), meta) = (self.introduction(), &mut params["_meta"]);
            meta["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
            meta["io.modelcontextprotocol/clientInfo"] = info;
            meta["io.modelcontextprotocol/clientCapabilities"] = capabilities;
        }
        let mut message = json!({"jsonrpc": "2.0", "id": id, "method": method});
        message["params"] = params;
        let exchange = match self.connection.request("POST", Some(&message)) {
            Some(mut request) => {
                if self.is_modern {
                    request.mirror(&self.input_schema, &message["params"]["arguments"]);
                }
                self.connection.send_request(request)
            }
            None => self.connection.send(&message),
        };
        Pending {
            id,
            exchange,
            method,
        }
    }

    /// The timeout starts again with each sign of work on this request.
    pub fn wait(&mut self, pending: &Pending, timeout: Option<Duration>) -> Result<Reply, Failure> {
        let started = Instant::now();
        let (mut active, mut ticked) = (started, started);
        let mut upload = Upload::default();
        // The status of the HTTP response, if it is no success, and then what came with it.
        let mut refusal = None;
        loop {
            if ticked.elapsed() >= TICK {
                ticked = Instant::now();
                if pending.method == "tools/call" && upload.advance(self.connection.unsent()) {
                    active = ticked;
                }
                progress::tick(started);
            }
            if let Some(timeout) = timeout.filter(|&timeout| active.elapsed() > timeout) {
                return Err(Failure::TimedOut(format!(
                    "no reply to {}, and no progress, for {timeout:?} (see --timeout)",
                    pending.method
                )));
            }
            let broken = match self.connection.receive(ticked + TICK) {
                Incoming::Message(message) if message.json["method"].is_string() => {
                    if self.serve(&message.json, Some(pending))? {
                        active = Instant::now();
                    }
                    continue;
                }
                Incoming::Message(message) => {
                    match self.response(message, pending, refusal.as_deref()) {
                        Some(outcome) => return outcome,
                        None => continue,
                    }
                }
                Incoming::Head(exchange, head)
                    if exchange == pending.exchange && head.status >= 300 =>
                {
                    let mut status = format!("HTTP {} {}", head.status, head.reason);
                    for name in ["Location", "WWW-Authenticate"] {
                        if let Some(value) = head.header(name) {
                            status += &format!(", {name}: {value}");
                        }
                    }
                    refusal = Some(status);
                    continue;
                }
                Incoming::Unreadable { start, cause } => {
                    if let Some(status) = &mut refusal {
                        *status += &format!(": {start}");
                        continue;
                    } else if !(start.starts_with(r#"{"jsonrpc""#)
                        || start.starts_with(r#"{"result""#))
                    {
                        self.connection.add_to_log(format!("not JSON: {start}"));
                        continue;
                    }
                    format!("the server's message is not JSON ({cause}): {start}")
                }
                Incoming::Ended(exchange, end) if exchange == pending.exchange => match end {
                    Ok(()) => {
                        refusal.unwrap_or_else(|| "the HTTP response has no reply in it".into())
                    }
                    Err(cause) => {
                        refusal.unwrap_or_else(|| format!("the HTTP request failed: {cause}"))
                    }
                },
                Incoming::TooLong => format!(
                    "the server's message has more than {} bytes (see --max-frame)",
                    self.server.max_frame
                ),
                Incoming::Closed(cause) => cause,
                Incoming::Interrupted => return Err(Failure::Interrupted),
                _ => continue,
            };
            return Err(Failure::Broken(broken));
        }
    }

    /// The outcome of the pending request, if this message is its response.
    fn response(
        &mut self,
        message: Message,
        pending: &Pending,
        refusal: Option<&str>,
    ) -> Option<Result<Reply, Failure>> {
        let Message {
            json,
            text,
            exchange,
        } = message;
        let (id, error) = (&json["id"], &json["error"]);
        let is_error = error["code"].is_number();
        let is_ours = *id == pending.id
            || exchange == pending.exchange && (is_error || refusal.is_some())
            // A server that cannot read a request cannot give its id.
            || exchange == 0 && is_error && id.is_null();
        if !is_ours {
            self.saw_late_result |= id.is_u64() && json["result"].is_object();
            return None;
        }
        Some(match refusal {
            // The code of an error that the protocol defines says more than the status does.
            Some(status) if !is_error => Err(Failure::Broken(format!("{status}: {json}"))),
            Some(status) if *id != pending.id && !is_modern_error(error) => {
                Err(Failure::Broken(format!("{status}: {}", describe(error))))
            }
            _ if is_error => Err(Failure::Refused(error.clone())),
            _ if json["result"].is_object() => Ok(Reply { json, text }.result()),
            _ => Err(Failure::Broken(format!(
                "the reply to {} has no result",
                pending.method
            ))),
        })
    }

    /// Serves the server until `deadline`, while no request is pending.
    pub fn pause(&mut self, deadline: Instant) -> Result<(), Failure> {
        while Instant::now() < deadline {
            match self.connection.receive(deadline.min(Instant::now() + TICK)) {
                Incoming::Message(message) => drop(self.serve(&message.json, None)?),
                Incoming::Closed(cause) => return Err(Failure::Broken(cause)),
                Incoming::Interrupted => return Err(Failure::Interrupted),
                _ => progress::tick(Instant::now()),
            }
        }
        Ok(())
    }

    /// Handles a notification or a request, and returns whether it showed work going on.
    fn serve(&mut self, message: &Value, pending: Option<&Pending>) -> Result<bool, Failure> {
        let (method, params) = (str_of(&message["method"]), &message["params"]);
        if method == "notifications/progress"
            && pending.is_some_and(|pending| params["progressToken"] == pending.id)
        {
            let (done, text) = (&params["progress"], str_of(&params["message"]));
            match done.as_f64().zip(params["total"].as_f64()) {
                Some((done, total)) => progress::show(Some(done / total), text),
                None => progress::show(None, &format!("{done} {text}")),
            }
            return Ok(true);
        } else if method == "notifications/message" {
            let line = format!("{}: {}", str_of(&params["level"]), bare(&params["data"]));
            self.connection.add_to_log(line);
        }
        if method.is_empty() || message["id"].is_null() {
            return Ok(false);
        }

        self.served += 1;
        if self.served > MAX_SERVED {
            return Err(Failure::Broken(format!(
                "the server made over {MAX_SERVED} requests"
            )));
        }
        let mut response = json!({"jsonrpc": "2.0"});
        response["id"] = message["id"].clone();
        let mut outcome = Ok(false);
        match method {
            "ping" => response["result"] = json!({}),
            "elicitation/create" => match self.answer(message) {
                Ok(result) => (response["result"], outcome) = (result, Ok(true)),
                Err(failure) => {
                    (response["result"], outcome) = (json!({"action": "cancel"}), Err(failure))
                }
            },
            _ => {
                response["error"] = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"})
            }
        }
        self.connection.send(&response);
        outcome
    }

    /// The result of a request that the server has made, in either era.
    pub fn answer(&self, request: &Value) -> Result<Value, Failure> {
        match str_of(&request["method"]) {
            "elicitation/create" => {
                (self.answers).elicit(self.name(), &request["params"], self.server.max_frame)
            }
            method => Err(Failure::Failed(format!(
                "the server needs {method}, which picomcp does not offer"
            ))),
        }
    }
}

/// Whether only a server of 2026-07-28 or later gives this error.
pub fn is_modern_error(error: &Value) -> bool {
    matches!(error["code"].as_i64(), Some(-32022..=-32020))
}

/// Shows a request that takes a while to write.
#[derive(Default)]
struct Upload {
    most: usize,
    left: usize,
}

impl Upload {
    /// Returns whether any has been written since the last time.
    fn advance(&mut self, left: usize) -> bool {
        let moved = left < self.left;
        (self.most, self.left) = (self.most.max(left), left);
        match (moved, left) {
            (true, 0) => progress::clear(),
            (true, _) => progress::show(Some(1.0 - left as f64 / self.most as f64), "sending"),
            (false, _) => {}
        }
        moved
    }
}
