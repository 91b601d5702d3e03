//! The pieces of a result whose data comes a part at a time.

use super::call::{OPEN_TEXT, allow_unstructured};
use super::content::{NO_AUDIO, open_media};
use super::read;
use super::text::UNSENDABLE;
use crate::Cache;
use crate::json::search;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::server::frame::{Members, members};
use crate::server::request::Request;
use crate::wire::Revision;

pub(crate) const NOT_UTF8: &str = "its text is not UTF-8";
pub(crate) const SOURCE_FAILED: &str = "its source could not be read";
const INTERRUPTED: &str = "writing it was interrupted";

#[derive(Clone, Copy)]
pub(crate) enum Medium<'a> {
    ToolText,
    ToolMedia { is_audio: bool, mime_type: &'a str },
    ResourceText,
    ResourceBlob,
}

#[derive(Clone, Copy)]
pub(crate) enum StreamState {
    Open,
    /// The data is wrong, but what has been written can be closed.
    Invalid(&'static str),
    /// What has been written, if anything, cannot be closed. This goes out in a frame of its own.
    Broken(Refusal<'static>),
}

pub(crate) struct StreamEncoder {
    is_tool: bool,
    is_text: bool,
    /// The start of a character or of a Base64 group.
    carry: [u8; 4],
    carried: usize,
    pub(crate) state: StreamState,
}

impl StreamEncoder {
    pub(crate) fn new(medium: Medium<'_>, request: &Request<'_>) -> Self {
        let is_tool = matches!(medium, Medium::ToolText | Medium::ToolMedia { .. });
        let allowed = match medium {
            Medium::ToolMedia { is_audio: true, .. }
                if !request.revision().knows(Revision::V2025_03_26) =>
            {
                Err(UNSENDABLE.about(NO_AUDIO))
            }
            _ if is_tool => allow_unstructured(request),
            _ => Ok(()),
        };
        let is_text = matches!(medium, Medium::ToolText | Medium::ResourceText);
        Self {
            is_tool,
            is_text,
            carry: [0; 4],
            carried: 0,
            state: allowed.map_or_else(StreamState::Broken, |()| StreamState::Open),
        }
    }

    pub(crate) fn opening(medium: Medium<'_>) -> impl Members {
        members(Purpose::Result, move |request, w| match medium {
            Medium::ToolText => w.raw(OPEN_TEXT),
            Medium::ToolMedia {
                is_audio,
                mime_type,
            } => {
                w.raw(r#""content":["#);
                open_media(w, is_audio, mime_type);
            }
            Medium::ResourceText => read::open_only(request, w, true),
            Medium::ResourceBlob => read::open_only(request, w, false),
        })
    }

    /// Takes the next data and returns the piece for it. Until the state that is also returned is
    /// put back, the stream counts as interrupted.
    pub(crate) fn piece<'d>(
        &mut self,
        mut data: &'d [u8],
    ) -> Option<(impl Members + use<'d>, StreamState)> {
        let StreamState::Open = self.state else {
            return None;
        };
        let (mut joined, mut length) = (self.carry, self.carried);
        let whole = match joined {
            _ if length == 0 => 0,
            [lead, ..] if self.is_text => lead.leading_ones() as usize,
            _ => 3,
        };
        let taken = search::copy(joined.get_mut(length..whole).unwrap_or_default(), data);
        length += taken;
        data = data.get(taken..).unwrap_or_default();
        if length < whole {
            (self.carry, self.carried) = (joined, length);
            return None;
        }
        let (usable, is_valid) = match str::from_utf8(data) {
            _ if !self.is_text => (data.len() / 3 * 3, true),
            _ if joined.get(..length).and_then(search::text).is_none() => {
                self.state = StreamState::Invalid(NOT_UTF8);
                return None;
            }
            Ok(_) => (data.len(), true),
            Err(error) => (error.valid_up_to(), error.error_len().is_none()),
        };
        let (body, rest) = data.split_at_checked(usable).unwrap_or_default();
        self.carried = search::copy(&mut self.carry, rest);
        self.state = StreamState::Broken(UNSENDABLE.about(INTERRUPTED));
        let is_text = self.is_text;
        let piece = members(Purpose::Result, move |_, w| {
            for part in [joined.get(..length).unwrap_or_default(), body] {
                if is_text {
                    w.escaped_bytes(part)
                } else {
                    w.base64(part)
                }
            }
        });
        Some((
            piece,
            if is_valid {
                StreamState::Open
            } else {
                StreamState::Invalid(NOT_UTF8)
            },
        ))
    }

    /// Makes the answer fail if some `Display` did.
    pub(crate) fn note_formatting(&mut self, outcome: core::fmt::Result) {
        if let (Err(_), StreamState::Open) = (outcome, self.state) {
            self.state = StreamState::Invalid("its text could not be formatted");
        }
    }

    /// The last piece, or else the error to send after leaving the frame unreadable.
    pub(crate) fn ending<'e>(
        &'e self,
        request: &Request<'_>,
        failure: Option<&'e str>,
    ) -> Result<impl Members + use<'e>, Refusal<'e>> {
        let failure = match self.state {
            StreamState::Broken(error) => return Err(error),
            StreamState::Invalid(reason) => Some(reason),
            StreamState::Open => {
                failure.or((self.is_text && self.carried != 0).then_some(NOT_UTF8))
            }
        };
        // A resource has no `isError`, so a cut one that was closed would pass as whole.
        let cache: Option<Cache> = match failure {
            _ if self.is_tool => None,
            Some(reason) => return Err(UNSENDABLE.about(reason)),
            None => Some(read::cache(request)),
        };
        Ok(members(Purpose::Result, move |request, w| {
            if !self.is_text {
                w.base64(self.carry.get(..self.carried).unwrap_or_default());
            }
            w.raw("\"}");
            if let Some(reason) = failure {
                w.raw(r#",{"type":"text","text":"The result is cut short: "#);
                w.escaped(reason);
                w.raw(r#""}],"isError":true"#);
            } else {
                w.raw("]");
            }
            if let Some(cache) = cache {
                cache.write(w, request.revision());
            }
        }))
    }
}
