//! What is kept of a request's head. It is read a line at a time, so that it need not fit in memory.

use super::endpoint::Endpoint;
use super::fault::Fault;
use super::terms::Terms;
use super::text::{after, decimal, is};
use crate::json::search::split;
use crate::wire::Revision;
use httparse::{EMPTY_HEADER, Status};

const JSON: &str = "application/json";

#[derive(Default)]
pub(super) struct Head<'b> {
    pub(super) terms: Terms<'b>,
    pub(super) method: Method,
    pub(super) length: Option<usize>,
    pub(super) is_chunked: bool,
    pub(super) expects_continue: bool,
    pub(super) principal: Option<&'b str>,
    fault: Option<Fault>,
    has_host: bool,
    is_json: bool,
    accept: Accept,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Method {
    Post,
    Get,
    Delete,
    Options,
    #[default]
    Other,
}

/// The headers that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    ContentLength,
    TransferEncoding,
    Host,
    Origin,
    Authorization,
    ContentType,
    ContentEncoding,
    Accept,
    Connection,
    Expect,
    ProtocolVersion,
}

impl Field {
    fn named(name: &[u8], at: &Endpoint<'_>) -> Option<Self> {
        static FIELDS: [(&str, Field); 11] = [
            ("Content-Length", Field::ContentLength),
            ("Transfer-Encoding", Field::TransferEncoding),
            ("Host", Field::Host),
            ("Origin", Field::Origin),
            ("Authorization", Field::Authorization),
            ("Content-Type", Field::ContentType),
            ("Content-Encoding", Field::ContentEncoding),
            ("Accept", Field::Accept),
            ("Connection", Field::Connection),
            ("Expect", Field::Expect),
            ("MCP-Protocol-Version", Field::ProtocolVersion),
        ];
        let &(_, field) = FIELDS.iter().find(|(known, _)| is(name, known))?;
        (field != Self::Authorization || at.tokens.is_some()).then_some(field)
    }
}

/// Whether the header line that begins with `start` is well-formed so far, and is never read.
pub(super) fn is_ignored(start: &[u8], at: &Endpoint<'_>) -> bool {
    let (name, _) = split(start, b':');
    name.len() < start.len()
        && after(name, "Mcp-").is_none()
        && Field::named(name, at).is_none()
        && httparse::parse_headers(start, &mut [EMPTY_HEADER]).is_ok()
}

impl<'b> Head<'b> {
    /// Reads the first line, which is given with a blank one after it.
    pub(super) fn request_line(&mut self, line: &[u8], at: &Endpoint<'b>) -> Result<(), Fault> {
        let mut request = httparse::Request::new(&mut []);
        let (Ok(Status::Complete(_)), Some(method), Some(target)) =
            (request.parse(line), request.method, request.path)
        else {
            return Err(Fault::RequestLine);
        };
        self.terms.is_1_0 = request.version == Some(0);
        self.terms.closes = self.terms.is_1_0;
        self.terms.is_bodiless = method == "HEAD";
        self.method = match method {
            "POST" => Method::Post,
            "GET" => Method::Get,
            "DELETE" => Method::Delete,
            "OPTIONS" => Method::Options,
            _ => Method::Other,
        };
        self.demand(self.method == Method::Post, Fault::Method);
        let (mut path, _query) = split(target.as_bytes(), b'?');
        if let Some(url) = after(path, "http://").or(after(path, "https://")) {
            let (host, _) = split(url, b'/');
            self.demand(at.admits_host(host), Fault::Host);
            path = url.get(host.len()..).unwrap_or_default();
        }
        self.demand(at.is_at(path), Fault::Path);
        Ok(())
    }

    /// Reads a header, which is given with a blank line after it, and says whether it is MCP's.
    pub(super) fn header(&mut self, line: &[u8], at: &Endpoint<'b>) -> Result<bool, Fault> {
        let is_mcp = after(line, "Mcp-").is_some();
        let mut slot = [EMPTY_HEADER];
        let Ok(Status::Complete((_, [header]))) = httparse::parse_headers(line, &mut slot) else {
            return Err(if is_mcp {
                Fault::McpHeader
            } else {
                Fault::Header
            });
        };
        let value = header.value;
        match Field::named(header.name.as_bytes(), at) {
            Some(Field::ContentLength) => {
                let length = decimal(value).ok_or(Fault::Length)?;
                if *self.length.get_or_insert(length) != length {
                    return Err(Fault::Length);
                }
            }
            Some(Field::TransferEncoding) => {
                let is_repeated = core::mem::replace(&mut self.is_chunked, true);
                if is_repeated || !is(value, "chunked") {
                    return Err(Fault::Coding);
                }
            }
            Some(Field::Host) => {
                self.demand(!self.has_host, Fault::HostCount);
                self.demand(at.admits_host(value), Fault::Host);
                self.has_host = true;
            }
            Some(Field::Origin) => {
                let origin = at.admitted_origin(value);
                self.demand(origin.is_some(), Fault::Origin);
                self.terms.origin = origin;
            }
            Some(Field::Authorization) => {
                let token = after(value, "Bearer ").map(<[u8]>::trim_ascii_start);
                self.principal = token.and_then(|token| at.bearer(token));
                // RFC 6750 gives an error code only to a client that tried this scheme.
                let fault = token.map_or(Fault::NoToken, |_| Fault::WrongToken);
                self.demand(self.principal.is_some(), fault);
            }
            Some(Field::ContentType) => {
                self.is_json = true;
                self.demand(is(bare(value), JSON), Fault::MediaType);
            }
            Some(Field::ContentEncoding) => self.demand(is(value, "identity"), Fault::MediaType),
            Some(Field::Accept) => self.accept.read(value),
            Some(Field::Connection) => {
                self.terms.closes |= items(value).any(|item| is(bare(item), "close"));
            }
            Some(Field::Expect) => {
                self.expects_continue = is(value, "100-continue") && !self.terms.is_1_0;
            }
            Some(Field::ProtocolVersion) => {
                self.terms.is_modern = value == Revision::V2026_07_28.as_str().as_bytes();
            }
            None => {}
        }
        Ok(is_mcp)
    }

    /// Judges the whole head, given the `longest` body to read. After a fault in the `Ok`, the
    /// connection can go on.
    pub(super) fn verdict(
        &mut self,
        at: &Endpoint<'b>,
        longest: usize,
    ) -> Result<Option<Fault>, Fault> {
        if self.is_chunked && (self.length.is_some() || self.terms.is_1_0) {
            return Err(Fault::Length);
        }
        self.demand(self.has_host || self.terms.is_1_0, Fault::HostCount);
        let is_preflight = self.method == Method::Options && self.terms.origin.is_some();
        self.demand(!is_preflight, Fault::Preflight);
        self.demand(
            at.tokens.is_none() || self.principal.is_some(),
            Fault::NoToken,
        );
        self.demand(self.is_chunked || self.length.is_some(), Fault::NoLength);
        self.demand(self.is_json, Fault::MediaType);
        self.terms.takes_json = self.accept.takes(TAKES_JSON);
        self.terms.takes_events = self.accept.takes(TAKES_EVENTS);
        self.demand(self.accept.takes(TAKES_BOTH), Fault::Accept);
        self.demand(self.length <= Some(longest), Fault::BodyTooLong);
        // A body may follow all the same, and must not be taken for a request.
        self.terms.closes |= self.fault == Some(Fault::NoLength);
        if let Some(Fault::WrongToken | Fault::NoToken) = self.fault {
            self.terms.resource_metadata = at.resource_metadata;
        }
        Ok(self.fault)
    }

    fn demand(&mut self, holds: bool, fault: Fault) {
        if !holds && self.fault.is_none_or(|known| fault < known) {
            self.fault = Some(fault);
        }
    }
}

/// An item without its parameters.
fn bare(item: &[u8]) -> &[u8] {
    split(item, b';').0.trim_ascii()
}

fn items(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|byte| *byte == b',')
}

const TAKES_JSON: u8 = 1;
const TAKES_EVENTS: u8 = 2;
const TAKES_BOTH: u8 = TAKES_JSON | TAKES_EVENTS;

/// What the `Accept` headers say of the two types of response.
#[derive(Default)]
struct Accept {
    is_present: bool,
    listed: u8,
    /// Those that are named with the weight 0, which overrides a wildcard.
    excluded: u8,
}

impl Accept {
    fn read(&mut self, list: &[u8]) {
        static RANGES: [(&str, u8); 5] = [
            (JSON, TAKES_JSON),
            ("application/*", TAKES_JSON),
            ("text/event-stream", TAKES_EVENTS),
            ("text/*", TAKES_EVENTS),
            ("*/*", TAKES_BOTH),
        ];
        for item in items(list) {
            self.is_present |= !bare(item).is_empty();
            let Some(&(range, types)) = RANGES.iter().find(|(range, _)| is(bare(item), range))
            else {
                continue;
            };
            if !has_no_weight(item) {
                self.listed |= types;
            } else if range.as_bytes().last() != Some(&b'*') {
                self.excluded |= types;
            }
        }
    }

    /// Whether any of those `types` will do.
    fn takes(&self, types: u8) -> bool {
        !self.is_present || self.listed & !self.excluded & types != 0
    }
}

fn has_no_weight(mut item: &[u8]) -> bool {
    while !item.is_empty() {
        (_, item) = split(item, b';');
        if let Some(rest) = after(bare(item), "q=0") {
            return rest.iter().all(|byte| matches!(byte, b'.' | b'0'));
        }
    }
    false
}
