//! The JSON-RPC wrapping of what the server sends.

use crate::json::{Encode, Writer};
use crate::server::request::Request;
use crate::texts::inside;
use crate::wire::ErrorCode;

/// What is being sent, which decides what [`Members::write`] must write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The members of a result.
    Result,
    /// The rest of a modern result, from the end of the last member of its `_meta`.
    RestOfResult,
    /// The rest of an error, from inside its message.
    Error(ErrorCode),
    /// The members of a notification or a request.
    Notice,
    /// No frame: what came in needs no reply.
    Accepted,
    /// No frame: only what is already waiting is sent.
    Flush,
}

impl Purpose {
    pub(crate) fn is_frame(self) -> bool {
        !matches!(self, Self::Accepted | Self::Flush)
    }
}

pub trait Members {
    fn purpose(&self) -> Purpose
    where
        Self: Sized;
    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>);
}

impl<A: Members, B: Members> Members for Result<A, B> {
    fn purpose(&self) -> Purpose {
        self.as_ref().map_or_else(B::purpose, A::purpose)
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        match self {
            Ok(members) => members.write(request, w),
            Err(members) => members.write(request, w),
        }
    }
}

/// Members that a closure writes.
pub(crate) struct Written<F>(Purpose, F);

pub(crate) fn members<F: Fn(&Request<'_>, &mut Writer<'_>)>(
    purpose: Purpose,
    write: F,
) -> Written<F> {
    Written(purpose, write)
}

impl<F: Fn(&Request<'_>, &mut Writer<'_>)> Members for Written<F> {
    fn purpose(&self) -> Purpose {
        self.0
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        (self.1)(request, w);
    }
}

/// A whole frame but for its closing brace.
pub(crate) struct Frame<'a> {
    pub(crate) request: &'a Request<'a>,
    pub(crate) purpose: Purpose,
    pub(crate) members: &'a dyn Members,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub(crate) fn new(request: &'a Request<'a>, members: &'a impl Members) -> Self {
        Self {
            request,
            purpose: members.purpose(),
            members,
        }
    }
}

impl Encode for Frame<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        let purpose = self.purpose;
        open(self.request, purpose, w);
        self.members.write(self.request, w);
        if purpose != Purpose::Notice {
            w.byte(b'}');
        }
    }
}

const OPENING: &str = r#"{"jsonrpc":"2.0","id":"#;

/// Writes a frame up to where its members begin.
pub(crate) fn open(request: &Request<'_>, purpose: Purpose, w: &mut Writer<'_>) {
    let id = request.id();
    if purpose == Purpose::Notice || id.is_null() {
        w.raw(const { inside(OPENING, r#"{"jsonrpc":"2.0""#) });
    } else {
        w.raw(OPENING);
        w.scalar(id);
    }
    match purpose {
        Purpose::Notice => w.byte(b','),
        Purpose::Error(code) => {
            w.raw(r#","error":{"code":"#);
            w.integer(code.0.into());
            w.raw(r#","message":""#);
        }
        _ if request.is_legacy() => w.raw(r#","result":{"#),
        _ => {
            w.raw(r#","result":{"_meta":{"io.modelcontextprotocol/serverInfo":"#);
            request.server.write_identity(w, request.revision());
            if purpose == Purpose::Result {
                w.raw(r#"},"resultType":"complete","#);
            }
        }
    }
}
