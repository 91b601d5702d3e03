//! The parts of a message by which it is routed, and the messages that the gateway writes itself.

use picomcp::ErrorCode;
use picomcp::json::{Encode, Encoder, Quoted, Value};
use picomcp::rpc::{Kind, Message};
use std::fmt::Display;

pub(super) const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

/// An id or a progress token as JSON, in one spelling for each value.
#[derive(Clone, PartialEq)]
pub(super) struct Id(String);

impl Id {
    pub(super) fn new(value: Value<'_>) -> Self {
        let integer = value.as_number().and_then(|number| number.to_i64());
        Self(integer.map_or_else(|| value.to_string(), |integer| integer.to_string()))
    }
}

/// What a client's request will be answered with.
pub(super) struct Expected {
    pub(super) id: Id,
    pub(super) progress_token: Option<Id>,
}

impl Expected {
    pub(super) fn of(message: &Message<'_>) -> Option<Self> {
        let id = message.id.filter(|_| message.kind == Kind::Request)?;
        Some(Self {
            id: Id::new(id),
            progress_token: find(message, &["params", "_meta", "progressToken"]).map(Id::new),
        })
    }
}

/// Which stream a message from the server belongs on.
pub(super) enum Route {
    /// The response to this request, and its error code.
    Response(Id, Option<ErrorCode>),
    Subscription(Id),
    Progress(Id),
    /// A change that a legacy session is to hear of.
    Change,
    /// A log message or a question, which does not say what request it belongs to. A question has
    /// an id.
    Any(Option<Id>),
}

impl Route {
    pub(super) fn of(message: &Message<'_>) -> Option<Self> {
        let id = message.id.map(Id::new);
        if let Some(id) = find(message, &["params", "_meta", SUBSCRIPTION_ID]) {
            return Some(Self::Subscription(Id::new(id)));
        }
        Some(match message.method {
            "" => Self::Response(id?, error_code(message)),
            "notifications/progress" => {
                Self::Progress(Id::new(find(message, &["params", "progressToken"])?))
            }
            "notifications/resources/updated" => Self::Change,
            method if method.ends_with("/list_changed") => Self::Change,
            // A bridge says these to later bridges.
            method if method.starts_with("notifications/picomcp/") => return None,
            _ => Self::Any(id),
        })
    }
}

pub(super) fn find<'a>(message: &Message<'a>, path: &[&str]) -> Option<Value<'a>> {
    (path.iter()).try_fold(message.value, |value, key| value.get(key))
}

fn error_code(message: &Message<'_>) -> Option<ErrorCode> {
    let code = find(message, &["error", "code"])?.as_number()?.to_i64()?;
    Some(ErrorCode(code.try_into().unwrap_or(i32::MAX)))
}

pub(super) fn error(id: Option<&Id>, code: ErrorCode, cause: impl Display) -> Vec<u8> {
    let id = id.map(|Id(id)| format!(r#""id":{id},"#));
    let (id, code, cause) = (id.unwrap_or_default(), code.0, cause.to_string());
    let cause = Quoted(&cause);
    format!(r#"{{"jsonrpc":"2.0",{id}"error":{{"code":{code},"message":{cause}}}}}"#).into_bytes()
}

/// A request of the gateway's own.
pub(super) fn request(method: &str, params: impl Display) -> (Expected, Vec<u8>) {
    const ID: &str = r#""picomcp/http""#;
    let text = format!(r#"{{"jsonrpc":"2.0","id":{ID},"method":"{method}","params":{params}}}"#);
    let expected = Expected {
        id: Id(ID.to_owned()),
        progress_token: None,
    };
    (expected, text.into_bytes())
}

pub(super) fn encode(value: &dyn Encode) -> Vec<u8> {
    let (mut encoder, mut buffer, mut bytes) = (Encoder::new(value), [0; 512], Vec::new());
    while let Ok(Some(chunk)) = encoder.next_chunk(&mut buffer) {
        bytes.extend_from_slice(chunk);
    }
    bytes
}
