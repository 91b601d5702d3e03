//! picomcp, on the path that its server runs.

use super::{Contestant, Hint, Reading};
use picomcp::{Argument, Buffers, Engine, Prompt, Resource, Server, Template, Tools};
use std::hint::black_box;

/// The tools that the recorded clients called.
#[derive(Tools, Debug)]
#[expect(dead_code, reason = "contestants are compared through Debug")]
pub enum Tool<'a> {
    /// Returns the text.
    Echo { text: &'a str },
    /// Adds two numbers.
    Add { a: f64, b: f64 },
    /// Takes nothing.
    Noargs,
    /// Reports progress.
    Progress { steps: u32, delay_ms: Option<u32> },
    /// Asks first.
    Confirm,
    /// Changes a resource.
    Touch,
}

static SERVER: Server = Server::new("bench", "1.0.0")
    .tools(Tool::LIST)
    .resources(&[Resource::new("demo://readme", "readme")])
    .templates(&[Template::new("demo://items/{name}", "item")])
    .prompts(&[Prompt::new("greet").arguments(&[Argument::required("name")])])
    .completions();

pub struct Ours(Engine<'static>);

impl Ours {
    pub fn new() -> Self {
        let mut engine = Engine::new(Buffers {
            frame: &mut [],
            output: &mut [],
            scratch: &mut [],
        });
        // Calls of the legacy era need a handshake before them.
        let mut handshake = *br#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{
            "protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"","version":""}}}"#;
        engine.__examine(&mut handshake, &SERVER);
        Self(engine)
    }
}

impl Contestant for Ours {
    fn parse<const READ: bool>(&mut self, frame: &mut [u8], _: Hint) -> Option<Reading> {
        // The server is hidden from the optimizer, as it is behind a real connection.
        let (request, is_call) = self.0.__examine(frame, black_box(&SERVER));
        let call = is_call.then(|| request.parse::<Tool>()).flatten();
        black_box((&request, &call));
        let id = READ.then(|| request.id()).filter(|id| !id.is_null())?;
        Some(Reading {
            id: id.as_str().or(id.as_number().map(|id| id.as_str()))?.into(),
            is_modern: !request.revision().is_legacy(),
            uri: request.uri().into(),
            call: format!("{call:?}"),
        })
    }
}
