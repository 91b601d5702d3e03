//! A stdio server that follows a script, and notes what it is sent.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Ran, new_path, run};

const PLAYER: &str = r#"
log=$1; shift
for step; do
  case $step in
    '<') IFS= read -r line || exit; printf '%s\n' "$line" >>"$log" ;;
    '!'*) eval "${step#!}" ;;
    *) printf '%s\n' "$step" ;;
  esac
done
trap '' TERM
while IFS= read -r line; do printf '%s\n' "$line" >>"$log"; done
"#;

pub struct Script {
    pub command: Vec<String>,
    log: PathBuf,
    /// The client numbers its requests from 1.
    id: u32,
}

pub fn discovery() -> Value {
    json!({
        "supportedVersions": ["2026-07-28"],
        "capabilities": {"tools": {}, "resources": {}},
        "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "scripted", "version": "1"}},
    })
}

pub fn handshake() -> Value {
    json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "old", "version": "1"},
    })
}

/// A list with the one tool `t`.
pub fn tool(schema: Value) -> Value {
    json!({"tools": [{"name": "t", "inputSchema": schema}]})
}

pub fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

impl Script {
    pub fn new() -> Self {
        let log = new_path("jsonl");
        let command = ["sh", "-c", PLAYER, "sh", log.to_str().unwrap()];
        Self {
            command: command.map(String::from).into(),
            log,
            id: 0,
        }
    }

    pub fn modern() -> Self {
        Self::new().answer(discovery())
    }

    /// A modern server that is about to be sent a call of `t`.
    pub fn with_tool(schema: Value) -> Self {
        Self::modern().answer(tool(schema))
    }

    pub fn say(mut self, line: impl ToString) -> Self {
        self.command.push(line.to_string());
        self
    }

    pub fn shell(self, command: &str) -> Self {
        self.say(format!("!{command}"))
    }

    /// Reads a notification or a response.
    pub fn skip(self) -> Self {
        self.say("<")
    }

    /// Reads a request.
    pub fn take(mut self) -> Self {
        self.id += 1;
        self.skip()
    }

    pub fn reply(self, result: Value) -> Self {
        let id = self.id;
        self.say(json!({"jsonrpc": "2.0", "id": id, "result": result}))
    }

    pub fn answer(self, result: Value) -> Self {
        self.take().reply(result)
    }

    pub fn refuse(self, error: Value) -> Self {
        let id = self.id + 1;
        self.take()
            .say(json!({"jsonrpc": "2.0", "id": id, "error": error}))
    }

    /// Pins the era, since a slow start would make the client try both.
    pub fn run(&self, words: &[&str]) -> Ran {
        run(&[words, &["--era=modern"]].concat(), &self.command)
    }

    pub fn lines(&self) -> Vec<String> {
        let log = std::fs::read_to_string(&self.log).unwrap_or_default();
        log.lines().map(String::from).collect()
    }

    pub fn received(&self) -> Vec<Value> {
        (self.lines().iter().map(|line| line.parse().unwrap())).collect()
    }

    pub fn methods(&self) -> Vec<String> {
        let method = |message: &Value| message["method"].as_str().unwrap_or("response").into();
        self.received().iter().map(method).collect()
    }
}
