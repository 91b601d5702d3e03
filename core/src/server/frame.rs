//! A frame that the server sends: its members, in the wrapping of the client's revision.

use super::request::Request;
use crate::json::{Encode, Writer};
use crate::rpc::frame::{self, Purpose};
use crate::rpc::refusal::Refusal;
use crate::texts::inside;
use crate::transport::Piece;
use crate::wire::envelope::Member;

/// The part of a frame that its [`Purpose`] leaves to the sender.
pub trait Members {
    fn purpose(&self) -> Purpose;

    /// Makes the same calls on `w` every time. It runs once for each output buffer.
    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>);

    /// Whether another frame follows this one.
    fn has_next(&self) -> bool
    where
        Self: Sized,
    {
        false
    }

    /// Moves on to that frame.
    fn advance(&mut self)
    where
        Self: Sized,
    {
    }
}

impl Members for Refusal<'_> {
    fn purpose(&self) -> Purpose {
        Refusal::purpose(self)
    }

    fn write(&self, _: &Request<'_>, w: &mut Writer<'_>) {
        Refusal::write(self, w);
    }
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

    fn has_next(&self) -> bool {
        self.as_ref().map_or_else(B::has_next, A::has_next)
    }

    fn advance(&mut self) {
        self.as_mut().map_or_else(B::advance, A::advance);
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

/// A frame, or a piece of a streamed one.
pub(crate) struct Frame<'a> {
    pub(crate) piece: Piece,
    pub(crate) request: &'a Request<'a>,
    pub(crate) members: &'a dyn Members,
}

impl<'a> Frame<'a> {
    pub(crate) fn whole(request: &'a Request<'a>, members: &'a impl Members) -> Self {
        Self {
            piece: Piece::whole(members.purpose()),
            request,
            members,
        }
    }
}

impl Encode for Frame<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        if self.piece.first {
            w.group(64, |w| open(self.request, self.piece.purpose, w));
        }
        // The id may fill any number of buffers, and those runs must not pay for the members.
        if !w.is_full() {
            self.members.write(self.request, w);
            if self.piece.last {
                frame::close(self.piece.purpose, w);
            }
        }
    }
}

const COMPLETE: &str = r#"},"resultType":"complete","#;

/// Writes a frame up to where its members begin.
fn open(request: &Request<'_>, purpose: Purpose, w: &mut Writer<'_>) {
    // A task keeps only the members.
    if request.is_task() {
        return;
    }
    frame::open(request.id(), purpose, w);
    if matches!(purpose, Purpose::Result | Purpose::ExtendedResult) && !request.is_legacy() {
        w.raw(r#""_meta":{"io.modelcontextprotocol/serverInfo":"#);
        request.catalog.write_identity(w, request.revision());
        if purpose == Purpose::Result {
            w.raw(COMPLETE);
        }
    } else if cfg!(feature = "legacy")
        && purpose == Purpose::Result
        && request.info.is_call.get()
        && request.info.envelope.has(Member::Version)
    {
        // Whatever tells the eras apart by that key alone needs this, and legacy results allow it.
        w.raw(const { inside(COMPLETE, r#""resultType":"complete","#) });
    }
}

/// Ends the `_meta` of an [extended result](Purpose::ExtendedResult), and gives its `resultType`.
pub(crate) fn end_meta(result_type: &str, w: &mut Writer<'_>) {
    w.quoted(r#"},"resultType":""#, result_type);
}
