//! Frames that the engine writes by itself.

use super::frame::{Members, Purpose};
use super::request::Request;
use crate::json::Writer;
use crate::schema::Violation;
use crate::wire::ErrorCode;

type Write = fn(&Builtin<'_>, &Request<'_>, &mut Writer<'_>);

/// The fixed part of a built-in frame. Each is linked only where it is named.
pub struct Form {
    purpose: Purpose,
    pub(crate) text: &'static str,
    write: Write,
}

/// The varying part, which ends an error's message.
#[derive(Clone, Copy)]
pub(crate) enum Detail<'a> {
    Text(&'a str),
    Number(usize),
    Violation(Violation<'a>),
}

#[derive(Clone, Copy)]
pub struct Builtin<'a> {
    form: &'static Form,
    detail: Detail<'a>,
}

pub(crate) static ACCEPTED: Form = Form::new(Purpose::Accepted, "", |_, _, _| {});
pub(crate) static FLUSH: Form = Form::new(Purpose::Flush, "", |_, _, _| {});
#[cfg(feature = "legacy")]
pub(crate) static EMPTY_RESULT: Form = Form::result(|_, _, _| {});

impl Form {
    pub(crate) const fn new(purpose: Purpose, text: &'static str, write: Write) -> Self {
        Self {
            purpose,
            text,
            write,
        }
    }

    pub(crate) const fn result(write: Write) -> Self {
        Self::new(Purpose::Result, "", write)
    }

    /// An error with no `data`. Its `text` must need no escapes.
    pub(crate) const fn error(code: ErrorCode, text: &'static str) -> Self {
        Self::new(Purpose::Error(code), text, |builtin, _, w| {
            builtin.write_message(w)
        })
    }

    pub(crate) const fn bad_params(text: &'static str) -> Self {
        Self::error(ErrorCode::INVALID_PARAMS, text)
    }

    pub(crate) const fn bad_request(text: &'static str) -> Self {
        Self::error(ErrorCode::INVALID_REQUEST, text)
    }

    pub(crate) const fn internal(text: &'static str) -> Self {
        Self::error(ErrorCode::INTERNAL_ERROR, text)
    }

    pub(crate) fn plain(&'static self) -> Builtin<'static> {
        self.about("")
    }

    pub(crate) fn about<'a>(&'static self, subject: &'a str) -> Builtin<'a> {
        Builtin {
            form: self,
            detail: Detail::Text(subject),
        }
    }

    pub(crate) fn at(&'static self, number: usize) -> Builtin<'static> {
        Builtin {
            form: self,
            detail: Detail::Number(number),
        }
    }

    pub(crate) fn because<'a>(&'static self, violation: Violation<'a>) -> Builtin<'a> {
        Builtin {
            form: self,
            detail: Detail::Violation(violation),
        }
    }
}

impl<'a> Builtin<'a> {
    pub(crate) fn text(&self) -> &'static str {
        self.form.text
    }

    pub(crate) fn subject(&self) -> &'a str {
        if let Detail::Text(subject) = self.detail {
            subject
        } else {
            ""
        }
    }

    pub(crate) fn number(&self) -> usize {
        if let Detail::Number(number) = self.detail {
            number
        } else {
            0
        }
    }

    /// Writes the text, the detail and a closing quote.
    pub(crate) fn write_message(&self, w: &mut Writer<'_>) {
        w.raw(self.form.text);
        self.write_detail(w);
        w.raw("\"");
    }

    pub(crate) fn write_detail(&self, w: &mut Writer<'_>) {
        match &self.detail {
            Detail::Text(subject) => w.escaped(subject),
            Detail::Number(number) => w.unsigned(*number as u64),
            Detail::Violation(violation) => violation.write_text(w),
        }
    }

    /// Logs the frame, if it is a refusal and there is a defmt logger.
    pub(crate) fn log(&self) {
        #[cfg(all(feature = "defmt", target_os = "none"))]
        match (self.form.purpose, self.form.text, self.detail) {
            (Purpose::Error(code), text, Detail::Text("")) => {
                defmt::warn!("refused ({=i32}): {=str}", code.0, text);
            }
            (Purpose::Error(code), text, Detail::Text(subject)) => {
                defmt::warn!("refused ({=i32}): {=str}{=str:?}", code.0, text, subject);
            }
            (Purpose::Error(code), text, Detail::Number(number)) => {
                defmt::warn!("refused ({=i32}): {=str}{=usize}", code.0, text, number);
            }
            (Purpose::Error(code), text, Detail::Violation(violation)) => {
                defmt::warn!("refused ({=i32}): {=str}{}", code.0, text, violation);
            }
            (_, _, Detail::Violation(violation)) => {
                defmt::warn!("refused arguments: {}", violation)
            }
            _ => {}
        }
    }
}

impl Members for Builtin<'_> {
    fn purpose(&self) -> Purpose {
        self.form.purpose
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        (self.form.write)(self, request, w);
    }
}
