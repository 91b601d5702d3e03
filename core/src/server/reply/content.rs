//! The blocks of a tool's result or a prompt's message.

use super::Contents;
use super::annotations::Annotations;
use crate::Resource;
use crate::json::Writer;
use crate::wire::Revision;

pub(super) const NO_AUDIO: &str = "audio left out: MCP 2024-11-05 has none";

/// One block of a tool's result or of a prompt's [`Message`](crate::Message).
///
/// A client whose revision has no audio or no links gets text in their place.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Content<'a>(Block<'a>, Option<&'a Annotations<'a>>);

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum Block<'a> {
    Text(&'a str),
    Media {
        is_audio: bool,
        mime_type: &'a str,
        data: &'a [u8],
    },
    Link(&'a Resource<'a>),
    Embedded(Contents<'a>),
}

impl<'a> Content<'a> {
    /// Text.
    pub const fn text(text: &'a str) -> Self {
        Self(Block::Text(text), None)
    }

    /// A picture, from the bytes of its file.
    pub const fn image(mime_type: &'a str, data: &'a [u8]) -> Self {
        Self(
            Block::Media {
                is_audio: false,
                mime_type,
                data,
            },
            None,
        )
    }

    /// A sound, from the bytes of its file.
    pub const fn audio(mime_type: &'a str, data: &'a [u8]) -> Self {
        Self(
            Block::Media {
                is_audio: true,
                mime_type,
                data,
            },
            None,
        )
    }

    /// A resource that the client can read if it wants to.
    pub const fn link(resource: &'a Resource<'a>) -> Self {
        Self(Block::Link(resource), None)
    }

    /// A resource with its contents.
    pub const fn embedded(contents: Contents<'a>) -> Self {
        Self(Block::Embedded(contents), None)
    }

    /// Tells the client whom the block is for, and how much it matters.
    pub const fn annotations(self, annotations: &'a Annotations<'a>) -> Self {
        Self(self.0, Some(annotations))
    }

    /// The first revision that has this kind of block.
    pub(super) fn since(&self) -> Revision {
        match self.0 {
            Block::Media { is_audio: true, .. } => Revision::V2025_03_26,
            Block::Link(_) => Revision::V2025_06_18,
            _ => Revision::V2024_11_05,
        }
    }

    pub(super) fn write(&self, w: &mut Writer<'_>, revision: Revision) {
        match self.0 {
            Block::Text(text) => open_text(w, text),
            Block::Media { .. } if !revision.knows(self.since()) => open_text(w, NO_AUDIO),
            Block::Link(resource) if !revision.knows(self.since()) => open_text(w, resource.uri),
            Block::Media {
                is_audio,
                mime_type,
                data,
            } => {
                open_media(w, is_audio, mime_type);
                w.base64(data);
                w.raw("\"");
            }
            Block::Link(resource) => {
                resource.open(w, revision, r#","type":"resource_link","uri":"#)
            }
            Block::Embedded(contents) => {
                w.raw(r#"{"type":"resource","resource":"#);
                contents.write(w);
            }
        }
        if let Some(annotations) = self.1 {
            annotations.write(w);
        }
        w.raw("}");
    }
}

fn open_text(w: &mut Writer<'_>, text: &str) {
    w.raw(r#"{"type":"text","text":"#);
    w.string(text);
}

/// Writes a picture or a sound up to its Base64.
pub(super) fn open_media(w: &mut Writer<'_>, is_audio: bool, mime_type: &str) {
    w.optional(r#"{"type":"#, if is_audio { "audio" } else { "image" });
    w.raw(r#","mimeType":"#);
    w.string(mime_type);
    w.raw(r#","data":""#);
}

impl<'a> From<&'a str> for Content<'a> {
    fn from(text: &'a str) -> Self {
        Self::text(text)
    }
}
