//! A scripted board with a small receive ring, which does not read while it works or writes.
//!
//! Times are milliseconds. The tools, each of which takes an `amount`:
//! - `echo` replies at once, and `image` with `amount` bytes;
//! - `block` and `defer` reply after `amount`, with progress if asked for, unless `silent`;
//! - `confirm` asks a legacy host first;
//! - `crash` resets after `amount`, and `snap` after `amount` bytes of its reply;
//! - `fail` cuts its reply short and then reports an internal error;
//! - `refuse` runs, and then answers with its argument `error`.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::frames::{REVISION, SUBSCRIPTION, error, legacy, notification, result, too_long};

const RING: usize = 256;
const PROGRESS_PERIOD: u64 = 100;

#[derive(Default)]
pub struct Board {
    pub ring_size: Option<usize>,
    pub boot_time: u64,
    pub boot_log: &'static [u8],
    /// Goes in front of every frame.
    pub junk: &'static [u8],
    /// Goes after every frame, instead of CR LF.
    pub ending: Option<&'static [u8]>,
    pub frame_limit: Option<usize>,
    pub ignores_reset_notification: bool,
    pub max_subscriptions: Option<usize>,
    /// How many of the next lines are hit by a UART error.
    pub uart_errors: usize,
    pub state: State,
    pub output: VecDeque<u8>,
    pub runs: Vec<u64>,
    pub answers: Vec<Value>,
    pub methods: Vec<String>,
    /// Every line that was JSON, as it came.
    pub lines: Vec<String>,
    pub overflows: usize,
    pub now: u64,
}

/// What a reset loses.
#[derive(Default)]
pub struct State {
    pub client: Client,
    /// `None` stands for lost bytes.
    ring: VecDeque<Option<u8>>,
    line: Vec<Option<u8>>,
    booting_until: Option<u64>,
    blocked: Option<Work>,
    questions_asked: u64,
}

#[derive(Default)]
pub struct Client {
    pub shook_hands: bool,
    pub uris: Vec<Value>,
    pub listens: Vec<Value>,
    pub deferred: Vec<Work>,
    parked: Option<(u64, Value)>,
}

pub struct Work {
    request: Value,
    done_at: u64,
    progress_at: u64,
}

impl Board {
    pub fn reset(&mut self) {
        self.output.clear();
        self.state = State::default();
        self.state.booting_until = Some(self.now + self.boot_time);
    }

    pub fn receive(&mut self, byte: u8) {
        if self.state.booting_until.is_some() {
            return;
        }
        if self.state.ring.len() < self.ring_size.unwrap_or(RING) {
            self.state.ring.push_back(Some(byte));
        } else {
            self.overflows += 1;
            if self.state.ring.back() != Some(&None) {
                self.state.ring.push_back(None);
            }
        }
        self.read();
    }

    pub fn advance(&mut self, now: u64) {
        self.now = now;
        if self.state.booting_until.take_if(|at| *at <= now).is_some() {
            self.output.extend(self.boot_log);
        }
        if let Some(work) = self.state.blocked.take() {
            self.state.blocked = self.work(work);
        } else if self.output.is_empty() {
            for work in std::mem::take(&mut self.state.client.deferred) {
                let unfinished = self.work(work);
                self.state.client.deferred.extend(unfinished);
            }
        }
        self.read();
    }

    /// Tells every subscriber that a resource has changed.
    pub fn announce(&mut self) {
        let client = &self.state.client;
        let listens = client.listens.iter();
        let events: Vec<_> = listens
            .map(|id| json!({"uri": "pin://0", "_meta": {SUBSCRIPTION: id}}))
            .chain(client.uris.iter().map(|uri| json!({"uri": uri})))
            .collect();
        for params in events {
            self.write(&notification("resources/updated", params));
        }
    }

    pub fn write(&mut self, frame: &Value) {
        self.output.extend(self.junk);
        self.output.extend(frame.to_string().bytes());
        self.output.extend(self.ending.unwrap_or(b"\r\n"));
    }

    pub fn count(&self, method: &str) -> usize {
        self.methods.iter().filter(|seen| *seen == method).count()
    }

    /// The lines that had this method.
    pub fn received(&self, method: &str) -> Vec<Value> {
        let frames = self
            .lines
            .iter()
            .map(|line| serde_json::from_str(line).unwrap());
        frames
            .filter(|frame: &Value| frame["method"] == method)
            .collect()
    }

    fn error(&mut self, id: &Value, code: i32, data: Value) {
        let error = json!({"code": code, "message": "refused", "data": data});
        let mut reply = json!({"jsonrpc": "2.0", "error": error});
        if !id.is_null() {
            reply["id"] = id.clone();
        }
        self.write(&reply);
    }

    fn read(&mut self) {
        while self.output.is_empty()
            && self.state.blocked.is_none()
            && let Some(byte) = self.state.ring.pop_front()
        {
            if byte != Some(b'\n') {
                self.state.line.push(byte);
            } else if !self.state.line.is_empty() {
                let line: Option<Vec<_>> = self.state.line.drain(..).collect();
                let line = line.filter(|_| self.uart_errors == 0);
                self.uart_errors = self.uart_errors.saturating_sub(1);
                let line = String::from_utf8(line.unwrap_or_default()).unwrap_or_default();
                match serde_json::from_str(&line) {
                    Ok(frame @ Value::Object(_)) => self.accept(line, frame),
                    _ => self.error(&Value::Null, -32700, Value::Null),
                }
            }
        }
    }

    fn accept(&mut self, line: String, frame: Value) {
        match self.frame_limit.filter(|&limit| line.len() > limit) {
            Some(limit) => self.write(&error(&frame["id"], too_long(limit))),
            None => self.handle(frame),
        }
        self.lines.push(line);
    }

    fn handle(&mut self, frame: Value) {
        let (id, params) = (&frame["id"], &frame["params"]);
        let client = &mut self.state.client;
        let Some(method) = frame["method"].as_str() else {
            let parked = client.parked.take_if(|(question, _)| id == question);
            self.answers.push(frame);
            return parked.into_iter().for_each(|(_, call)| self.finish(&call));
        };
        self.methods.push(method.to_owned());
        match method {
            "notifications/picomcp/reset" if !self.ignores_reset_notification => {
                *client = Client::default();
            }
            "notifications/cancelled" => {
                let id = &params["requestId"];
                client.listens.retain(|listen| listen != id);
                client.deferred.retain(|work| work.request["id"] != *id);
            }
            _ if id.is_null() => {}
            "initialize" => {
                *client = Client {
                    shook_hands: true,
                    listens: std::mem::take(&mut client.listens),
                    ..Client::default()
                };
                self.write(&result(id, json!({"capabilities": {"tools": {}}})));
            }
            "ping" => self.error(id, -32601, Value::Null),
            _ if !client.shook_hands && params["_meta"][REVISION].is_null() => {
                self.error(id, -32602, json!({"handshake": "missing"}));
            }
            "subscriptions/listen" if Some(client.listens.len()) == self.max_subscriptions => {
                self.error(id, -32603, Value::Null);
            }
            "subscriptions/listen" => {
                client.listens.push(id.clone());
                let params = json!({"notifications": {}, "_meta": {SUBSCRIPTION: id}});
                self.write(&notification("subscriptions/acknowledged", params));
            }
            "resources/subscribe" | "resources/unsubscribe" => {
                client.uris.retain(|uri| *uri != params["uri"]);
                if method == "resources/subscribe" {
                    client.uris.push(params["uri"].clone());
                }
                self.write(&result(id, json!({})));
            }
            "tools/list" => self.write(&result(id, json!({"tools": []}))),
            "tools/call" => self.run(frame),
            _ => self.error(id, -32601, Value::Null),
        }
    }

    fn run(&mut self, request: Value) {
        let arguments = &request["params"]["arguments"];
        let amount = arguments["amount"].as_u64().unwrap();
        self.runs.push(arguments["tag"].as_u64().unwrap());
        let work = Work {
            request: request.clone(),
            done_at: self.now + amount,
            progress_at: self.now + PROGRESS_PERIOD,
        };
        match request["params"]["name"].as_str().unwrap() {
            "block" | "crash" => self.state.blocked = Some(work),
            "defer" => self.state.client.deferred.push(work),
            "refuse" => self.write(&error(&request["id"], arguments["error"].clone())),
            "confirm" => {
                let id = self.state.questions_asked;
                self.state.questions_asked += 1;
                self.state.client.parked = Some((id, request));
                self.write(&legacy(
                    id,
                    "elicitation/create",
                    json!({"message": "Sure?"}),
                ));
            }
            tool @ ("snap" | "fail") => {
                let reply = format!(
                    r#"{{"jsonrpc":"2.0","id":{},"result":{{"a":{{}},"text":"{{\"}}\\"}}}}"#,
                    request["id"]
                );
                if tool == "snap" {
                    self.reset();
                }
                self.output.extend(reply.bytes().take(amount as usize));
                if tool == "fail" {
                    self.output.push_back(b'\n');
                    self.error(&request["id"], -32603, Value::Null);
                }
            }
            _ => self.finish(&request),
        }
    }

    fn work(&mut self, mut work: Work) -> Option<Work> {
        let params = &work.request["params"];
        if work.done_at <= self.now {
            match params["name"].as_str() {
                Some("crash") => self.reset(),
                _ => self.finish(&work.request),
            }
            return None;
        }
        let token = &params["_meta"]["progressToken"];
        if work.progress_at <= self.now && !token.is_null() && params["arguments"]["silent"] != true
        {
            let progress = json!({"progressToken": token, "progress": self.now});
            self.write(&notification("progress", progress));
            work.progress_at = self.now + PROGRESS_PERIOD;
        }
        Some(work)
    }

    fn finish(&mut self, request: &Value) {
        let mut content = request["params"]["arguments"].clone();
        if request["params"]["name"] == "image" {
            content["data"] = json!("A".repeat(content["amount"].as_u64().unwrap() as usize));
        }
        self.write(&result(&request["id"], content));
    }
}
