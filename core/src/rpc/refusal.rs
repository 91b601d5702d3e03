//! Refusals as data: a constant template, and the detail that ends its message.

use super::frame::Purpose;
use crate::json::{Value, Writer};
use crate::schema::{Schema, Violation};
use crate::tuning;
use crate::wire::ErrorCode;

pub(crate) static WRONG_TYPE: ErrorTemplate = ErrorTemplate::bad_params("missing, or wrong type: ");

/// Writes a refusal from where [`frame::open`](super::frame::open) leaves off.
type Write = fn(&Refusal<'_>, &mut Writer<'_>);

/// The fixed part of a refusal.
pub struct ErrorTemplate {
    /// `None` for a tool's failure, which is a result.
    code: Option<core::num::NonZeroI32>,
    text: &'static str,
    write: Write,
}

#[derive(Clone, Copy)]
enum Detail<'a> {
    Text(&'a str),
    Number(usize),
}

/// Why a request is not served.
#[derive(Clone, Copy)]
pub struct Refusal<'a> {
    template: &'static ErrorTemplate,
    detail: Detail<'a>,
    /// If set, the detail is a value that does not fit this schema. The reason is worked out when
    /// it is written, since the pair is smaller to pass around.
    schema: Option<&'a Schema<'a>>,
}

impl ErrorTemplate {
    /// An error that `write` finishes, with a `data` member for instance.
    pub(crate) const fn custom(code: ErrorCode, text: &'static str, write: Write) -> Self {
        let code = core::num::NonZeroI32::new(code.0);
        Self { code, text, write }
    }

    /// A refusal that goes out as a result, whose members `write` gives.
    pub(crate) const fn as_result(write: Write) -> Self {
        Self::custom(ErrorCode(0), "", write)
    }

    /// An error with no `data`. Its `text` must need no escapes.
    pub(crate) const fn new(code: ErrorCode, text: &'static str) -> Self {
        Self::custom(code, text, |refusal, w| refusal.write_message(w))
    }

    pub(crate) const fn bad_params(text: &'static str) -> Self {
        Self::new(ErrorCode::INVALID_PARAMS, text)
    }

    pub(crate) const fn bad_request(text: &'static str) -> Self {
        Self::new(ErrorCode::INVALID_REQUEST, text)
    }

    pub(crate) const fn internal(text: &'static str) -> Self {
        Self::new(ErrorCode::INTERNAL_ERROR, text)
    }

    /// The refusal with no detail.
    pub(crate) fn plain(&'static self) -> Refusal<'static> {
        self.about("")
    }

    /// The refusal whose message ends with `subject`.
    pub(crate) fn about<'a>(&'static self, subject: &'a str) -> Refusal<'a> {
        Refusal {
            template: self,
            detail: Detail::Text(subject),
            schema: None,
        }
    }

    /// The refusal whose message ends with `number`.
    pub(crate) fn at(&'static self, number: usize) -> Refusal<'static> {
        Refusal {
            template: self,
            detail: Detail::Number(number),
            schema: None,
        }
    }

    /// Refuses `value` unless it fits `schema`.
    #[tuning::for_speed(inline(always))]
    pub(crate) fn check_schema<'a>(
        &'static self,
        schema: &'a Schema<'a>,
        value: Value<'a>,
    ) -> Result<(), Refusal<'a>> {
        schema.validate(value).map_err(|_| Refusal {
            schema: Some(schema),
            ..self.about(value.source())
        })
    }
}

impl<'a> Refusal<'a> {
    pub(crate) fn purpose(&self) -> Purpose {
        match self.template.code {
            Some(code) => Purpose::Error(ErrorCode(code.get())),
            None => Purpose::Result,
        }
    }

    pub(crate) fn text(&self) -> &'static str {
        self.template.text
    }

    pub(crate) fn subject(&self) -> &'a str {
        match self.detail {
            Detail::Text(subject) => subject,
            Detail::Number(_) => "",
        }
    }

    pub(crate) fn number(&self) -> usize {
        match self.detail {
            Detail::Number(number) => number,
            Detail::Text(_) => 0,
        }
    }

    pub(crate) fn write(&self, w: &mut Writer<'_>) {
        (self.template.write)(self, w);
    }

    /// Writes the text, the detail and a closing quote.
    pub(crate) fn write_message(&self, w: &mut Writer<'_>) {
        w.raw(self.template.text);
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

    /// Logs the refusal, if there is a defmt logger.
    pub(crate) fn log(&self) {
        #[cfg(all(feature = "defmt", target_os = "none"))]
        {
            let value = Value::scanned(self.subject());
            let violation = self.schema.map(|schema| Violation::new(schema, value));
            let text = self.template.text;
            match (self.purpose(), self.detail, violation) {
                (Purpose::Error(code), _, Some(violation)) => {
                    defmt::warn!("refused ({=i32}): {=str}{}", code.0, text, violation);
                }
                (_, _, Some(violation)) => defmt::warn!("refused arguments: {}", violation),
                (Purpose::Error(code), Detail::Text(""), _) => {
                    defmt::warn!("refused ({=i32}): {=str}", code.0, text);
                }
                (Purpose::Error(code), Detail::Text(subject), _) => {
                    defmt::warn!("refused ({=i32}): {=str}{=str:?}", code.0, text, subject);
                }
                (Purpose::Error(code), Detail::Number(number), _) => {
                    defmt::warn!("refused ({=i32}): {=str}{=usize}", code.0, text, number);
                }
                _ => {}
            }
        }
    }
}

/// The message of a refusal that names no schema.
impl core::fmt::Display for Refusal<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(self.text())?;
        match self.detail {
            Detail::Text(subject) => f.write_str(subject),
            Detail::Number(number) => number.fmt(f),
        }
    }
}
