//! General JSON parsers, each making one borrowed, typed pass for the fields that picomcp takes.
//!
//! The arguments of all tools share one struct, so that no peer needs a second pass when they come
//! before the tool's name.

use super::ours::Tool;
use super::{Contestant, Hint, Reading};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::borrow::Cow;
use std::fmt::Display;
use std::hint::black_box;

#[derive(Deserialize)]
struct Frame<'a, Id> {
    jsonrpc: &'a str,
    id: Option<Id>,
    method: Option<&'a str>,
    #[serde(borrow, default)]
    params: Params<'a>,
}

#[derive(Deserialize, Default)]
struct Params<'a> {
    name: Option<&'a str>,
    uri: Option<&'a str>,
    #[serde(borrow, default)]
    arguments: Arguments<'a>,
    #[serde(borrow, default, rename = "_meta")]
    meta: Meta<'a>,
}

#[derive(Deserialize, Default)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<&'a str>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<IgnoredAny>,
    #[serde(rename = "progressToken")]
    _progress_token: Option<u64>,
}

#[derive(Deserialize, Default)]
pub struct Arguments<'a> {
    #[serde(borrow, default)]
    text: Cow<'a, str>,
    a: Option<f64>,
    b: Option<f64>,
    steps: Option<u32>,
    delay_ms: Option<u32>,
}

impl Arguments<'_> {
    pub fn of(&self, tool: &str) -> Option<Tool<'_>> {
        Some(match tool {
            "echo" => Tool::Echo { text: &self.text },
            "add" => Tool::Add {
                a: self.a?,
                b: self.b?,
            },
            "noargs" => Tool::Noargs,
            "progress" => Tool::Progress {
                steps: self.steps?,
                delay_ms: self.delay_ms,
            },
            "confirm" => Tool::Confirm,
            "touch" => Tool::Touch,
            _ => return None,
        })
    }
}

impl<Id: Display> Frame<'_, Id> {
    fn read<const READ: bool>(&self) -> Option<Reading> {
        let params = &black_box(self).params;
        let is_call = self.jsonrpc == "2.0" && self.method? == "tools/call";
        let call = is_call.then(|| params.arguments.of(params.name?)).flatten();
        black_box(&call);
        let id = self.id.as_ref().filter(|_| READ)?;
        Some(Reading {
            id: id.to_string(),
            is_modern: params.meta.version == Some("2026-07-28")
                && params.meta.capabilities.is_some(),
            uri: params.uri.unwrap_or_default().into(),
            call: format!("{call:?}"),
        })
    }
}

/// One way to call one library.
pub trait Library {
    fn decode<'a, T: Deserialize<'a>>(&mut self, frame: &'a mut [u8]) -> Option<T>;
}

impl<L: Library> Contestant for L {
    fn parse<const READ: bool>(&mut self, frame: &mut [u8], hint: Hint) -> Option<Reading> {
        if hint.id_is_text {
            self.decode::<Frame<&str>>(frame)?.read::<READ>()
        } else {
            self.decode::<Frame<u64>>(frame)?.read::<READ>()
        }
    }
}

pub struct Sonic;

impl Library for Sonic {
    fn decode<'a, T: Deserialize<'a>>(&mut self, frame: &'a mut [u8]) -> Option<T> {
        sonic_rs::from_slice(frame).ok()
    }
}

/// Keeps its buffers between frames.
#[derive(Default)]
pub struct SimdJson(simd_json::Buffers);

impl Library for SimdJson {
    fn decode<'a, T: Deserialize<'a>>(&mut self, frame: &'a mut [u8]) -> Option<T> {
        simd_json::serde::from_slice_with_buffers(frame, &mut self.0).ok()
    }
}

pub struct SerdeJsonBytes;

impl Library for SerdeJsonBytes {
    fn decode<'a, T: Deserialize<'a>>(&mut self, frame: &'a mut [u8]) -> Option<T> {
        serde_json::from_slice(frame).ok()
    }
}

/// Checks UTF-8 with vectors first, which spares serde_json a check of each string.
pub struct SerdeJsonText;

impl Library for SerdeJsonText {
    fn decode<'a, T: Deserialize<'a>>(&mut self, frame: &'a mut [u8]) -> Option<T> {
        serde_json::from_str(simdutf8::basic::from_utf8(frame).ok()?).ok()
    }
}

/// Holds the buffer that strings are unescaped into.
pub struct SerdeJsonCore(pub Vec<u8>);

impl Library for SerdeJsonCore {
    fn decode<'a, T: Deserialize<'a>>(&mut self, frame: &'a mut [u8]) -> Option<T> {
        let (value, _) = serde_json_core::from_slice_escaped(frame, &mut self.0).ok()?;
        Some(value)
    }
}
