//! What the macros name, apart from the I/O traits.

pub(super) use super::transmit::{Portion, written};
pub(super) use crate::json::writer::Cursor;
pub(super) use crate::lifecycle::Deprecation;
pub(super) use crate::server::context::{Destination, ReplyContext, Room};
pub(super) use crate::server::engine::Scope;
pub(super) use crate::server::frame::{Frame, Members};
pub(super) use crate::server::outcome::Outcome;
pub(super) use crate::server::pending::PendingReply;
pub(super) use crate::server::reply::stream::{Medium, SOURCE_FAILED, StreamEncoder, StreamState};
pub(super) use crate::transport::output::{Filled, Sink};
pub(super) use crate::tuning;
pub(super) use crate::{
    Answer, Engine, Error, Lines, Notice, Request, Server, Ticket, Tools, Transport, kind,
};
pub(super) use core::cell::Cell;
pub(super) use core::fmt;
pub(super) use core::marker::PhantomData;
pub(super) use embedded_io::{Error as _, ErrorKind};
