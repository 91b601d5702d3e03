//! The heads of HTTP requests and responses.

use base64ct::{Base64, Encoding as _};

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
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    if name.is_empty() || !name.bytes().all(is_token) {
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
