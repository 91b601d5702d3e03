//! What the macros name, apart from the I/O traits.

pub(super) use crate::json::Encode;
pub(super) use crate::json::writer::Cursor;
pub(super) use crate::lifecycle::Deprecation;
pub(super) use crate::rpc::refusal::Builtin;
pub(super) use crate::server::frame::Frame;
pub(super) use crate::server::reply::stream::{Medium, SOURCE_FAILED, StreamEncoder, StreamState};
pub(super) use crate::server::turn::{Action, PendingReply, Port, Turn};
pub(super) use crate::transport::Piece;
pub(super) use crate::transport::output::{Filled, Sink};
pub(super) use crate::{
    Answer, Engine, Error, Lines, Notice, Request, Server, Ticket, Tools, Transport, kind,
};
pub(super) use core::marker::PhantomData;
pub(super) use embedded_io::{Error as _, ErrorKind};
