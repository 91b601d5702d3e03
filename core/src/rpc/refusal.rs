//! Frames that the engine writes by itself.

use crate::json::{Value, Writer};
use crate::schema::{Schema, Violation};
use crate::server::frame::{Members, Purpose};
use crate::server::request::Request;
use crate::tuning;
use crate::wire::ErrorCode;

type Write = fn(&Builtin<'_>, &Request<'_>, &mut Writer<'_>);

/// The fixed part of a built-in frame. Each is linked only where it is named.
pub struct Form {
    aim: Aim,
    /// The engine's own codes fit in 16 bits, which saves a word in every form.
    code: i16,
    pub(crate) text: &'static str,
    write: Write,
}

/// A [`Purpose`] without its code.
#[derive(Clone, Copy)]
enum Aim {
    Result,
    RestOfResult,
    Error,
    Notice,
    Accepted,
    Flush,
}

/// The varying part, which ends an error's message.
#[derive(Clone, Copy)]
pub(crate) enum Detail<'a> {
    Text(&'a str),
    Number(usize),
}

#[derive(Clone, Copy)]
pub struct Builtin<'a> {
    form: &'static Form,
    detail: Detail<'a>,
    /// If set, the text is a value that does not fit this. That is smaller to pass on than why.
    schema: Option<&'a Schema<'a>>,
}

pub(crate) static ACCEPTED: Form = Form::new(Purpose::Accepted, "", |_, _, _| {});
pub(crate) static FLUSH: Form = Form::new(Purpose::Flush, "", |_, _, _| {});
#[cfg(feature = "legacy")]
pub(crate) static EMPTY_RESULT: Form = Form::result(|_, _, _| {});

impl Form {
    pub(crate) const fn new(purpose: Purpose, text: &'static str, write: Write) -> Self {
        let (aim, code) = match purpose {
            Purpose::Result => (Aim::Result, 0),
            Purpose::RestOfResult => (Aim::RestOfResult, 0),
            Purpose::Error(code) => (Aim::Error, code.0 as i16),
            Purpose::Notice => (Aim::Notice, 0),
            Purpose::Accepted => (Aim::Accepted, 0),
            Purpose::Flush => (Aim::Flush, 0),
        };
        Self {
            aim,
            code,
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

    #[inline(always)]
    pub(crate) fn plain(&'static self) -> Builtin<'static> {
        self.about("")
    }

    #[inline(always)]
    pub(crate) fn about<'a>(&'static self, subject: &'a str) -> Builtin<'a> {
        Builtin {
            form: self,
            detail: Detail::Text(subject),
            schema: None,
        }
    }

    pub(crate) fn at(&'static self, number: usize) -> Builtin<'static> {
        Builtin {
            form: self,
            detail: Detail::Number(number),
            schema: None,
        }
    }

    /// Refuses `value` unless it fits `schema`.
    #[tuning::for_speed(inline(always))]
    pub(crate) fn unless_fits<'a>(
        &'static self,
        schema: &'a Schema<'a>,
        value: Value<'a>,
    ) -> Result<(), Builtin<'a>> {
        schema.validate(value).map_err(|_| Builtin {
            schema: Some(schema),
            ..self.about(value.source())
        })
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
        w.byte(b'"');
    }

    pub(crate) fn write_detail(&self, w: &mut Writer<'_>) {
        match (self.detail, self.schema) {
            (Detail::Number(number), _) => w.unsigned(number as u64),
            (Detail::Text(subject), None) => w.escaped(subject),
            (Detail::Text(value), Some(schema)) => {
                Violation::new(schema, Value::scanned(value)).write_text(w);
            }
        }
    }

    #[cfg(all(feature = "defmt", target_os = "none"))]
    fn violation(&self) -> Option<Violation<'a>> {
        Some(Violation::new(self.schema?, Value::scanned(self.subject())))
    }

    /// Logs the frame, if it is a refusal and there is a defmt logger.
    pub(crate) fn log(&self) {
        #[cfg(all(feature = "defmt", target_os = "none"))]
        match (
            self.purpose(),
            self.form.text,
            self.detail,
            self.violation(),
        ) {
            (Purpose::Error(code), text, _, Some(violation)) => {
                defmt::warn!("refused ({=i32}): {=str}{}", code.0, text, violation);
            }
            (_, _, _, Some(violation)) => defmt::warn!("refused arguments: {}", violation),
            (Purpose::Error(code), text, Detail::Text(""), _) => {
                defmt::warn!("refused ({=i32}): {=str}", code.0, text);
            }
            (Purpose::Error(code), text, Detail::Text(subject), _) => {
                defmt::warn!("refused ({=i32}): {=str}{=str:?}", code.0, text, subject);
            }
            (Purpose::Error(code), text, Detail::Number(number), _) => {
                defmt::warn!("refused ({=i32}): {=str}{=usize}", code.0, text, number);
            }
            _ => {}
        }
    }
}

impl Members for Builtin<'_> {
    fn purpose(&self) -> Purpose {
        let code = ErrorCode(self.form.code.into());
        match self.form.aim {
            Aim::Result => Purpose::Result,
            Aim::RestOfResult => Purpose::RestOfResult,
            Aim::Error => Purpose::Error(code),
            Aim::Notice => Purpose::Notice,
            Aim::Accepted => Purpose::Accepted,
            Aim::Flush => Purpose::Flush,
        }
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        (self.form.write)(self, request, w);
    }
}
