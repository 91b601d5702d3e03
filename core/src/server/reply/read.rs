//! The contents of resources, and lists of them.

use super::answer::{Answer, one_or_several};
use super::failure::internal_error;
use super::structured::{Structured, unsendable};
use super::text::{PreparedText, Text};
use crate::catalog::{Cache, RawObject, Resource};
use crate::json::Writer;
use crate::json::ser::Windowed;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::server::context::Scratch;
use crate::server::frame::{Members, members};
use crate::server::kind::{ListResources, Read};
use crate::server::request::Request;
use crate::server::{page, refusals};
use serde::Serialize;

/// What is at a URI. Plain text or bytes answer a read more briefly, with its URI and MIME type.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Contents<'a> {
    uri: &'a str,
    mime_type: &'a str,
    data: &'a [u8],
    is_text: bool,
    meta: Option<&'a RawObject<'a>>,
}

impl<'a> Contents<'a> {
    /// Text.
    pub const fn text(uri: &'a str, text: &'a str) -> Self {
        Self {
            uri,
            mime_type: "",
            data: text.as_bytes(),
            is_text: true,
            meta: None,
        }
    }

    /// Bytes.
    pub const fn blob(uri: &'a str, data: &'a [u8]) -> Self {
        Self {
            uri,
            mime_type: "",
            data,
            is_text: false,
            meta: None,
        }
    }

    /// Sets the MIME type.
    pub const fn mime_type(self, mime_type: &'a str) -> Self {
        Self { mime_type, ..self }
    }

    /// Sets its `_meta`.
    pub const fn meta(self, meta: &'a RawObject<'a>) -> Self {
        Self {
            meta: Some(meta),
            ..self
        }
    }

    pub(super) fn write(&self, w: &mut Writer<'_>) {
        open_entry(w, self.uri, self.mime_type, self.is_text);
        if self.is_text {
            w.escaped_bytes(self.data)
        } else {
            w.base64(self.data)
        }
        w.byte(b'"');
        if let Some(meta) = self.meta {
            meta.write(r#","_meta":"#, w);
        }
        w.byte(b'}');
    }
}

fn open_entry(w: &mut Writer<'_>, uri: &str, mime_type: &str, is_text: bool) {
    w.raw(r#"{"uri":"#);
    w.string(uri);
    w.optional(r#","mimeType":"#, mime_type);
    w.raw(if is_text {
        r#","text":""#
    } else {
        r#","blob":""#
    });
}

/// Writes the result of a read up to the text or Base64 of its only entry.
pub(super) fn open_only(request: &Request<'_>, w: &mut Writer<'_>, is_text: bool) {
    w.raw(r#""contents":["#);
    open_entry(
        w,
        request.uri(),
        request.readable().map_or("", |found| found.mime_type),
        is_text,
    );
}

/// What depends on a client's answers must not be kept.
pub(super) fn cache(request: &Request<'_>) -> Cache {
    let found = request.readable().filter(|_| !request.is_retry());
    found.map_or(Cache::NONE, |found| found.cache)
}

fn only<F: Fn(&mut Writer<'_>)>(
    request: &Request<'_>,
    is_text: bool,
    data: F,
) -> impl Members + use<F> {
    let cache = cache(request);
    members(Purpose::Result, move |request, w| {
        open_only(request, w, is_text);
        data(w);
        w.raw("\"}]");
        cache.write(w, request.revision());
    })
}

impl<T: Text> Answer<Read> for T {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        let words = self.words(scratch.buffer)?;
        Ok(only(request, true, move |w| words.write(w)))
    }

    fn prepare_err<'s>(
        &'s self,
        _: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        Ok(internal_error(self.words(scratch.buffer)?))
    }
}

impl<T: Serialize> Answer<Read> for Structured<T> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        let json =
            Windowed::new(&self.0, scratch.buffer, None).map_err(|error| unsendable(error, 0))?;
        Ok(only(request, true, move |w| json.write(w, true)))
    }
}

one_or_several!(@[] &[u8], Read, blob, |bytes| bytes);
one_or_several!(@[const N: usize] &[u8; N], Read, blob, |bytes| *bytes);
#[cfg(feature = "alloc")]
one_or_several!(@[] alloc::vec::Vec<u8>, Read, blob, |bytes| bytes);

fn blob<'s>(bytes: &'s [u8], request: &Request<'s>) -> Result<impl Members + use<'s>, Refusal<'s>> {
    Ok(only(request, false, |w| w.base64(bytes)))
}

one_or_several!(Contents<'_>, Read, entries);

fn entries<'s>(
    entries: &'s [Contents<'s>],
    request: &Request<'s>,
) -> Result<impl Members + use<'s>, Refusal<'s>> {
    let cache = cache(request);
    Ok(members(Purpose::Result, move |request, w| {
        w.raw(r#""contents":["#);
        w.each(entries, |w, entry| entry.write(w));
        w.raw("]");
        cache.write(w, request.revision());
    }))
}

/// Says that nothing is at the URI, with the error code of the client's revision.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct NotFound;

impl Answer<Read> for NotFound {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        _: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        Ok(refusals::not_found(request))
    }
}

one_or_several!(Resource<'_>, ListResources, list);

fn list<'s>(
    resources: &'s [Resource<'s>],
    request: &Request<'s>,
) -> Result<impl Members + use<'s>, Refusal<'s>> {
    page::select::<true>(request, &resources)?;
    Ok(members(Purpose::Result, move |request, w| {
        page::write::<true>(request, w, &resources)
    }))
}
