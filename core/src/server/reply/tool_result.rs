//! One type for every result of a tool, on a heap.

use super::call::allow_unstructured;
use super::meta::{Extended, WithMeta};
use super::structured::{self, Structured, WithContent, unsendable};
use super::{Answer, Content, Failure, Text};
use crate::json::ser::to_vec;
use crate::json::{self, Encode, EncodeError, Value, Writer, encoder};
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::server::context::Scratch;
use crate::server::frame::{Members, members};
use crate::server::kind::Call;
use crate::server::request::Request;
use crate::wire::Revision;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use serde::Serialize;

/// Any result of a tool, owned. With it, the arms of one `match` have one type, and a handler can
/// be a function that uses `?`. It needs the feature `alloc`.
///
/// Make one with `into`, from [`Text`], [`Content`] or several, [`Structured`], [`WithContent`],
/// [`Failure`], or [`WithMeta`] of those. That copies what they borrow.
///
/// ```
/// use picomcp::{Structured, ToolResult, Tools};
/// use std::{error::Error, fs};
///
/// #[derive(Tools)]
/// enum Files<'a> {
///     Read { path: &'a str },
///     Lines { path: &'a str },
/// }
///
/// // Answer with `reply.send(handle(tool))`.
/// fn handle(tool: Files) -> Result<ToolResult, Box<dyn Error>> {
///     Ok(match tool {
///         Files::Read { path } => fs::read_to_string(path)?.into(),
///         Files::Lines { path } => Structured(Vec::from_iter(fs::read_to_string(path)?.lines())).into(),
///     })
/// }
/// ```
#[derive(Clone, Debug)]
pub struct ToolResult {
    /// `None` stands for the structured content as text.
    blocks: Option<Vec<Block>>,
    structured: Option<Scanned>,
    meta: Option<Vec<u8>>,
    is_error: bool,
    /// Why it cannot be sent.
    fault: Option<EncodeError>,
}

/// A block of content as JSON.
#[derive(Clone, Debug)]
struct Block {
    json: String,
    /// The first revision that has its kind, and what earlier ones get.
    fallback: Option<(Revision, String)>,
}

impl Block {
    fn new(content: &Content<'_>) -> Self {
        struct Encoded<'a>(&'a Content<'a>, Revision);

        impl Encode for Encoded<'_> {
            fn encode(&self, w: &mut Writer<'_>) {
                self.0.write(w, self.1);
            }
        }

        let json = |revision| {
            fmt::from_fn(|f| encoder::display(&Encoded(content, revision), f)).to_string()
        };
        let since = Some(content.since()).filter(|&since| since != Revision::V2024_11_05);
        Self {
            json: json(Revision::V2026_07_28),
            fallback: since.map(|since| (since, json(Revision::V2024_11_05))),
        }
    }

    fn json(&self, revision: Revision) -> &str {
        match &self.fallback {
            Some((since, json)) if !revision.knows(*since) => json,
            _ => &self.json,
        }
    }
}

impl ToolResult {
    const EMPTY: Self = Self {
        blocks: None,
        structured: None,
        meta: None,
        is_error: false,
        fault: None,
    };

    fn prepare_as<'s>(
        &'s self,
        is_error: bool,
        request: &Request<'s>,
        scratch: &'s mut [u8],
    ) -> Result<impl Members + use<'s>, Refusal<'s>> {
        if let Some(error) = self.fault {
            return Err(unsendable(error, 0));
        }
        let write_content = move |request: &Request<'_>, w: &mut Writer<'_>| {
            w.raw(r#""content":["#);
            let blocks = self.blocks.as_deref().unwrap_or_default();
            w.each(blocks, |w, block| w.raw(block.json(request.revision())));
            w.raw(if is_error { r#"],"isError":true"# } else { "]" });
        };
        let inner = match &self.structured {
            Some(scanned) => {
                let content = self.blocks.is_some().then_some(write_content);
                Ok(structured::prepare(scanned, content, request, scratch)?)
            }
            None => {
                if !is_error {
                    allow_unstructured(request)?;
                }
                Err(members(Purpose::Result, write_content))
            }
        };
        Extended::new(inner, self.meta.as_deref().unwrap_or(b"{}"))
    }
}

impl Answer<Call> for ToolResult {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        self.prepare_as(self.is_error, request, scratch.buffer)
    }

    fn prepare_err<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        self.prepare_as(true, request, scratch.buffer)
    }
}

/// JSON as the scanner leaves it, so that it can be checked against a schema when it is sent.
#[derive(Clone, Debug)]
struct Scanned(String);

impl Scanned {
    fn new(value: &impl Serialize) -> Result<Self, EncodeError> {
        let mut json = to_vec(value)?;
        json::parse(&mut json).map_err(|_| EncodeError::Custom)?;
        json.truncate(json.trim_ascii_end().len());
        String::from_utf8(json)
            .map(Self)
            .map_err(|_| EncodeError::Custom)
    }
}

impl Serialize for Scanned {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::scanned(&self.0).serialize(serializer)
    }
}

impl<T: Text> From<T> for ToolResult {
    fn from(text: T) -> Self {
        let mut owned = String::new();
        let fault = text.append(&mut owned).err().map(|_| EncodeError::Custom);
        Self {
            fault,
            ..Content::text(&owned).into()
        }
    }
}

impl<T: Text> From<Failure<T>> for ToolResult {
    fn from(Failure(text): Failure<T>) -> Self {
        Self {
            is_error: true,
            ..text.into()
        }
    }
}

impl From<&[Content<'_>]> for ToolResult {
    fn from(blocks: &[Content<'_>]) -> Self {
        Self {
            blocks: Some(blocks.iter().map(Block::new).collect()),
            ..Self::EMPTY
        }
    }
}

impl From<Content<'_>> for ToolResult {
    fn from(block: Content<'_>) -> Self {
        [block].into()
    }
}

impl<const N: usize> From<[Content<'_>; N]> for ToolResult {
    fn from(blocks: [Content<'_>; N]) -> Self {
        blocks.as_slice().into()
    }
}

impl From<Vec<Content<'_>>> for ToolResult {
    fn from(blocks: Vec<Content<'_>>) -> Self {
        blocks.as_slice().into()
    }
}

impl<T: Serialize> From<Structured<T>> for ToolResult {
    fn from(Structured(value): Structured<T>) -> Self {
        let scanned = Scanned::new(&value);
        Self {
            fault: scanned.as_ref().err().copied(),
            structured: scanned.ok(),
            ..Self::EMPTY
        }
    }
}

impl<T: Serialize> From<WithContent<'_, T>> for ToolResult {
    fn from(WithContent(structured, blocks): WithContent<'_, T>) -> Self {
        Self {
            blocks: Self::from(blocks).blocks,
            ..structured.into()
        }
    }
}

impl<A: Into<ToolResult>, M: Serialize> From<WithMeta<A, M>> for ToolResult {
    fn from(WithMeta(answer, meta): WithMeta<A, M>) -> Self {
        let (result, meta) = (answer.into(), to_vec(&meta));
        Self {
            fault: result.fault.or(meta.as_ref().err().copied()),
            meta: meta.ok(),
            ..result
        }
    }
}
