//! The results of tools, other than structured ones.

use super::Content;
use super::answer::{Answer, one_or_several};
use super::text::{PreparedText, Text};
use crate::json::Writer;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::server::context::Scratch;
use crate::server::frame::{Members, members};
use crate::server::kind::Call;
use crate::server::request::Request;
use crate::tuning;

pub(crate) const OPEN_TEXT: &str = r#""content":[{"type":"text","text":""#;

#[inline(always)]
pub(crate) fn write_text_result(
    w: &mut Writer<'_>,
    text: impl FnOnce(&mut Writer<'_>),
    is_error: bool,
) {
    w.raw(OPEN_TEXT);
    text(w);
    close_text(w, is_error);
}

#[tuning::for_size(inline(never))]
fn close_text(w: &mut Writer<'_>, is_error: bool) {
    const ENDING: &[u8] = br#""}],"isError":true"#;
    w.bytes(ENDING.split_at(if is_error { ENDING.len() } else { 3 }).0);
}

pub(super) fn text_result(
    words: impl PreparedText,
    is_error: bool,
) -> TextResult<impl PreparedText> {
    TextResult { words, is_error }
}

pub(super) struct TextResult<W> {
    words: W,
    is_error: bool,
}

impl<W: PreparedText> Members for TextResult<W> {
    fn purpose(&self) -> Purpose {
        Purpose::Result
    }

    fn write(&self, _: &Request<'_>, w: &mut Writer<'_>) {
        write_text_result(w, |w| self.words.write(w), self.is_error);
    }
}

/// Refuses a success without structure from a tool that promised some.
#[inline(always)]
pub(super) fn allow_unstructured(request: &Request<'_>) -> Result<(), Refusal<'static>> {
    missing_structure_error(request).map_or(Ok(()), |error| Err(error.plain()))
}

#[tuning::for_speed(inline)]
#[tuning::for_size(inline(never))]
fn missing_structure_error(request: &Request<'_>) -> Option<&'static ErrorTemplate> {
    request.tool()?.unstructured()
}

impl<T: Text> Answer<Call> for T {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        allow_unstructured(request)?;
        Ok(text_result(self.words(scratch.buffer)?, false))
    }

    fn prepare_err<'s>(
        &'s self,
        _: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        Ok(text_result(self.words(scratch.buffer)?, true))
    }
}

one_or_several!(Content<'_>, Call, blocks, failing_blocks);

fn blocks<'s>(
    blocks: &'s [Content<'s>],
    request: &Request<'s>,
) -> Result<impl Members + use<'s>, Refusal<'s>> {
    allow_unstructured(request)?;
    Ok(members(Purpose::Result, |request, w| {
        write_blocks(blocks, request, w)
    }))
}

fn failing_blocks<'s>(
    blocks: &'s [Content<'s>],
    _: &Request<'s>,
) -> Result<impl Members + use<'s>, Refusal<'s>> {
    Ok(members(Purpose::Result, |request, w| {
        write_blocks(blocks, request, w);
        w.raw(r#","isError":true"#);
    }))
}

pub(super) fn write_blocks(blocks: &[Content<'_>], request: &Request<'_>, w: &mut Writer<'_>) {
    w.raw(r#""content":["#);
    w.each(blocks, |w, block| block.write(w, request.revision()));
    w.raw("]");
}
