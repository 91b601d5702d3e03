//! Checks the headers that repeat parts of a request's body (SEP-2243).

use super::definition::Server;
use super::refusals::{MODERN, UNSUPPORTED_VERSION, VERSION_KEY};
use crate::catalog::Catalog;
use crate::json::search::split;
use crate::json::{Encode, Kind, Number, Value, Writer, search};
use crate::rpc::frame::{self, Purpose};
use crate::rpc::refusal::{ErrorTemplate, Refusal, WRONG_TYPE};
use crate::server::request::Request;
use crate::transport::http::fault::MALFORMED;
use crate::transport::http::text::{after, each_header, is};
use crate::wire::envelope::Member;
use crate::wire::{ErrorCode, Revision};
use base64ct::{Base64, Encoding};
use core::fmt;

const VERSION: &str = "Protocol-Version";

const fn mismatch(text: &'static str) -> ErrorTemplate {
    ErrorTemplate::new(ErrorCode::HEADER_MISMATCH, text)
}

/// A family of headers: how their names begin, and what is said of one that is wrong.
struct Family {
    prefix: &'static str,
    missing: ErrorTemplate,
    malformed: &'static ErrorTemplate,
    different: ErrorTemplate,
}

static STANDARD: Family = Family {
    prefix: "Mcp-",
    missing: mismatch("a header is missing: Mcp-"),
    malformed: &MALFORMED,
    different: mismatch("a header does not match the body: Mcp-"),
};
static PARAMS: Family = Family {
    prefix: "Mcp-Param-",
    missing: mismatch("a header is missing: Mcp-Param-"),
    malformed: &mismatch("a header is repeated or not ASCII: Mcp-Param-"),
    different: mismatch("a header does not match the body: Mcp-Param-"),
};

/// Calls its argument with the name and the value of each header.
type Headers<'f, 'a> = dyn Fn(&mut dyn FnMut(&[u8], &'a [u8])) + 'f;

/// The parts of a body that headers repeat. An absent one is `null`.
struct Mirrored<'a> {
    version: Option<Value<'a>>,
    method: Value<'a>,
    name: Value<'a>,
    uri: Value<'a>,
    arguments: Value<'a>,
    #[cfg(feature = "tasks")]
    params: Value<'a>,
}

/// Checks `request` against the header `lines` that the transport kept, and returns its revision
/// if that is a legacy one.
pub(crate) fn check_lines<'a>(
    lines: &'a [u8],
    request: &Request<'a>,
) -> Result<Option<Revision>, Refusal<'a>> {
    let has_version = request.info.envelope.has(Member::Version);
    let body = Mirrored {
        version: has_version.then(|| request.member(Member::Version)),
        method: request.member(Member::Method),
        name: request.member(Member::Name),
        uri: request.member(Member::Uri),
        arguments: request.member(Member::Arguments),
        #[cfg(feature = "tasks")]
        params: request.params(),
    };
    check(&|visit| each_header(lines, visit), &body, request.catalog)
}

/// Checks the header `lines` of a notification or a response, which need only name a revision that
/// is served, or none.
pub(crate) fn check_version_line(lines: &[u8]) -> Result<(), Refusal<'_>> {
    check_version(&|visit| each_header(lines, visit))
}

fn check_version<'a>(headers: &Headers<'_, 'a>) -> Result<(), Refusal<'a>> {
    match named_version(headers)? {
        None | Some(MODERN) => Ok(()),
        Some(named) => legacy_revision(named).map(drop),
    }
}

fn named_version<'a>(headers: &Headers<'_, 'a>) -> Result<Option<&'a str>, Refusal<'a>> {
    let named = STANDARD.find(headers, VERSION);
    named.map_err(|template| template.about(VERSION))
}

fn legacy_revision(named: &str) -> Result<Revision, Refusal<'_>> {
    let revision = Revision::from_name(named).filter(|_| cfg!(feature = "legacy"));
    revision.ok_or(UNSUPPORTED_VERSION.about(named))
}

fn check<'a>(
    headers: &Headers<'_, 'a>,
    body: &Mirrored<'a>,
    catalog: &Catalog<'a>,
) -> Result<Option<Revision>, Refusal<'a>> {
    let method = body.method.as_str().unwrap_or_default();
    let legacy = match (named_version(headers)?, body.version) {
        (Some(named), Some(version)) if version.as_str() != Some(named) => {
            return Err(STANDARD.different.about(VERSION));
        }
        (Some(MODERN), Some(_)) => None,
        (Some(MODERN), None) => return Err(WRONG_TYPE.about(VERSION_KEY)),
        (Some(named), _) => Some(legacy_revision(named)?),
        // The header came with the revision after this one.
        (None, None) if cfg!(feature = "legacy") => Some(Revision::V2025_03_26),
        // The engine's refusal names the revision that is spoken.
        (None, None) if method == "initialize" => return Ok(None),
        (None, _) => return Err(STANDARD.missing.about(VERSION)),
    };
    // A legacy client need send none of these, but a proxy may have trusted those that it does.
    let compare = |family: &'static Family, name: &str, value: Value<'_>, may_encode| {
        let is_plain = !matches!(value.kind(), Kind::Null | Kind::Array | Kind::Object);
        match family.find(headers, name)? {
            None if is_plain && legacy.is_none() => Err(&family.missing),
            Some(header) if !is_plain || !says(header, value, may_encode) => Err(&family.different),
            _ => Ok(()),
        }
    };
    compare(&STANDARD, "Method", body.method, false)
        .map_err(|template| template.about("Method"))?;
    let subject = match method {
        "tools/call" | "prompts/get" => body.name,
        "resources/read" => body.uri,
        #[cfg(feature = "tasks")]
        "tasks/get" | "tasks/update" | "tasks/cancel" => body.params.member("taskId"),
        _ => return Ok(legacy),
    };
    compare(&STANDARD, "Name", subject, true).map_err(|template| template.about("Name"))?;
    let mut outcome = Ok(legacy);
    let mut tools = catalog.tools.iter();
    if method == "tools/call"
        && let Some(tool) = tools.find(|tool| subject.as_str() == Some(tool.name()))
    {
        tool.input
            .visit_headers(body.arguments, &mut |name, spelling, argument| {
                if let (Ok(_), Err(template)) = (outcome, compare(&PARAMS, name, argument, true)) {
                    outcome = Err(template.about(spelling));
                }
            });
    }
    outcome
}

impl Family {
    fn find<'a>(
        &self,
        headers: &Headers<'_, 'a>,
        wanted: &str,
    ) -> Result<Option<&'a str>, &'static ErrorTemplate> {
        let mut found = Ok(None);
        headers(&mut |name, value| {
            if after(name, self.prefix).is_some_and(|name| is(name, wanted)) {
                let value = value.trim_ascii();
                let is_ascii = value.iter().all(|byte| matches!(byte, b'\t' | b' '..=b'~'));
                found = match (found, search::text(value)) {
                    (Ok(None), Some(value)) if is_ascii => Ok(Some(value)),
                    _ => Err(self.malformed),
                };
            }
        });
        found
    }
}

/// Whether `header` stands for a string, a number or a boolean.
fn says(header: &str, value: Value<'_>, may_encode: bool) -> bool {
    let text = value.as_str().unwrap_or(value.source());
    let encoded = header
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="));
    match encoded {
        Some(encoded) if may_encode => is_base64_of(encoded.as_bytes(), text.as_bytes()),
        _ if header == text => true,
        _ => {
            let number = value.as_number().and_then(Number::to_i64);
            number.is_some() && number == integer(header)
        }
    }
}

/// Valid Base64 has one spelling, so comparing in that form needs no room to decode in.
fn is_base64_of(mut encoded: &[u8], mut plain: &[u8]) -> bool {
    while let Some((group, rest)) = encoded.split_first_chunk::<4>() {
        let (mut bytes, mut expected) = ([0; 3], [0; 4]);
        let count = search::copy(&mut bytes, plain);
        // Whole groups spare small processors a division.
        _ = Base64::encode(&bytes, &mut expected);
        expected
            .iter_mut()
            .skip(count + 1)
            .for_each(|slot| *slot = b'=');
        if count == 0 || *group != expected {
            return false;
        }
        (encoded, plain) = (rest, plain.get(count..).unwrap_or_default());
    }
    encoded.is_empty() && plain.is_empty()
}

/// The value of a whole number in decimal, such as `-7` or `42.0`.
fn integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = split(unsigned.as_bytes(), b'.');
    let is_decimal = !whole.is_empty() && whole.iter().chain(fraction).all(u8::is_ascii_digit);
    Value::scanned(text)
        .as_number()
        .filter(|_| is_decimal)?
        .to_i64()
}

/// Checks `MCP-Protocol-Version`, `Mcp-Method`, `Mcp-Name` and `Mcp-Param-*` against the `request`
/// in a body, for an HTTP server of your own. [`Engine::http`](crate::Engine::http) does so itself.
///
/// `headers` are names and values, as received. A notification or a response passes unless they
/// name a revision that is not served. `Host`, `Origin` and credentials are left to that server.
///
/// ```
/// use picomcp::{Server, http, json};
///
/// static SERVER: Server = Server::new("door", "1.0.0");
///
/// let mut body = *br#"{"jsonrpc": "2.0", "id": 7, "method": "tools/list",
///     "params": {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}}"#;
/// let request = json::parse(&mut body)?;
/// let headers = [("mcp-protocol-version", "2026-07-28"), ("mcp-method", "prompts/list")];
/// let headers = headers.map(|(name, value)| (name.as_bytes(), value.as_bytes()));
///
/// let mismatch = http::check_headers(headers, request, &SERVER).unwrap_err();
/// assert_eq!(mismatch.to_string(), "a header does not match the body: Mcp-Method");
/// # Ok::<(), json::Error>(())
/// ```
pub fn check_headers<'a>(
    headers: impl IntoIterator<Item = (&'a [u8], &'a [u8])> + Clone,
    request: Value<'a>,
    server: &Server<'a>,
) -> Result<(), Mismatch<'a>> {
    let headers = |visit: &mut dyn FnMut(&[u8], &'a [u8])| {
        for (name, value) in headers.clone() {
            visit(name, value);
        }
    };
    let (Some(id), Some(method)) = (request.get("id"), request.get("method")) else {
        let id = Value::NULL;
        return check_version(&headers).map_err(|error| Mismatch { id, error });
    };
    let param = |name| request.get("params")?.get(name);
    let body = Mirrored {
        version: param("_meta").and_then(|meta| meta.get(VERSION_KEY)),
        method,
        name: param("name").unwrap_or(Value::NULL),
        uri: param("uri").unwrap_or(Value::NULL),
        arguments: param("arguments").unwrap_or(Value::NULL),
        #[cfg(feature = "tasks")]
        params: request.member("params"),
    };
    match check(&headers, &body, &server.catalog) {
        Ok(_) => Ok(()),
        Err(error) => Err(Mismatch { id, error }),
    }
}

/// Why [`check_headers`] refused a request. Answer with status 400 and this as the body, which it
/// [encodes](crate::json::Encoder) as a JSON-RPC error. It displays as that error's message.
#[derive(Clone, Copy)]
pub struct Mismatch<'a> {
    id: Value<'a>,
    error: Refusal<'a>,
}

impl Mismatch<'_> {
    /// -32020, or else -32022 for a revision that is not served, or -32602 for one that only the
    /// header names.
    pub fn code(&self) -> ErrorCode {
        match self.error.purpose() {
            Purpose::Error(code) => code,
            _ => ErrorCode::HEADER_MISMATCH,
        }
    }
}

impl Encode for Mismatch<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        let purpose = self.error.purpose();
        frame::open(self.id, purpose, w);
        self.error.write(w);
        frame::close(purpose, w);
    }
}

impl fmt::Display for Mismatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl fmt::Debug for Mismatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mismatch({self})")
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Mismatch<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{=str}{=str}", self.error.text(), self.error.subject());
    }
}

impl core::error::Error for Mismatch<'_> {}
