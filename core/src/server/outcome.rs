//! What one step of the engine comes to.

use super::frame::Members;
use super::pending::Ticket;
use super::request::Request;
use crate::json::Writer;
use crate::lifecycle::Deprecation;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;

#[derive(Clone, Copy)]
#[repr(usize)] // With a smaller tag, copies of it would link `memcpy`.
pub(crate) enum Outcome<'a> {
    // The application has something to do. See `Event`.
    Call,
    Read,
    ListResources,
    Prompt,
    Complete,
    /// A piece of the streamed argument of the request's tool, and its offset.
    Upload(usize, &'a [u8]),
    UploadAborted,
    Cancelled(Ticket),
    #[cfg(feature = "tasks")]
    Responded(Ticket),
    Deprecated(&'static Deprecation),

    /// The engine answers, with a result whose members this writes.
    Answer(fn(&Request<'_>, &mut Writer<'_>)),
    /// The engine sends a frame on behalf of a table.
    Send(TableFrame<'a>),
    /// The engine describes a task.
    #[cfg(feature = "tasks")]
    Task(&'a dyn Members),
    Refuse(Refusal<'a>),
    /// A notification or a response was taken, and needs no reply.
    Accepted,
    /// There was nothing to take. What is waiting to be written is sent.
    Idle,
}

impl Outcome<'_> {
    #[cfg(feature = "legacy")]
    pub(crate) const EMPTY_RESULT: Self = Self::Answer(|_, _| {});

    /// Logs it, if it is a refusal.
    pub(crate) fn log(&self) {
        if let Self::Refuse(refusal) = self {
            refusal.log();
        }
    }

    /// Whether it is for the application.
    pub(crate) fn is_event(&self) -> bool {
        #[cfg(feature = "tasks")]
        if let Self::Task(_) = self {
            return false;
        }
        !matches!(
            self,
            Self::Answer(_) | Self::Send(_) | Self::Refuse(_) | Self::Accepted | Self::Idle
        )
    }
}

/// The fixed part of a [`TableFrame`].
pub(crate) struct FrameTemplate {
    pub(crate) purpose: Purpose,
    /// The method, for templates that share their `write`.
    pub(crate) text: &'static str,
    pub(crate) write: fn(&TableFrame<'_>, &Request<'_>, &mut Writer<'_>),
}

/// A frame that a table sends, such as a notification on a subscription.
#[derive(Clone, Copy)]
pub(crate) struct TableFrame<'a> {
    pub(crate) template: &'static FrameTemplate,
    pub(crate) subject: &'a str,
}

impl FrameTemplate {
    pub(crate) fn about<'a>(&'static self, subject: &'a str) -> Outcome<'a> {
        Outcome::Send(TableFrame {
            template: self,
            subject,
        })
    }
}

impl Members for Outcome<'_> {
    fn purpose(&self) -> Purpose {
        match self {
            Self::Answer(_) => Purpose::Result,
            Self::Send(frame) => frame.template.purpose,
            #[cfg(feature = "tasks")]
            Self::Task(_) => Purpose::ExtendedResult,
            Self::Refuse(refusal) => refusal.purpose(),
            Self::Accepted => Purpose::Accepted,
            _ => Purpose::Flush,
        }
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        match self {
            Self::Answer(write) => write(request, w),
            Self::Send(frame) => (frame.template.write)(frame, request, w),
            #[cfg(feature = "tasks")]
            Self::Task(task) => task.write(request, w),
            Self::Refuse(refusal) => refusal.write(w),
            _ => {}
        }
    }
}
