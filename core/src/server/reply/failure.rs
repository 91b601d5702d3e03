//! Answers that say no.

use super::Answer;
use super::call::text_result;
use super::structured::serialize;
use super::text::{PreparedText, Text};
use crate::json;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::server::context::Scratch;
use crate::server::frame::{Members, members};
use crate::server::kind::{Call, Complete, ListResources, Prompt, Read};
use crate::server::request::Request;
use crate::wire::ErrorCode;
use serde::Serialize;

/// Says in [`Text`] why the work failed.
///
/// From a tool it is a result with `isError`, which the model reads. Otherwise it is error -32603.
/// Any error that displays goes in as `Failure(format_args!("{error}"))`.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Failure<T>(pub T);

impl<T: Text> Answer<Call> for Failure<T> {
    fn prepare<'s>(
        &'s self,
        _: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        Ok(text_result(self.0.words(scratch.buffer)?, true))
    }
}

/// A failure of a request that has no `isError`.
pub(super) fn internal_error(words: impl PreparedText) -> impl Members {
    members(Purpose::Error(ErrorCode::INTERNAL_ERROR), move |_, w| {
        words.write(w);
        w.raw("\"");
    })
}

macro_rules! as_internal_error {
    ($($kind:ty)*) => {$(
        impl<T: Text> Answer<$kind> for Failure<T> {
            fn prepare<'s>(&'s self, _: &Request<'s>, scratch: Scratch<'s>) -> Result<impl Members, Refusal<'s>> {
                Ok(internal_error(self.0.words(scratch.buffer)?))
            }
        }
    )*};
}
as_internal_error!(Read ListResources Prompt Complete);

/// A JSON-RPC error with a code of the application's choice. Hosts seldom show these to the model.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RpcError<'a, D = ()> {
    code: ErrorCode,
    message: &'a str,
    data: Option<D>,
}

impl<'a> RpcError<'a> {
    /// An error without data.
    pub const fn new(code: ErrorCode, message: &'a str) -> Self {
        Self {
            code,
            message,
            data: None,
        }
    }

    /// Adds `data`, whose JSON must fit in the [scratch buffer](crate::Buffers::scratch).
    pub const fn data<D: Serialize>(self, data: D) -> RpcError<'a, D> {
        RpcError {
            code: self.code,
            message: self.message,
            data: Some(data),
        }
    }
}

impl<K, D: Serialize> Answer<K> for RpcError<'_, D> {
    fn prepare<'s>(
        &'s self,
        _: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        let data = self
            .data
            .as_ref()
            .map(|data| serialize(&|scratch| json::to_slice(data, scratch), scratch.buffer));
        let (data, message) = (data.transpose()?, self.message);
        Ok(members(Purpose::Error(self.code), move |_, w| {
            w.escaped(message);
            w.raw("\"");
            if let Some(data) = &data {
                w.raw(r#","data":"#);
                w.bytes(data);
            }
        }))
    }
}
