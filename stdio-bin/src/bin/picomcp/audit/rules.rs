//! Where in a message each row of the lifecycle table shows.
//!
//! Every rule follows a fixed path from the top of the message, so nothing in a tool's arguments
//! or results can be taken for a feature.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use picomcp::json::{Kind, Value};
use picomcp::lifecycle::{self as table, Deprecation, Removal};

use super::Sender;
use super::message::{Body, Message};
use super::report::{Place, Sign, Usage};
use super::requests::Requests;
use crate::deprecations::Row;

const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

const DEPRECATED_METHODS: [(&str, &Deprecation); 4] = [
    ("roots/list", &table::ROOTS),
    ("sampling/createMessage", &table::SAMPLING),
    ("notifications/message", &table::LOGGING),
    ("logging/setLevel", &table::LOGGING),
];
const SERVER_METHODS: [&str; 3] = ["roots/list", "sampling/createMessage", "elicitation/create"];
const CHANGE_NOTIFICATIONS: [&str; 4] = [
    "notifications/tools/list_changed",
    "notifications/prompts/list_changed",
    "notifications/resources/list_changed",
    "notifications/resources/updated",
];
/// The tasks extension has these too, so they are a sign of the old tasks only where it has not shown.
const SHARED_TASK_METHODS: [&str; 2] = ["tasks/get", "tasks/cancel"];
const REMEMBERED_PROGRESS_TOKENS: usize = 256;

/// The rules, and the little that they remember from one message to the next.
#[derive(Default)]
pub struct Rules {
    /// Where the message in hand is, and what it has shown.
    place: Place,
    signs: Vec<Sign>,
    requests: Requests,
    has_tasks_extension: bool,
    /// Requests not yet answered, so that a request and its answer count as one use.
    unanswered: Vec<(Row, u64)>,
    /// Hashes of the server's latest progress tokens, since a token may be of any size.
    server_tokens: VecDeque<u64>,
    hasher: RandomState,
}

impl Rules {
    /// The signs that `message` settles. Those of a client's request wait for the response.
    pub fn examine(&mut self, place: Place, Message { id, body }: Message<'_>) -> Vec<Sign> {
        self.place = place;
        let id = id.map(|id| self.hash(id));
        match (body, id) {
            (Body::Call { method, params }, Some(id)) => self.request(id, method, params),
            (Body::Call { method, params }, None) => self.notification(method, params),
            (Body::Response { result, error }, _) => self.response(id, result, error),
        }
        std::mem::take(&mut self.signs)
    }

    /// The signs of the requests that still wait.
    pub fn held(&self) -> impl Iterator<Item = &Sign> {
        self.requests.signs()
    }

    /// Equal ids and tokens hash alike, however they are spelled.
    fn hash(&self, id: Value<'_>) -> u64 {
        match id.as_number().and_then(|number| number.to_i64()) {
            Some(number) => self.hasher.hash_one(number.to_string()),
            None => self.hasher.hash_one(id.to_string()),
        }
    }

    /// What holds for a method both at the top level and inside `inputRequests`.
    fn method(&mut self, method: &str, params: Value<'_>) {
        if let Some(&(name, row)) = DEPRECATED_METHODS.iter().find(|(name, _)| *name == method) {
            if SERVER_METHODS.contains(&name) {
                self.asked(row, name);
            } else {
                self.used(row, name);
            }
        }
        for row in table::REMOVED {
            if let Some(name) = among(row.methods(), method) {
                self.used(row, name);
            }
        }
        if method == "sampling/createMessage" {
            let context = text(params, &["includeContext"]).unwrap_or_default();
            if let Some(context) = among(&["thisServer", "allServers"], context) {
                self.used(&table::INCLUDE_CONTEXT, context);
            }
        }
        if method == "elicitation/create" && at(params, &["elicitationId"]).is_some() {
            self.used(&table::ELICITATION_COMPLETE, "elicitationId");
        }
    }

    fn params(&mut self, method: &str, params: Value<'_>) {
        if method == "initialize" {
            self.client_capabilities(at(params, &["capabilities"]));
        }
        if let Some(meta) = at(params, &["_meta"]) {
            self.client_capabilities(at(meta, &[CLIENT_CAPABILITIES]));
            // Some clients put this on every request, whatever the server: it only permits logs.
            if at(meta, &[LOG_LEVEL]).is_some() {
                self.declared(&table::LOGGING, "logLevel in _meta");
            }
            if at(meta, &[RELATED_TASK]).is_some() {
                self.used(&table::CORE_TASKS, "related-task in _meta");
            }
        }
        // `notifications/tasks` carries a task's questions.
        self.input_requests(params);
        members(params, "inputResponses").for_each(|response| self.input_response(response));
    }

    fn request(&mut self, id: u64, method: &str, params: Value<'_>) {
        let server_method = among(&SERVER_METHODS, method);
        let sender = self.place.sender.unwrap_or(match server_method {
            Some(_) => Sender::Server,
            None => Sender::Client,
        });
        let from_server = sender == Sender::Server;
        self.method(method, params);
        // A server that asks relies on the answer, whatever it is. A client may only be trying.
        let mut held = if from_server {
            Vec::new()
        } else {
            std::mem::take(&mut self.signs)
        };
        self.params(method, params);
        // `ping` has a row of its own, and inputRequests cannot replace it.
        if from_server && method != "ping" {
            let evidence = server_method.unwrap_or("another request");
            self.asked(&table::SERVER_REQUESTS, evidence);
        }
        if let Some(token) = at(params, &["_meta", "progressToken"]) {
            // Each side numbers its own tokens, so a token belongs to whoever gave it last.
            let token = self.hash(token);
            self.server_tokens.retain(|&known| known != token);
            if from_server {
                self.server_tokens.push_front(token);
                self.server_tokens.truncate(REMEMBERED_PROGRESS_TOKENS);
            }
        }
        if (server_method.is_some() || method == "tools/call") && at(params, &["task"]).is_some() {
            self.used(&table::CORE_TASKS, "params.task");
        }
        self.has_tasks_extension |= method == "tasks/update";
        if let Some(name) = among(&SHARED_TASK_METHODS, method)
            && at(params, &["_meta", PROTOCOL_VERSION]).is_none()
            && !self.has_tasks_extension
        {
            held.push(Sign::new(self.place, &table::CORE_TASKS, Usage::Used, name));
        }
        self.signs.extend(self.requests.open(sender, id, held));
    }

    fn notification(&mut self, method: &str, params: Value<'_>) {
        // Any server may be sent this. One that relies on it goes on to ask for the roots.
        if method == "notifications/roots/list_changed" {
            self.declared(&table::ROOTS, "notifications/roots/list_changed");
        }
        self.method(method, params);
        self.params(method, params);
        self.has_tasks_extension |= method == "notifications/tasks";
        if let Some(name) = among(&CHANGE_NOTIFICATIONS, method)
            && at(params, &["_meta", SUBSCRIPTION_ID]).is_none()
        {
            self.used(&table::UNSOLICITED_CHANGES, name);
        }
        if method == "notifications/progress" {
            let from_client = match self.place.sender {
                Some(sender) => sender == Sender::Client,
                None => at(params, &["progressToken"])
                    .is_some_and(|token| self.server_tokens.contains(&self.hash(token))),
            };
            if from_client {
                self.used(&table::CLIENT_PROGRESS, "notifications/progress");
            }
        }
    }

    fn response(&mut self, id: Option<u64>, result: Option<Value<'_>>, error: Option<Value<'_>>) {
        let asker = self.place.sender.map(|sender| match sender {
            Sender::Client => Sender::Server,
            Sender::Server => Sender::Client,
        });
        // Only the extension's results name their type.
        let is_modern = result.is_some_and(|result| at(result, &["resultType"]).is_some());
        for mut sign in id.map_or_else(Vec::new, |id| self.requests.close(asker, id)) {
            if is_modern && SHARED_TASK_METHODS.contains(&&*sign.evidence) {
                self.has_tasks_extension = true;
                continue;
            }
            if error.is_some() && result.is_none() {
                sign.usage = Usage::Declared;
                sign.evidence += " (refused)";
            }
            self.signs.push(sign);
        }
        self.result(result.unwrap_or(Value::NULL));
        self.error(error.unwrap_or(Value::NULL));
    }

    fn input_requests(&mut self, holder: Value<'_>) {
        for request in members(holder, "inputRequests") {
            if let Some(method) = text(request, &["method"]) {
                self.method(method, at(request, &["params"]).unwrap_or(Value::NULL));
            }
        }
    }

    fn result(&mut self, result: Value<'_>) {
        self.input_requests(result);
        self.has_tasks_extension |= text(result, &["resultType"]) == Some("task");
        if let Some(capabilities) = at(result, &["capabilities"]) {
            self.has_tasks_extension |=
                at(capabilities, &["extensions", TASKS_EXTENSION]).is_some();
            if at(capabilities, &["logging"]).is_some() {
                self.declared(&table::LOGGING, "server capability logging");
            }
            if at(capabilities, &["tasks"]).is_some() {
                self.declared(&table::CORE_TASKS, "server capability tasks");
            }
        }
        let mut tools = at(result, &["tools"])
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        if tools.any(|tool| {
            matches!(
                text(tool, &["execution", "taskSupport"]),
                Some("optional" | "required")
            )
        }) {
            self.declared(&table::CORE_TASKS, "a tool's execution.taskSupport");
        }
        let answers_server = self.place.sender != Some(Sender::Server)
            && (is_roots(result) || is_sample(result) || is_elicited(result));
        if answers_server {
            self.input_response(result);
            self.answered(&table::SERVER_REQUESTS, "a client's result");
        }
    }

    fn input_response(&mut self, response: Value<'_>) {
        if is_roots(response) {
            self.answered(&table::ROOTS, "a roots/list result");
        } else if is_sample(response) {
            self.answered(&table::SAMPLING, "a sampling/createMessage result");
        }
    }

    fn error(&mut self, error: Value<'_>) {
        let number = |code: Value<'_>| match code.as_str() {
            Some(text) => text.parse().ok(),
            None => code.as_number()?.to_i64(),
        };
        match at(error, &["code"]).and_then(number) {
            Some(-32002) => self.used(&table::RESOURCE_NOT_FOUND_ERROR, "error.code"),
            Some(-32042) => self.used(&table::URL_ELICITATION_ERROR, "error.code"),
            // The server would have asked, had the client been able to answer.
            Some(-32021) => {
                for row in [&table::ROOTS, &table::SAMPLING] {
                    if at(error, &["data", "requiredCapabilities", row.feature()]).is_some() {
                        self.used(row, "requiredCapabilities");
                    }
                }
            }
            _ => {}
        }
    }

    fn client_capabilities(&mut self, capabilities: Option<Value<'_>>) {
        let has = |path: &[&str]| capabilities.and_then(|all| at(all, path)).is_some();
        self.has_tasks_extension |= has(&["extensions", TASKS_EXTENSION]);
        if has(&["roots"]) {
            self.declared(&table::ROOTS, "client capability roots");
        }
        if has(&["roots", "listChanged"]) {
            self.declared(
                &table::ROOTS_LIST_CHANGED,
                "client capability roots.listChanged",
            );
        }
        if has(&["sampling"]) {
            self.declared(&table::SAMPLING, "client capability sampling");
        }
        if has(&["sampling", "context"]) {
            self.declared(
                &table::INCLUDE_CONTEXT,
                "client capability sampling.context",
            );
        }
        if has(&["tasks"]) {
            self.declared(&table::CORE_TASKS, "client capability tasks");
        }
    }

    fn asked(&mut self, row: impl Into<Row>, evidence: &'static str) {
        let row = row.into();
        match self.unanswered.iter_mut().find(|(known, _)| *known == row) {
            Some((_, count)) => *count += 1,
            None => self.unanswered.push((row, 1)),
        }
        self.used(row, evidence);
    }

    /// An answer is a use only if its request was not seen, as in a capture of the client alone.
    fn answered(&mut self, row: impl Into<Row>, evidence: &'static str) {
        let row = row.into();
        match self.unanswered.iter_mut().find(|(known, _)| *known == row) {
            Some((_, count @ 1..)) => *count -= 1,
            _ => self.used(row, evidence),
        }
    }

    fn used(&mut self, row: impl Into<Row>, evidence: &'static str) {
        self.signs
            .push(Sign::new(self.place, row, Usage::Used, evidence));
    }

    fn declared(&mut self, row: impl Into<Row>, evidence: &'static str) {
        self.signs
            .push(Sign::new(self.place, row, Usage::Declared, evidence));
    }
}

impl From<&'static Deprecation> for Row {
    fn from(row: &'static Deprecation) -> Self {
        Self::Deprecated(row)
    }
}

impl From<&'static Removal> for Row {
    fn from(row: &'static Removal) -> Self {
        Self::Removed(row)
    }
}

// A result does not name its method, but each of the three that clients send has its own shape.
fn is_roots(result: Value<'_>) -> bool {
    at(result, &["roots"]).is_some_and(|roots| roots.kind() == Kind::Array)
        && at(result, &["content"]).is_none()
}

fn is_sample(result: Value<'_>) -> bool {
    text(result, &["model"]).is_some() && text(result, &["role"]).is_some()
}

fn is_elicited(result: Value<'_>) -> bool {
    matches!(
        text(result, &["action"]),
        Some("accept" | "decline" | "cancel")
    )
}

/// The value at `path`. Some serialisers write what is absent as `null` or `false`.
fn at<'a>(value: Value<'a>, path: &[&str]) -> Option<Value<'a>> {
    path.iter()
        .try_fold(value, |value, key| value.get(key))
        .filter(|value| !value.is_null() && value.as_bool() != Some(false))
}

fn text<'a>(value: Value<'a>, path: &[&str]) -> Option<&'a str> {
    at(value, path)?.as_str()
}

fn members<'a>(value: Value<'a>, key: &str) -> impl Iterator<Item = Value<'a>> {
    let object = value.get(key).and_then(Value::as_object);
    object.into_iter().flatten().map(|(_, member)| member)
}

fn among(names: &[&'static str], wanted: &str) -> Option<&'static str> {
    names.iter().copied().find(|name| *name == wanted)
}
