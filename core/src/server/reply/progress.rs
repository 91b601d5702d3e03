//! Notifications about a request that is being answered.

use crate::json::Writer;
use crate::rpc::frame::Purpose;
use crate::rpc::is_id;
use crate::server::frame::{Members, members};
use crate::server::request::Request;
use crate::wire::Revision;
use crate::wire::envelope::Member;
use core::cell::Cell;

/// What a reply can send before its answer. Only this crate implements it.
pub trait Notice {
    /// `None` if the client is not to get it. `progress` is what was last reported.
    #[doc(hidden)]
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: &'s mut [u8],
        progress: &Cell<Option<u32>>,
    ) -> Option<impl Members>;
}

/// How far the work has come. It is sent only if the client asked, and if it has grown.
/// For a task it becomes the status message.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Progress<'a> {
    done: u32,
    total: Option<u32>,
    message: &'a str,
}

impl<'a> Progress<'a> {
    /// So much is done, in any unit.
    pub const fn new(done: u32) -> Self {
        Self {
            done,
            total: None,
            message: "",
        }
    }

    /// Says how much there is to do in all.
    pub const fn total(self, total: u32) -> Self {
        Self {
            total: Some(total),
            ..self
        }
    }

    /// Says what is happening.
    pub const fn message(self, message: &'a str) -> Self {
        Self { message, ..self }
    }

    /// Writes the inside of a string such as `3/10: Heating`.
    fn write_status_message(&self, w: &mut Writer<'_>) {
        w.unsigned(self.done.into());
        if let Some(total) = self.total {
            w.byte(b'/');
            w.unsigned(total.into());
        }
        if !self.message.is_empty() {
            w.raw(": ");
            w.escaped(self.message);
        }
    }
}

impl Notice for Progress<'_> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        _: &'s mut [u8],
        progress: &Cell<Option<u32>>,
    ) -> Option<impl Members> {
        let token = request.member(Member::ProgressToken);
        if !is_id(token) && !request.is_task() || progress.get() >= Some(self.done) {
            return None;
        }
        progress.set(Some(self.done));
        Some(members(Purpose::Unsolicited, move |request, w| {
            if request.is_task() {
                return self.write_status_message(w);
            }
            w.raw(r#""method":"notifications/progress","params":{"progressToken":"#);
            w.value(token);
            w.raw(r#","progress":"#);
            w.unsigned(self.done.into());
            if let Some(total) = self.total {
                w.raw(r#","total":"#);
                w.unsigned(total.into());
            }
            if request.revision().knows(Revision::V2025_03_26) {
                w.optional(r#","message":"#, self.message);
            }
            w.raw("}");
        }))
    }
}
