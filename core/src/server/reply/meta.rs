//! Results with a `_meta` of the application's.

use super::Answer;
use super::structured::serialize;
use super::text::UNSENDABLE;
use crate::json::{self, Writer};
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::server::context::Scratch;
use crate::server::frame::{Members, end_meta};
use crate::server::request::Request;
use serde::Serialize;

/// An answer, and an object whose members go in its result's `_meta`. That object must fit in the
/// [scratch buffer](crate::Buffers::scratch). An error or a question goes without it.
///
/// ```
/// use picomcp::{Error, WithMeta, blocking::Reply, kind};
///
/// #[derive(serde::Serialize)]
/// struct Meta {
///     #[serde(rename = "com.example/elapsedMs")]
///     elapsed_ms: u32,
/// }
///
/// fn answer(reply: Reply<kind::Call, impl embedded_io::Write>) -> Result<(), Error> {
///     reply.send(WithMeta("Done.", Meta { elapsed_ms: 12 }))
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct WithMeta<A, M>(pub A, pub M);

pub(super) struct Extended<'s, M> {
    /// The members of `_meta`, without braces.
    meta: &'s [u8],
    inner: M,
}

impl<'s, M: Members> Extended<'s, M> {
    pub(super) fn new(inner: M, object: &'s [u8]) -> Result<Self, Refusal<'static>> {
        let [b'{', meta @ .., _] = object else {
            return Err(UNSENDABLE.about("its `_meta` is not an object"));
        };
        Ok(Self { meta, inner })
    }

    fn has_meta(&self) -> bool {
        !self.meta.is_empty() && self.inner.purpose() == Purpose::Result
    }
}

impl<M: Members> Members for Extended<'_, M> {
    fn purpose(&self) -> Purpose {
        if self.has_meta() {
            Purpose::ExtendedResult
        } else {
            self.inner.purpose()
        }
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        if self.has_meta() {
            let is_legacy = request.is_legacy();
            w.raw(if is_legacy { r#""_meta":{"# } else { "," });
            w.bytes(self.meta);
            if is_legacy {
                w.byte(b'}')
            } else {
                end_meta("complete", w)
            }
            w.byte(b',');
        }
        self.inner.write(request, w);
    }

    fn has_next(&self) -> bool {
        self.inner.has_next()
    }

    fn advance(&mut self) {
        self.inner.advance();
    }
}

impl<A, M: Serialize> WithMeta<A, M> {
    /// Serializes the object into the start of `scratch`, and leaves it the rest.
    fn take_object<'s>(&self, scratch: &mut Scratch<'s>) -> Result<&'s [u8], Refusal<'static>> {
        let buffer = core::mem::take(&mut scratch.buffer);
        let length = serialize(&|buffer| json::to_slice(&self.1, buffer), buffer)?.len();
        let object;
        (object, scratch.buffer) = buffer.split_at_mut_checked(length).unwrap_or_default();
        Ok(object)
    }
}

impl<K, A: Answer<K>, M: Serialize> Answer<K> for WithMeta<A, M> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        mut scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        let object = self.take_object(&mut scratch)?;
        Extended::new(self.0.prepare(request, scratch)?, object)
    }

    fn prepare_err<'s>(
        &'s self,
        request: &Request<'s>,
        mut scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        let object = self.take_object(&mut scratch)?;
        Extended::new(self.0.prepare_err(request, scratch)?, object)
    }
}
