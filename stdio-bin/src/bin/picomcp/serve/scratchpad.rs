//! Notes in memory, as tools, resources and a prompt.

use super::waits::Waits;
use picomcp::{
    Argument, Change, Content, Contents, Error, Failure, Message, NotFound, Prompt, Request,
    Resource, RpcError, Server, Suggestions, Template, Tools, wire::ErrorCode,
};
use picomcp_stdio::{Event, Handle, Reply, Stdio};
use std::collections::BTreeMap;

const MAX_NOTES: usize = 256;
const MAX_KEY: usize = 64;
#[cfg(feature = "tasks")]
const MAX_TASKS: usize = 256;
#[cfg(feature = "tasks")]
const TASK_BYTES: usize = 256;
const MIME_TYPE: &str = "text/plain";

#[derive(Tools)]
pub enum Tool<'a> {
    /// Stores a note, which can then be read at note://{key}.
    #[tool(idempotent)]
    NoteSet {
        /// Letters, digits and any of - . _ ~
        #[schema(length = 1..=MAX_KEY)]
        key: &'a str,
        #[schema(length = 0..=16384)]
        value: &'a str,
    },
    /// Deletes every note, once the user has confirmed.
    #[tool(destructive)]
    NoteClear,
    /// Waits, and reports progress.
    #[tool(read_only)]
    Wait {
        /// Milliseconds.
        #[schema(range = 0..=60_000)]
        ms: u32,
    },
}

pub const fn offer(server: Server<'static>) -> Server<'static> {
    const TEMPLATES: &[Template] = &[Template::new("note://{key}", "note")
        .description("A stored note.")
        .mime_type(MIME_TYPE)];
    const PROMPTS: &[Prompt] = &[Prompt::new("summarize_note")
        .description("Asks for a summary of a note.")
        .arguments(&[Argument::required("key").description("The note's key.")])];
    server
        .templates(TEMPLATES)
        .list_resources_on_request()
        .prompts(PROMPTS)
        .completions()
}

pub struct Scratchpad {
    notes: BTreeMap<String, String>,
    handle: Handle,
    waits: Waits,
}

fn uri(key: &str) -> String {
    format!("note://{key}")
}

impl Scratchpad {
    pub fn on(mut stdio: Stdio) -> (Stdio, Self) {
        let pad = Self {
            notes: BTreeMap::new(),
            handle: stdio.handle(),
            waits: Waits::new(stdio.handle()),
        };
        #[cfg(feature = "tasks")]
        let stdio = stdio.tasks(MAX_TASKS, TASK_BYTES);
        (stdio, pad)
    }

    pub fn call(&mut self, tool: Tool<'_>, reply: Reply<'_>) -> Result<(), Error> {
        match tool {
            Tool::NoteSet { key, value } => reply.send(self.set(key, value).map_err(Failure)),
            Tool::NoteClear => match reply.request().confirm("Delete every note?") {
                Ok(true) => reply.send(format_args!("Notes deleted: {}.", self.clear())),
                Ok(false) => reply.send("Nothing was deleted."),
                Err(question) => reply.send(question),
            },
            Tool::Wait { ms } => {
                if let Some(ticket) = reply.defer() {
                    self.waits.start(ticket, ms);
                }
                Ok(())
            }
        }
    }

    pub fn handle(&mut self, event: Event<'_>) -> Result<(), Error> {
        match event {
            Event::Read(reply) => {
                let note = self.note_at(&reply.request());
                reply.send(note.ok_or(NotFound))
            }
            Event::ListResources(reply) => {
                let uris: Vec<String> = self.notes.keys().map(|key| uri(key)).collect();
                let resources = uris
                    .iter()
                    .zip(self.notes.keys())
                    .map(|(uri, key)| Resource::new(uri, key).mime_type(MIME_TYPE));
                reply.send(resources.collect::<Vec<_>>().as_slice())
            }
            Event::Prompt(reply) => {
                let key = reply.request().argument("key").unwrap_or_default();
                let Some(note) = self.notes.get(key) else {
                    return reply.send(RpcError::new(
                        ErrorCode::INVALID_PARAMS,
                        &format!("no such note: {key}"),
                    ));
                };
                reply.send([
                    Message::user("Summarize this note."),
                    Message::user(Content::embedded(
                        Contents::text(&uri(key), note).mime_type(MIME_TYPE),
                    )),
                ])
            }
            Event::Complete(reply) => reply.send(Suggestions::matching(
                &self.notes.keys().collect::<Vec<_>>(),
            )),
            Event::Cancelled(ticket) => {
                self.waits.stop(ticket);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn note_at(&self, request: &Request<'_>) -> Option<&String> {
        self.notes.get(request.variable("key", &mut [0; MAX_KEY])?)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<String, String> {
        // Clients encode other characters in different ways, so their subscriptions would not match.
        if let Some(odd) = key
            .chars()
            .find(|c| !c.is_ascii_alphanumeric() && !"-._~".contains(*c))
        {
            return Err(format!(
                "`key`: expected ASCII letters, digits and any of - . _ ~, got {odd:?}"
            ));
        }
        if self.notes.len() >= MAX_NOTES && !self.notes.contains_key(key) {
            return Err(format!(
                "the scratchpad is full at {MAX_NOTES} notes: reuse a key, or call note_clear"
            ));
        }
        if self.notes.insert(key.into(), value.into()).is_none() {
            self.handle.announce(Change::Resources);
        }
        self.handle.announce(Change::Resource(&uri(key)));
        Ok(format!("Stored at {}.", uri(key)))
    }

    fn clear(&mut self) -> usize {
        let notes = std::mem::take(&mut self.notes);
        for key in notes.keys() {
            self.handle.announce(Change::Resource(&uri(key)));
        }
        if !notes.is_empty() {
            self.handle.announce(Change::Resources);
        }
        notes.len()
    }
}
