//! The heads of HTTP requests and responses.

use base64ct::{Base64, Encoding as _};
use serde_json::Value;

pub type Header = (String, String);

pub struct Request {
    pub(super) method: &'static str,
    pub headers: Vec<Header>,
    pub(super) body: Option<String>,
    pub(super) purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Its response may open a session.
    Initialize,
    /// A notification or a response, which later requests must not overtake.
    OneWay,
    Other,
}

impl Request {
    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.headers.push((name.into(), value.into()));
    }

    /// Adds the `Mcp-Param-*` headers that a tool's input schema asks for.
    pub fn mirror(&mut self, schema: &Value, arguments: &Value) {
        for (name, _, value) in mirrors(schema, arguments) {
            let text = match value {
                Value::String(text) => header_value(text),
                Value::Bool(_) | Value::Number(_) => value.to_string(),
                _ => continue,
            };
            self.set(
                &format!("Mcp-Param-{}", name.as_str().unwrap_or_default()),
                &text,
            );
        }
    }

    pub fn remove(&mut self, name: &str) {
        (self.headers).retain(|(known, _)| !known.eq_ignore_ascii_case(name));
    }
}

pub struct Head {
    pub status: u16,
    pub reason: String,
    pub headers: Vec<Header>,
}

impl Head {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let (_, value) = headers.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(value.trim())
    }
}

/// Reads `Name: value`, as curl takes it.
pub fn header(text: &str) -> Result<Header, String> {
    let (name, value) = text.split_once(':').ok_or("expected `Name: value`")?;
    let header = (name.trim().into(), value.trim().into());
    check(&header).map(|()| header)
}

/// The HTTP client writes headers as they are, so a line break in one would start another.
pub(super) fn check((name, value): &Header) -> Result<(), String> {
    if !is_token(name) {
        Err(format!("{name:?} cannot be the name of a header"))
    } else if value.contains(char::is_control) {
        Err(format!("the header {name} has a control character"))
    } else {
        Ok(())
    }
}

/// `text` as `Mcp-Name` and `Mcp-Param-*` carry it: in base64 unless it is plain ASCII.
pub fn header_value(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    match is_plain {
        true => text.into(),
        false => format!("=?base64?{}?=", Base64::encode_string(text.as_bytes())),
    }
}

fn is_token(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !name.is_empty() && name.bytes().all(is_allowed)
}

const MIRROR: &str = "x-mcp-header";

/// The annotation, the schema and the value of each property that has an `x-mcp-header`.
fn mirrors<'a>(schema: &'a Value, value: &'a Value) -> Vec<(&'a Value, &'a Value, &'a Value)> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(header) = property.get(MIRROR) {
            found.push((header, property, &value[name]));
        }
        found.append(&mut mirrors(property, &value[name]));
    }
    found
}

/// Says why a client must reject a tool with this input schema over HTTP, if it must.
pub fn check_mirrors(schema: &Value) -> Result<(), String> {
    fn count(value: &Value) -> usize {
        match value {
            Value::Array(items) => items.iter().map(count).sum(),
            Value::Object(members) => {
                usize::from(value[MIRROR].is_string()) + members.values().map(count).sum::<usize>()
            }
            _ => 0,
        }
    }

    let mut names = Vec::new();
    for (header, property, _) in mirrors(schema, &Value::Null) {
        let name = header.as_str().unwrap_or_default().to_ascii_lowercase();
        let kinds = &property["type"];
        let kinds = kinds
            .as_array()
            .map_or(std::slice::from_ref(kinds), Vec::as_slice);
        let is_primitive = |kind: &Value| {
            matches!(
                kind.as_str(),
                Some("string" | "integer" | "boolean" | "null")
            )
        };
        if !is_token(&name) || names.contains(&name) {
            return Err(format!(
                "the {MIRROR} {header} is repeated, or no header's name"
            ));
        } else if !kinds.iter().all(is_primitive) {
            return Err(format!(
                "the {MIRROR} {header} is not on a string, an integer or a boolean"
            ));
        }
        names.push(name);
    }
    match count(schema) == names.len() {
        true => Ok(()),
        false => Err(format!("an {MIRROR} is not on a property")),
    }
}
