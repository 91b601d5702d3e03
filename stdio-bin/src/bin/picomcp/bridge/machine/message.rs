//! A valid message as compact text, and where in it the few values that the bridge needs are.

use std::fmt::{Display, Write as _};
use std::ops::Range;

use picomcp::json::{self, Object, Quoted};
use picomcp::rpc;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Request,
    Notification,
    Result,
    Error,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Version,
    Id,
    Method,
    Params,
    Result,
    Code,
    Text,
    Handshake,
    Revision,
    Meta,
    Capabilities,
    ClientInfo,
    ServerInfo,
    /// The revision and the capabilities in an `initialize`.
    LegacyRevision,
    LegacyCapabilities,
    Level,
    /// The progress token in a request.
    OfferedToken,
    /// The progress token in a notification.
    Token,
    Subscription,
    Cancelled,
    Uri,
    Tools,
    Resources,
}

const REVISION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

const PATHS: &[(&[&str], Field)] = &[
    (&["jsonrpc"], Field::Version),
    (&["id"], Field::Id),
    (&["method"], Field::Method),
    (&["params"], Field::Params),
    (&["params", "progressToken"], Field::Token),
    (&["params", "requestId"], Field::Cancelled),
    (&["params", "uri"], Field::Uri),
    (&["params", "protocolVersion"], Field::LegacyRevision),
    (&["params", "capabilities"], Field::LegacyCapabilities),
    (&["params", "level"], Field::Level),
    (&["params", "_meta"], Field::Meta),
    (&["params", "_meta", REVISION], Field::Revision),
    (&["params", "_meta", CAPABILITIES], Field::Capabilities),
    (&["params", "_meta", CLIENT_INFO], Field::ClientInfo),
    (&["params", "_meta", "progressToken"], Field::OfferedToken),
    (&["params", "_meta", SUBSCRIPTION], Field::Subscription),
    (&["result"], Field::Result),
    (&["result", "_meta", SERVER_INFO], Field::ServerInfo),
    (&["result", "_meta", SUBSCRIPTION], Field::Subscription),
    (&["result", "capabilities", "tools"], Field::Tools),
    (&["result", "capabilities", "resources"], Field::Resources),
    (&["error", "code"], Field::Code),
    (&["error", "message"], Field::Text),
    (&["error", "data", "handshake"], Field::Handshake),
];

/// Why a line is refused.
pub struct Invalid {
    pub id: Option<String>,
    pub code: i32,
    pub cause: String,
}

#[derive(Clone)]
pub struct Message {
    text: String,
    is_tool_call: bool,
    /// Values that do not contain each other are in the order of the text.
    fields: Vec<(Field, Range<usize>)>,
}

impl Message {
    /// Accepts what the engine accepts.
    pub fn parse(line: &[u8]) -> Result<Self, Invalid> {
        let mut copy = line.to_vec();
        let message = rpc::parse(&mut copy).map_err(|invalid| Invalid {
            id: invalid.id().map(|id| id.to_string()),
            code: invalid.code().0,
            cause: invalid.to_string(),
        })?;
        let object = message.value.as_object();
        Ok(Self::from(object.expect("a message is an object")))
    }

    /// Also accepts `"params":[]`, PHP's empty object, and mends it: released boards refuse it.
    pub fn from_host(line: &[u8]) -> Result<Self, Invalid> {
        let parsed = Self::parse(line);
        let unchecked = parsed.is_err().then(|| Self::unchecked(line)).flatten();
        match parsed.as_ref().ok().or(unchecked.as_ref()) {
            Some(message) if message.get(Field::Params) == Some("[]") => {
                Self::parse(message.with(&[(Field::Params, "{}")]).as_bytes())
            }
            _ => parsed,
        }
    }

    /// Also checks what the engine has no need to, since hosts are stricter than it is.
    pub fn from_board(line: &[u8]) -> Option<Self> {
        let message = Self::parse(line).ok()?;
        let has = |field| message.get(field).is_some();
        let starts = |field, first| message.get(field).is_some_and(|v| v.starts_with(first));
        let is_valid = match message.kind() {
            Kind::Request | Kind::Notification => !has(Field::Params) || starts(Field::Params, '{'),
            Kind::Result => starts(Field::Result, '{') && !has(Field::Code),
            Kind::Error => {
                let code = message.get(Field::Code);
                code.is_some_and(|code| code.parse::<i64>().is_ok()) && starts(Field::Text, '"')
            }
        };
        (is_valid && message.get(Field::Version) == Some(r#""2.0""#)).then_some(message)
    }

    /// A request of the bridge's own. It gets its id when it is sent.
    pub fn request(method: &str, params: impl Display) -> Self {
        Self::own(&format!(
            r#"{{"jsonrpc":"2.0","id":0,"method":"{method}","params":{params}}}"#
        ))
    }

    pub fn notification(name: &str) -> Self {
        Self::own(&format!(
            r#"{{"jsonrpc":"2.0","method":"notifications/{name}"}}"#
        ))
    }

    /// Cancels the request whose id is given as JSON.
    pub fn cancellation(id: impl Display) -> Self {
        Self::own(&format!(
            r#"{{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{"requestId":{id}}}}}"#
        ))
    }

    fn own(text: &str) -> Self {
        Self::unchecked(text.as_bytes()).expect("the bridge writes only JSON objects")
    }

    fn unchecked(line: &[u8]) -> Option<Self> {
        Some(Self::from(
            json::parse(&mut line.to_vec()).ok()?.as_object()?,
        ))
    }

    fn write<'a>(&mut self, object: Object<'a>, path: &mut Vec<&'a str>) {
        self.text.push('{');
        // A board can stream an argument only if it already knows the tool.
        let is_call = *path == ["params"] && self.is_tool_call;
        let goes_first = |name: &str| is_call && name == "name";
        let first = is_call.then(|| object.clone().filter(|(name, _)| goes_first(name)));
        let rest = object.filter(|(name, _)| !goes_first(name));
        for (index, (name, value)) in first.into_iter().flatten().chain(rest).enumerate() {
            let comma = if index == 0 { "" } else { "," };
            let _ = write!(self.text, "{comma}{}:", Quoted(name));
            let start = self.text.len();
            path.push(name);
            let leads_on = |known: &[&str]| known.len() > path.len() && known.starts_with(path);
            match value.as_object() {
                Some(inner) if PATHS.iter().any(|(known, _)| leads_on(known)) => {
                    self.write(inner, path);
                }
                _ => drop(write!(self.text, "{value}")),
            }
            if let Some(&(_, field)) = PATHS.iter().find(|(known, _)| known == path) {
                self.fields.push((field, start..self.text.len()));
            }
            path.pop();
        }
        self.text.push('}');
    }

    pub fn kind(&self) -> Kind {
        let has = |field| self.get(field).is_some();
        match (has(Field::Method), has(Field::Id), has(Field::Result)) {
            (true, true, _) => Kind::Request,
            (true, false, _) => Kind::Notification,
            (false, _, true) => Kind::Result,
            (false, _, false) => Kind::Error,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// A value as JSON.
    pub fn get(&self, field: Field) -> Option<&str> {
        let (_, range) = self.fields.iter().find(|(found, _)| *found == field)?;
        Some(&self.text[range.clone()])
    }

    pub fn method(&self) -> &str {
        (self.get(Field::Method)).map_or("response", |method| &method[1..method.len() - 1])
    }

    pub fn is_legacy(&self) -> bool {
        self.get(Field::Revision).is_none()
    }

    pub fn is_handshake(&self) -> bool {
        self.kind() == Kind::Request && self.method() == "initialize" && self.is_legacy()
    }

    /// Whether running it twice is the same as running it once. Reading a resource is not: on a
    /// board it may empty a buffer.
    pub fn is_repeatable(&self) -> bool {
        matches!(
            self.method(),
            "initialize"
                | "ping"
                | "server/discover"
                | "tools/list"
                | "prompts/list"
                | "resources/list"
                | "resources/templates/list"
                | "resources/subscribe"
                | "resources/unsubscribe"
                | "subscriptions/listen"
                | "logging/setLevel"
                | "tasks/get"
                | "tasks/update"
                | "tasks/cancel"
        )
    }

    /// The text with other JSON in place of those of these values that it has.
    pub fn with(&self, changes: &[(Field, &str)]) -> String {
        let mut text = String::with_capacity(self.text.len() + 32);
        let mut copied = 0;
        for (field, range) in &self.fields {
            if let Some((_, json)) = changes.iter().find(|(changed, _)| changed == field) {
                text.extend([&self.text[copied..range.start], json]);
                copied = range.end;
            }
        }
        text + &self.text[copied..]
    }

    pub fn replacing(&self, field: Field, json: &str) -> Self {
        Self::own(&self.with(&[(field, json)]))
    }
}

impl From<Object<'_>> for Message {
    fn from(object: Object<'_>) -> Self {
        let method = object.clone().find(|(name, _)| *name == "method");
        let mut message = Self {
            text: String::new(),
            is_tool_call: method.is_some_and(|(_, method)| method.as_str() == Some("tools/call")),
            fields: Vec::new(),
        };
        message.write(object, &mut Vec::new());
        message
    }
}

/// A key that is equal for two ids whenever [`rpc::same_id`] holds.
pub fn canonical_id(json: &str) -> String {
    let mut copy = json.as_bytes().to_vec();
    let integer = json::parse(&mut copy)
        .ok()
        .and_then(|id| id.as_number()?.to_i64());
    integer.map_or_else(|| json.to_owned(), |id| id.to_string())
}
