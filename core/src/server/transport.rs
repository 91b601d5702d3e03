//! A transport, as the engine sees it.

#![allow(private_interfaces, reason = "the hooks are no part of the API")]

use super::outcome::Outcome;
use super::request::{Request, RequestInfo};
use super::tables::Tables;
use crate::transport::checked::receiver::Checked;
use crate::transport::lines::Lines;
use crate::transport::{Incoming, Receiver};
use core::task::Waker;

/// The id of the request that a frame concerns, or `""`, and the frame.
pub(super) type OwnFrame<'a> = (&'a str, Outcome<'a>);

/// A way to carry messages in a byte stream, such as [`Lines`](crate::Lines) or HTTP. Only this
/// crate implements it.
// The hooks are for HTTP. They are resolved at compile time, so other transports pay nothing.
pub trait Transport<'b>: Receiver<'b> {
    /// Takes what is ready. In place of a message, that may be a frame that is to be sent.
    #[doc(hidden)]
    #[inline(always)]
    fn receive<'a>(
        &'a mut self,
        framing: &mut Self::Framing,
        _info: &RequestInfo<'_>,
        _tables: Option<&mut Tables<'_>>,
    ) -> (Incoming<'a>, Option<OwnFrame<'a>>) {
        (self.take(framing), None)
    }

    /// Sees the outcome of a message before it is acted on, and may change it.
    #[doc(hidden)]
    #[inline(always)]
    fn after_dispatch<'a>(
        _framing: &mut Self::Framing,
        _request: &Request<'a>,
        _tables: Option<&mut Tables<'_>>,
        _outcome: &mut Outcome<'a>,
    ) {
    }

    /// Whether the transport has become ready without input. If not, it wakes `waker` when it does.
    #[doc(hidden)]
    #[inline(always)]
    fn poll_ready(_framing: &Self::Framing, _waker: &Waker) -> bool {
        false
    }
}

impl<'b> Transport<'b> for Lines<'b> {}

impl<'b, const MEMORY: usize> Transport<'b> for Checked<'b, MEMORY> {}
