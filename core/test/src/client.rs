//! A client of either era.

use crate::drive::{self, Drive, Run};
use crate::{Outcome, Pipe};
use picomcp::{Buffers, Engine, Error, Hub, Server, Tables, Tools, asynch, blocking, kind};
use serde_json::{Value, json};
use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

const BUFFER: usize = 16 * 1024;

static HUB: Hub = Hub::new();

/// A client, together with the server that it calls. It speaks 2026-07-28 unless made
/// [`legacy`](Self::legacy). [The crate's page](crate) shows it in use.
pub struct Client<'a, H> {
    server: &'a Server<'a>,
    handler: H,
    drive: Drive<'a, H>,
    engine: Option<Engine<'a>>,
    pipe: Pipe,
    is_legacy: bool,
    last_id: u64,
    /// By their progress token, which is the id of their first round.
    requests: BTreeMap<u64, Request>,
    answers: VecDeque<Value>,
    notifications: Vec<Value>,
}

/// A call that has been [started](Client::start).
#[derive(Debug)]
#[must_use = "finish or cancel it"]
pub struct Call(u64);

struct Request {
    method: String,
    params: Value,
    /// The id of the latest round, until the response has come.
    id: Option<u64>,
    outcome: Outcome,
}

impl<'a, H> Client<'a, H> {
    /// Serves a [`blocking::Handler`].
    pub fn blocking(server: &'a Server<'a>, handler: H) -> Self
    where
        H: blocking::Handler,
    {
        Self::new(server, handler, drive::blocking)
    }

    /// Serves an [`asynch::Handler`]. Its futures are polled in a loop, with no executor.
    pub fn asynch(server: &'a Server<'a>, handler: H) -> Self
    where
        H: asynch::Handler,
    {
        Self::new(server, handler, drive::asynch)
    }

    fn new(server: &'a Server<'a>, handler: H, drive: Drive<'a, H>) -> Self {
        // An engine borrows its memory, which is leaked so that tests need not declare it.
        let [frame, output, scratch] = [BUFFER, 64, BUFFER].map(|size| vec![0; size].leak());
        let tables = Box::leak(Box::new(Tables::<16, 16, BUFFER>::new(&HUB)));
        Self {
            server,
            handler,
            drive,
            engine: Some(
                Engine::new(Buffers {
                    frame,
                    output,
                    scratch,
                })
                .tables(tables),
            ),
            pipe: Pipe::default(),
            is_legacy: false,
            last_id: 0,
            requests: BTreeMap::new(),
            answers: VecDeque::new(),
            notifications: Vec::new(),
        }
    }

    /// Uses the firmware's own engine, with its sizes and its hub. The default has 16 KiB buffers.
    pub fn engine(mut self, engine: Engine<'a>) -> Self {
        self.engine = Some(engine);
        if self.is_legacy { self.legacy() } else { self }
    }

    /// Opens with `initialize`, and speaks 2025-11-25.
    pub fn legacy(mut self) -> Self {
        self.is_legacy = true;
        let params = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": capabilities(),
            "clientInfo": {"name": "picomcp-test", "version": env!("CARGO_PKG_VERSION")},
        });
        let Outcome { error, .. } = self.request("initialize", params);
        assert!(error.is_null(), "`initialize` failed: {error}");
        self.send(json!({"method": "notifications/initialized"}));
        self
    }

    /// The handler, to see or change its state between steps.
    pub fn handler(&mut self) -> &mut H {
        &mut self.handler
    }

    /// Calls a tool, and runs the server until it responds.
    pub fn call(&mut self, name: &str, arguments: Value) -> Outcome {
        self.request("tools/call", json!({"name": name, "arguments": arguments}))
    }

    /// Makes any request, such as `resources/read`, and runs the server until it responds.
    pub fn request(&mut self, method: &str, params: Value) -> Outcome {
        let call = self.begin(method, params);
        self.finish(call)
    }

    /// Calls a tool, and returns once the handler has answered or deferred it.
    pub fn start(&mut self, name: &str, arguments: Value) -> Call {
        self.begin("tools/call", json!({"name": name, "arguments": arguments}))
    }

    /// Runs the server until it responds to `call`. After 30 seconds it panics.
    pub fn finish(&mut self, call: Call) -> Outcome {
        let began = Instant::now();
        while self.requests[&call.0].id.is_some() {
            self.run(true, began);
        }
        self.requests
            .remove(&call.0)
            .expect("it was just found")
            .outcome
    }

    /// Cancels `call`, and lets the handler hear of it.
    pub fn cancel(&mut self, call: Call) {
        if let Some(Request { id: Some(id), .. }) = self.requests.remove(&call.0) {
            self.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
            self.run(false, Instant::now());
        }
    }

    /// Has the user say yes to the next confirmation.
    pub fn confirm(&mut self) -> &mut Self {
        self.accept(json!({"confirm": true}))
    }

    /// Has the user fill in the next form with `content`. Null accepts a URL.
    pub fn accept(&mut self, content: Value) -> &mut Self {
        self.answers.push_back(match content {
            Value::Null => json!({"action": "accept"}),
            content => json!({"action": "accept", "content": content}),
        });
        self
    }

    /// Has the user decline the next question.
    pub fn decline(&mut self) -> &mut Self {
        self.answers.push_back(json!({"action": "decline"}));
        self
    }

    /// Takes the notifications that have come so far, other than progress.
    pub fn notifications(&mut self) -> Vec<Value> {
        self.run(false, Instant::now());
        std::mem::take(&mut self.notifications)
    }

    fn begin(&mut self, method: &str, mut params: Value) -> Call {
        let token = self.last_id + 1;
        let meta = &mut params["_meta"];
        meta["progressToken"] = token.into();
        if !self.is_legacy {
            meta["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
            meta["io.modelcontextprotocol/clientCapabilities"] = capabilities();
        }
        let id = Some(self.send_request(method, &params));
        let request = Request {
            method: method.into(),
            params,
            id,
            outcome: Outcome::default(),
        };
        self.requests.insert(token, request);
        self.run(false, Instant::now());
        Call(token)
    }

    fn send_request(&mut self, method: &str, params: &Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.pipe
            .0
            .input
            .borrow_mut()
            .extend(format!("{message}\n").bytes());
    }

    /// Runs the server and reads its messages, until neither side has more to say.
    fn run(&mut self, mut needs_output: bool, began: Instant) {
        loop {
            assert!(
                began.elapsed() < drive::PATIENCE,
                "no response in {:?}",
                drive::PATIENCE
            );
            let run = Run {
                server: self.server,
                pipe: &self.pipe,
                needs_output,
                began,
            };
            let engine = self.engine.take().expect("a handler has panicked");
            self.engine = Some((self.drive)(&run, engine, &mut self.handler));
            // A stream that was given up leaves an unreadable line, and then an error.
            let output = self.pipe.0.output.take();
            for message in output
                .split(|&byte| byte == b'\n')
                .flat_map(serde_json::from_slice)
            {
                self.receive(message);
            }
            if self.pipe.0.input.borrow().is_empty() {
                return;
            }
            needs_output = false;
        }
    }

    fn receive(&mut self, message: Value) {
        let (id, params) = (&message["id"], &message["params"]);
        match message["method"].as_str() {
            None => self.receive_response(&message),
            Some("notifications/progress") => {
                if let Some(request) = params["progressToken"]
                    .as_u64()
                    .and_then(|token| self.requests.get_mut(&token))
                {
                    request.outcome.progress.push(params.clone());
                }
            }
            Some(_) if id.is_null() => self.notifications.push(message),
            // A legacy question names no request. Questions are answered at once, so it is the latest's.
            Some(_) => {
                let token = self
                    .requests
                    .keys()
                    .next_back()
                    .expect("a question outside a request");
                let answer = self.answer(*token, &message);
                self.send(json!({"id": id, "result": answer}));
            }
        }
    }

    fn receive_response(&mut self, message: &Value) {
        let is_its = |request: &Request| request.id.is_some_and(|id| message["id"] == id);
        let Some((&token, request)) = self
            .requests
            .iter_mut()
            .find(|(_, request)| is_its(request))
        else {
            panic!("a response to no open request: {message}");
        };
        let result = &message["result"];
        if result["resultType"] != "input_required" {
            request.id = None;
            (request.outcome.result, request.outcome.error) =
                (result.clone(), message["error"].clone());
            return;
        }
        let (method, mut params) = (request.method.clone(), request.params.clone());
        for (key, question) in result["inputRequests"].as_object().into_iter().flatten() {
            params["inputResponses"][key] = self.answer(token, question);
        }
        if let Some(state) = result.get("requestState") {
            params["requestState"] = state.clone();
        }
        let id = self.send_request(&method, &params);
        self.requests
            .entry(token)
            .and_modify(|request| request.id = Some(id));
    }

    fn answer(&mut self, token: u64, question: &Value) -> Value {
        let text = question["params"]["message"].as_str().unwrap_or_default();
        self.requests
            .entry(token)
            .and_modify(|request| request.outcome.questions.push(text.into()));
        let answer = self.answers.pop_front();
        answer.unwrap_or_else(|| {
            panic!("the server asks {text:?}: call `confirm`, `accept` or `decline` first")
        })
    }
}

impl<'a> Client<'a, ()> {
    /// Serves tools with a function, as [`blocking::Connection::serve`] does.
    pub fn from_fn<S: Tools>(
        server: &'a Server<'a>,
        handler: impl for<'r> FnMut(
            S::Call<'r>,
            blocking::Reply<'r, kind::Call, Pipe>,
        ) -> Result<(), Error>,
    ) -> Client<'a, impl Sized> {
        Client::new(server, handler, drive::function::<S, _>)
    }
}

fn capabilities() -> Value {
    json!({"elicitation": {"form": {}, "url": {}}})
}
