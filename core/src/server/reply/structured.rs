//! Results that are data.

use super::Answer;
use super::call::write_text_result;
use super::text::{SCRATCH_FULL, UNSENDABLE};
use crate::json::{self, EncodeError};
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::schema::Schema;
use crate::server::context::Scratch;
use crate::server::frame::{Members, members};
use crate::server::kind::Call;
use crate::server::request::Request;
use crate::wire::Revision;
use serde::Serialize;

static UNFIT: ErrorTemplate =
    ErrorTemplate::internal("the result does not fit the tool's outputSchema: ");

/// A tool's result as data, and as the same JSON in text for clients that read only that.
/// To a read of a resource, it gives that text alone.
///
/// It must fit in the [scratch buffer](crate::Buffers::scratch), and is checked against the tool's
/// `outputSchema` if there is one.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Structured<T>(pub T);

type Serializer<'a> = &'a dyn Fn(&mut [u8]) -> Result<usize, EncodeError>;

/// The JSON that `serializer` leaves in `scratch`.
pub(crate) fn serialize<'s>(
    serializer: Serializer<'_>,
    scratch: &'s mut [u8],
) -> Result<&'s mut [u8], Refusal<'static>> {
    match serializer(scratch) {
        Ok(length) => Ok(scratch.get_mut(..length).unwrap_or_default()),
        Err(EncodeError::BufferTooSmall) => Err(SCRATCH_FULL.at(scratch.len())),
        Err(error) => Err(UNSENDABLE.about(error.message())),
    }
}

fn check<'s>(json: &'s mut [u8], schema: &'s Schema<'s>) -> Result<(), Refusal<'s>> {
    let value = json::parse(json).map_err(|_| UNFIT.about("nested too deeply"))?;
    UNFIT.unless_fits(schema, value)
}

fn prepare<'s>(
    serializer: Serializer<'_>,
    request: &Request<'s>,
    scratch: &'s mut [u8],
) -> Result<impl Members + use<'s>, Refusal<'s>> {
    // Checking decodes escapes in place, so what is sent or blamed is serialized afresh.
    let mut unfit = None;
    if let Some(schema) = request.tool().and_then(|tool| tool.output) {
        unfit = check(serialize(serializer, scratch)?, schema)
            .is_err()
            .then_some(schema);
    }
    let json = serialize(serializer, scratch)?;
    if let Some(schema) = unfit {
        return Err(check(json, schema).err().unwrap_or(UNFIT.plain()));
    }
    let json = &*json;
    // Only objects were structured content at first.
    let since = if json.starts_with(b"{") {
        Revision::V2025_06_18
    } else {
        Revision::V2026_07_28
    };
    Ok(members(Purpose::Result, move |request, w| {
        write_text_result(w, |w| w.escaped_bytes(json), false);
        if request.revision().knows(since) {
            w.raw(r#","structuredContent":"#);
            w.bytes(json);
        }
    }))
}

impl<T: Serialize> Answer<Call> for Structured<T> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        prepare(
            &|scratch| json::to_slice(&self.0, scratch),
            request,
            scratch.buffer,
        )
    }
}
