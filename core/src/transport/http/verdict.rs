//! For picomcp-stdio, and no part of the API: the rules for a head, where another library reads the
//! connection.

use super::endpoint::Endpoint;
use super::fault::Fault;
use super::head::Head;
use super::response;
use super::terms::Terms;
use crate::json::{Encode, Value, Writer};
use crate::rpc::frame::{self, Purpose};
use crate::rpc::refusal::Refusal;
use crate::wire::ErrorCode;

/// What a head decides. It encodes as the `status`, and then the header lines that the response needs.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Verdict<'b> {
    /// The status line, if the head alone is answered.
    pub status: Option<&'static str>,
    pub principal: &'b str,
    pub is_modern: bool,
    pub takes_json: bool,
    pub takes_events: bool,
    error: Option<ErrorFrame<'b>>,
    terms: Terms<'b>,
}

impl<'b> Verdict<'b> {
    /// Judges a request line and header `lines`, each with a blank line after it.
    pub fn on(
        request_line: &[u8],
        lines: impl IntoIterator<Item = impl AsRef<[u8]>>,
        at: &Endpoint<'b>,
    ) -> Self {
        let mut head = Head::default();
        let read = || {
            head.request_line(request_line, at)?;
            for line in lines {
                head.header(line.as_ref(), at)?;
            }
            head.verdict(at, usize::MAX)
        };
        let fault = read().unwrap_or_else(Some);
        let (status, refusal) = fault.map(|fault| fault.refusal(0, at.path)).unzip();
        Self {
            status,
            principal: head.principal.unwrap_or_default(),
            is_modern: head.terms.is_modern,
            takes_json: head.terms.takes_json,
            takes_events: head.terms.takes_events,
            error: refusal
                .filter(|_| fault != Some(Fault::Preflight))
                .map(ErrorFrame),
            terms: head.terms,
        }
    }

    /// The body that goes with the `status`.
    pub fn error(&self) -> Option<&dyn Encode> {
        Some(self.error.as_ref()?)
    }

    /// The status line for a result, or for an `error` of the server's.
    pub fn status_of(&self, error: Option<ErrorCode>) -> &'static str {
        response::status(
            error.map_or(Purpose::Result, Purpose::Error),
            self.is_modern,
        )
    }
}

impl Encode for Verdict<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        w.raw(self.status.unwrap_or_default());
        self.terms.write_headers(w);
    }
}

#[derive(Clone, Copy)]
struct ErrorFrame<'b>(Refusal<'b>);

impl Encode for ErrorFrame<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        frame::open(Value::NULL, self.0.purpose(), w);
        self.0.write(w);
        frame::close(self.0.purpose(), w);
    }
}

impl<'a> Endpoint<'a> {
    #[doc(hidden)]
    pub fn __path(&self) -> &'a str {
        self.path
    }

    #[doc(hidden)]
    pub fn __has_tokens(&self) -> bool {
        self.tokens.is_some()
    }
}
