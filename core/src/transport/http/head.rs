//! What is kept of a request's head. It is read a line at a time, so that it need not fit in memory.

use super::endpoint::Endpoint;
use super::fault::Fault;
use super::text::{after, is, split};
use crate::wire::Revision;
use httparse::{EMPTY_HEADER, Status};

const JSON: &str = "application/json";
const TAKES_JSON: u8 = 1;
const TAKES_EVENTS: u8 = 2;
const TAKES_BOTH: u8 = TAKES_JSON | TAKES_EVENTS;

#[derive(Default)]
pub(super) struct Head<'b> {
    pub(super) terms: Terms,
    pub(super) length: Option<usize>,
    pub(super) is_chunked: bool,
    pub(super) expects_continue: bool,
    pub(super) principal: Option<&'b str>,
    fault: Option<Fault>,
    has_host: bool,
    is_json: bool,
    accepts: Option<u8>,
}

/// What a request's head decides about its response.
#[derive(Clone, Copy, Default)]
pub(super) struct Terms {
    /// HTTP/1.0 has no chunks. Reverse proxies still speak it.
    pub(super) is_1_0: bool,
    pub(super) closes: bool,
    /// Whether the method is `HEAD`.
    pub(super) is_bodiless: bool,
    pub(super) is_modern: bool,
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
        self.demand(method == "POST", Fault::Method);
        let (mut path, _query) = split(target.as_bytes(), b'?');
        if let Some(url) = after(path, "http://").or(after(path, "https://")) {
            let (host, _) = split(url, b'/');
            self.demand(at.admits_host(host), Fault::Host);
            path = url.get(host.len()..).unwrap_or_default();
        }
        self.demand(path == at.path.as_bytes(), Fault::Path);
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
        let (name, value) = (header.name.as_bytes(), header.value);
        if is(name, "Content-Length") {
            let length = decimal(value).ok_or(Fault::Length)?;
            if *self.length.get_or_insert(length) != length {
                return Err(Fault::Length);
            }
        } else if is(name, "Transfer-Encoding") {
            if !is(value, "chunked") || core::mem::replace(&mut self.is_chunked, true) {
                return Err(Fault::Coding);
            }
        } else if is(name, "Host") {
            self.demand(!self.has_host, Fault::HostCount);
            self.demand(at.admits_host(value), Fault::Host);
            self.has_host = true;
        } else if is(name, "Origin") {
            self.demand(at.admits_origin(value), Fault::Origin);
        } else if is(name, "Authorization") && at.tokens.is_some() {
            self.principal = at.bearer(value);
            self.demand(self.principal.is_some(), Fault::Token);
        } else if is(name, "Content-Type") {
            self.is_json = true;
            self.demand(is(bare(value), JSON), Fault::MediaType);
        } else if is(name, "Content-Encoding") {
            self.demand(is(value, "identity"), Fault::MediaType);
        } else if is(name, "Accept") {
            *self.accepts.get_or_insert(0) |= accepted(value);
        } else if is(name, "Connection") {
            self.terms.closes |= lists(value, "close");
        } else if is(name, "Expect") {
            self.expects_continue = is(value, "100-continue") && !self.terms.is_1_0;
        } else if is(name, "MCP-Protocol-Version") {
            self.terms.is_modern = value == Revision::V2026_07_28.as_str().as_bytes();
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
        self.demand(self.has_host, Fault::HostCount);
        self.demand(
            at.tokens.is_none() || self.principal.is_some(),
            Fault::Token,
        );
        self.demand(self.is_chunked || self.length.is_some(), Fault::NoLength);
        self.demand(self.is_json, Fault::MediaType);
        self.demand(
            matches!(self.accepts, None | Some(TAKES_BOTH)),
            Fault::Accept,
        );
        self.demand(self.length <= Some(longest), Fault::BodyTooLong);
        // A body may follow all the same, and must not be taken for a request.
        self.terms.closes |= self.fault == Some(Fault::NoLength);
        Ok(self.fault)
    }

    fn demand(&mut self, holds: bool, fault: Fault) {
        if !holds && self.fault.is_none_or(|known| fault < known) {
            self.fault = Some(fault);
        }
    }
}

/// One that is too large to hold reads as the largest.
fn decimal(digits: &[u8]) -> Option<usize> {
    digits.first()?;
    digits.iter().try_fold(0, |number: usize, digit| {
        digit.is_ascii_digit().then(|| match number {
            ..LARGEST_TENTH => number * 10 + usize::from(digit - b'0'),
            _ => usize::MAX,
        })
    })
}

const LARGEST_TENTH: usize = usize::MAX / 10;

/// An item without its parameters.
fn bare(item: &[u8]) -> &[u8] {
    split(item, b';').0.trim_ascii()
}

fn lists(list: &[u8], wanted: &str) -> bool {
    list.split(|byte| *byte == b',')
        .any(|item| is(bare(item), wanted))
}

fn accepted(list: &[u8]) -> u8 {
    static RANGES: [(&str, u8); 5] = [
        (JSON, TAKES_JSON),
        ("application/*", TAKES_JSON),
        ("text/event-stream", TAKES_EVENTS),
        ("text/*", TAKES_EVENTS),
        ("*/*", TAKES_BOTH),
    ];
    let listed = RANGES.iter().filter(|(range, _)| lists(list, range));
    listed.fold(0, |all, (_, types)| all | types)
}
