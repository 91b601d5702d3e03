//! rmcp, the official SDK: its message type, and then the arguments from the map in that.

use super::peers::Arguments;
use super::{Contestant, Hint, Reading};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetMeta};
use serde::Deserialize;
use std::hint::black_box;

pub struct Rmcp;

impl Contestant for Rmcp {
    fn parse<const READ: bool>(&mut self, frame: &mut [u8], _: Hint) -> Option<Reading> {
        let ClientJsonRpcMessage::Request(message) = black_box(serde_json::from_slice(frame).ok()?)
        else {
            return None;
        };
        let arguments;
        let mut call = None;
        if let ClientRequest::CallToolRequest(request) = &message.request {
            arguments = match &request.params.arguments {
                Some(map) => Arguments::deserialize(map).ok()?,
                None => Arguments::default(),
            };
            call = arguments.of(&request.params.name);
        }
        black_box(&call);
        READ.then(|| Reading {
            id: message.id.to_string(),
            is_modern: message.request.get_meta().protocol_version().is_some(),
            uri: match &message.request {
                ClientRequest::ReadResourceRequest(request) => request.params.uri.clone(),
                _ => String::new(),
            },
            call: format!("{call:?}"),
        })
    }
}
