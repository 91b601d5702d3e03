//! What the macros name, apart from the I/O traits.

pub(super) use crate::json::Encode;
pub(super) use crate::json::writer::Cursor;
pub(super) use crate::lifecycle::Deprecation;
pub(super) use crate::server::answer::stream::{Health, Medium, Pen, SOURCE_FAILED};
pub(super) use crate::server::builtin::Builtin;
pub(super) use crate::server::frame::Frame;
pub(super) use crate::server::output::{Filled, Outlet};
pub(super) use crate::server::transport::Piece;
pub(super) use crate::server::turn::{Action, Debt, Port, Turn};
pub(super) use crate::{
    Answer, Engine, Error, Lines, Notice, Request, Server, Ticket, Tools, Transport, kind,
};
pub(super) use core::marker::PhantomData;
pub(super) use embedded_io::{Error as _, ErrorKind};
