//! Results that are data.

use super::call::{write_blocks, write_text_result};
use super::text::{SCRATCH_FULL, UNSENDABLE};
use super::{Answer, Content};
use crate::json::ser::{Serializable, Windowed};
use crate::json::{EncodeError, Writer};
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::schema::Schema;
use crate::schema::output::Checker;
use crate::server::context::Scratch;
use crate::server::frame::Members;
use crate::server::kind::Call;
use crate::server::request::Request;
use crate::wire::{ErrorCode, Revision};
use serde::Serialize;

/// A tool's result as data, and as the same JSON in text for clients that read only that.
/// To a read of a resource, it gives that text alone.
///
/// It is checked against the tool's `outputSchema`, if there is one, before any of it is sent.
/// A field or an entry that is `None` is left out. One that is longer than the
/// [scratch buffer](crate::Buffers::scratch) is serialized again for each bufferful, and so must
/// come out the same each time.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Structured<T>(pub T);

/// A structured result whose content is these blocks, in place of its JSON as text.
///
/// ```
/// use picomcp::{Content, Error, Structured, WithContent, blocking::Reply, kind};
///
/// fn answer(reply: Reply<kind::Call, impl embedded_io::Write>) -> Result<(), Error> {
///     reply.send(WithContent(Structured([3, 4]), &[Content::text("A three and a four.")]))
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct WithContent<'a, T>(pub Structured<T>, pub &'a [Content<'a>]);

type Serializer<'a> = &'a dyn Fn(&mut [u8]) -> Result<usize, EncodeError>;

/// The JSON that `serializer` leaves in `scratch`.
pub(crate) fn serialize<'s>(
    serializer: Serializer<'_>,
    scratch: &'s mut [u8],
) -> Result<&'s mut [u8], Refusal<'static>> {
    let length = serializer(scratch).map_err(|error| unsendable(error, scratch.len()))?;
    Ok(scratch.get_mut(..length).unwrap_or_default())
}

/// The refusal for an `error` in a scratch buffer of that `size`.
pub(super) fn unsendable(error: EncodeError, size: usize) -> Refusal<'static> {
    match error {
        EncodeError::BufferTooSmall => SCRATCH_FULL.at(size),
        _ => UNSENDABLE.about(error.message()),
    }
}

/// A structured result, and its content if that is not its own JSON.
pub(super) enum Prepared<'s, W> {
    Fit(Windowed<'s>, Option<W>),
    /// The fault is found again to be written, which keeps this small.
    Unfit(&'s dyn Serializable, &'s Schema<'s>),
}

/// `content` writes the member of that name.
pub(super) fn prepare<'s, W: Fn(&Request<'_>, &mut Writer<'_>)>(
    value: &'s dyn Serializable,
    content: Option<W>,
    request: &Request<'s>,
    scratch: &'s mut [u8],
) -> Result<Prepared<'s, W>, Refusal<'s>> {
    let schema = request.tool().and_then(|tool| tool.output);
    let mut checker = schema.map(Checker::new);
    let json = Windowed::new(value, scratch, checker.as_mut().map(|it| it as _));
    match schema {
        Some(schema) if checker.as_ref().is_some_and(Checker::has_fault) => {
            Ok(Prepared::Unfit(value, schema))
        }
        _ => Ok(Prepared::Fit(
            json.map_err(|error| unsendable(error, 0))?,
            content,
        )),
    }
}

impl<W: Fn(&Request<'_>, &mut Writer<'_>)> Members for Prepared<'_, W> {
    fn purpose(&self) -> Purpose {
        match self {
            Self::Fit(..) => Purpose::Result,
            Self::Unfit(..) => Purpose::Error(ErrorCode::INTERNAL_ERROR),
        }
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        let (json, content) = match self {
            Self::Fit(json, content) => (json, content),
            Self::Unfit(value, schema) => return write_unfit(*value, schema, w),
        };
        match content {
            Some(write) => write(request, w),
            None => write_text_result(w, |w| json.write(w, true), false),
        }
        // Only objects were structured content at first.
        let since = if json.is_object {
            Revision::V2025_06_18
        } else {
            Revision::V2026_07_28
        };
        if request.revision().knows(since) {
            w.raw(r#","structuredContent":"#);
            json.write(w, false);
        }
    }
}

#[inline(never)] // The checker would take its stack on every path.
fn write_unfit(value: &dyn Serializable, schema: &Schema<'_>, w: &mut Writer<'_>) {
    w.raw("the result does not fit the tool's outputSchema: ");
    let mut checker = Checker::new(schema);
    _ = Windowed::new(value, &mut [], Some(&mut checker));
    checker.write_fault(w);
    w.byte(b'"');
}

impl<T: Serialize> Answer<Call> for Structured<T> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        prepare(
            &self.0,
            None::<fn(&Request<'_>, &mut Writer<'_>)>,
            request,
            scratch.buffer,
        )
    }
}

impl<T: Serialize> Answer<Call> for WithContent<'_, T> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        let content = |request: &Request<'_>, w: &mut Writer<'_>| write_blocks(self.1, request, w);
        prepare(&self.0.0, Some(content), request, scratch.buffer)
    }
}
