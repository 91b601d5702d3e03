//! The JSON-RPC wrapping of what the server sends.

use crate::json::{Value, Writer};
use crate::texts::inside;
use crate::wire::ErrorCode;

/// The most that a transport may write after a frame, if that is to share the frame's last buffer.
pub(crate) const MAX_ENDING: usize = 5;

/// What is being sent. It decides where the wrapping ends and the sender's own members begin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A complete result. The sender writes its members.
    Result,
    /// A result of 2026-07-28 with a `_meta` or a `resultType` of its own. The sender goes on from
    /// the last member of `_meta`.
    ExtendedResult,
    /// An error. The sender goes on from inside its message.
    Error(ErrorCode),
    /// A notification, or a request of the server's. The sender writes all but `jsonrpc`.
    Unsolicited,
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

const OPENING: &str = r#"{"jsonrpc":"2.0","id":"#;

/// Writes a frame up to the inside of its result or its error's message. A `null` id is left out.
pub(crate) fn open(id: Value<'_>, purpose: Purpose, w: &mut Writer<'_>) {
    if purpose == Purpose::Unsolicited || id.is_null() {
        w.raw(const { inside(OPENING, r#"{"jsonrpc":"2.0""#) });
    } else {
        w.raw(OPENING);
        w.scalar(id);
    }
    match purpose {
        Purpose::Unsolicited => w.byte(b','),
        Purpose::Error(code) => {
            w.raw(r#","error":{"code":"#);
            w.integer(code.0.into());
            w.raw(r#","message":""#);
        }
        _ => w.raw(r#","result":{"#),
    }
}

/// Ends a frame.
///
/// The last brace waits until the transport's ending fits behind it. A frame whose sending is given
/// up is thus either whole and ended, or not valid JSON.
pub(crate) fn close(purpose: Purpose, w: &mut Writer<'_>) {
    if purpose != Purpose::Unsolicited {
        w.byte(b'}');
    }
    w.byte_with_room(b'}', MAX_ENDING);
}
