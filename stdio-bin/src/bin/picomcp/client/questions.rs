//! Answers a server's questions, from the flags or else from the terminal.

use std::io::{self, IsTerminal};

use serde_json::{Map, Value, json};

use super::arguments::Argument;
use super::failure::Failure;
use super::progress;
use super::prompts::{self, Content};
use super::schema::{Property, Schema};
use super::text::{printable, str_of};
use crate::terminal;

#[derive(Clone, Default, clap::Args)]
pub struct Answers {
    /// Confirm whatever the server asks to have confirmed
    #[arg(long, short)]
    yes: bool,
    /// Fill in a field of the server's questions
    #[arg(long, value_name = "NAME=VALUE", value_parser = Argument::parse)]
    answer: Vec<Argument>,
}

impl Answers {
    /// The result of an `elicitation/create` from `server`. A file in an answer may have `limit` bytes.
    pub fn elicit(&self, server: &str, params: &Value, limit: u32) -> Result<Value, Failure> {
        let mut question = printable(&format!("{server} asks: {}", str_of(&params["message"])));
        let is_url = params["mode"] == "url";
        if is_url {
            // Escaped further, so that one address cannot pass for another.
            let url = str_of(&params["url"]).as_bytes().escape_ascii();
            question += &format!("\nOpen {url}");
        }
        let schema = Schema::new(&params["requestedSchema"]);
        let fields = schema.properties();
        let mut given = Map::new();
        for field in &fields {
            if let Some(answer) = self.answer.iter().rfind(|answer| answer.name == field.name) {
                let value = answer.value(&field.schema, limit).map_err(Failure::Usage)?;
                given.insert(field.name.into(), value);
            }
        }

        let content = if let Some(content) = self.complete(&fields, given.clone()) {
            if is_url {
                progress::note(&question);
            }
            Some(content)
        } else if io::stdin().is_terminal() && io::stderr().is_terminal() {
            progress::clear();
            ask(&question, &fields, given).map_err(|error| match error.kind() {
                io::ErrorKind::Interrupted => Failure::Interrupted,
                _ => Failure::Failed(format!("cannot read the answer: {error}")),
            })?
        } else {
            let flags = match is_confirmation(&fields) {
                true => "--yes".into(),
                false => format!("--answer for each of{}", schema.usage()),
            };
            let hint = format!("Run this on a terminal, or pass {flags}");
            return Err(Failure::Failed(format!("{question}\n{hint}")));
        };
        Ok(match content {
            Some(_) if is_url => json!({"action": "accept"}),
            Some(content) => json!({"action": "accept", "content": Value::from(content)}),
            None => json!({"action": "decline"}),
        })
    }

    /// The content, if the flags settle the question.
    fn complete(&self, fields: &[Property<'_>], mut given: Map<String, Value>) -> Content {
        if given.is_empty() && !self.yes {
            return None;
        }
        for field in fields {
            if given.contains_key(field.name) {
                continue;
            }
            let value = match field.schema.get("default") {
                // A default of true would confirm without the flag.
                _ if is_boolean(field) && (field.is_required || fields.len() == 1) => {
                    self.yes.then_some(Value::Bool(true))?
                }
                _ if !field.is_required => continue,
                Value::Null => return None,
                default => default.clone(),
            };
            given.insert(field.name.into(), value);
        }
        Some(given)
    }
}

fn is_boolean(field: &Property<'_>) -> bool {
    field.schema.types() == ["boolean"]
}

/// Whether yes or no is the whole answer.
fn is_confirmation(fields: &[Property<'_>]) -> bool {
    fields.len() <= 1 && fields.iter().all(is_boolean)
}

fn ask(question: &str, fields: &[Property<'_>], given: Map<String, Value>) -> io::Result<Content> {
    terminal::note(question);
    if !is_confirmation(fields) {
        return prompts::form(fields, given);
    }
    let Some(field) = fields.first() else {
        return Ok(prompts::confirm("Continue?", false)?.then(Map::new));
    };
    let mut content = Map::new();
    let prompt = prompts::label(field);
    content.insert(field.name.into(), prompts::confirm(&prompt, false)?.into());
    Ok(Some(content))
}
