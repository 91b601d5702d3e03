//! Frames to measure with: recorded ones, and calls whose ids and values vary.

use crate::cargo;
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::{env, fs};

const META: &str = concat!(
    r#""io.modelcontextprotocol/protocolVersion":"2026-07-28","#,
    r#""io.modelcontextprotocol/clientInfo":{"name":"driver","version":"1.0.0"},"#,
    r#""io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{}}}"#
);
const WORDS: [&str; 8] = [
    "the",
    "pump",
    "in",
    "greenhouse",
    "reads",
    "21.5",
    "degrees,",
    "Tuesday",
];

/// How a call is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Compact,
    /// With a space after each comma and colon, as Python's `json.dumps` writes.
    Spaced,
    /// With W3C trace context in `_meta`.
    Traced,
    /// A text with one escape.
    Escaped,
    /// As one of the recorded hosts wrote it.
    Host,
}

/// A call of `add` or `echo`, and the text that answers it.
pub struct Call {
    pub frame: String,
    pub answer: String,
}

/// The same on every run. Their ids count up from 0.
pub fn calls(spelling: Spelling, count: usize) -> Result<Vec<Call>> {
    let rng = &mut Rng::with_seed(2026);
    let hosts = match spelling {
        Spelling::Host => tool_calls(recorded("host-frames")?),
        _ => Vec::new(),
    };
    let call = |id: usize| {
        let (tool, arguments, answer) = match spelling {
            Spelling::Escaped => {
                let special = ["\n", "\"", "\\", "\t"][rng.usize(..4)];
                echo(sentence(rng) + special + &sentence(rng))
            }
            _ if spelling == Spelling::Host || rng.bool() => {
                let (a, b) = (integer(rng), integer(rng));
                ("add", json!({ "a": a, "b": b }), (a + b).to_string())
            }
            _ => echo(sentence(rng)),
        };
        let members = format!(r#""name":"{tool}","arguments":{arguments},"#);
        let frame = match spelling {
            Spelling::Host => revised(&hosts[id % hosts.len()], id, &arguments)?,
            Spelling::Spaced => spaced(&either_layout(id, &members, "", rng)),
            Spelling::Traced => either_layout(id, &members, &trace_context(rng), rng),
            _ => either_layout(id, &members, "", rng),
        };
        Ok(Call { frame, answer })
    };
    (0..count).map(call).collect()
}

fn echo(text: String) -> (&'static str, Value, String) {
    ("echo", json!({ "text": text }), text)
}

/// One to six words.
fn sentence(rng: &mut Rng) -> String {
    let words = (0..rng.usize(1..=6)).map(|_| WORDS[rng.usize(..WORDS.len())]);
    Vec::from_iter(words).join(" ")
}

/// Up to six digits, and negative one time in four.
fn integer(rng: &mut Rng) -> i32 {
    let limit = 10i32.pow(rng.u32(1..=6));
    rng.i32(-limit / 3..limit)
}

fn trace_context(rng: &mut Rng) -> String {
    let (trace, span, user) = (rng.u128(..), rng.u64(..), rng.u16(..));
    format!(
        r#","traceparent":"00-{trace:032x}-{span:016x}-01","tracestate":"vendor={span:x}","baggage":"userId={user}""#
    )
}

/// A call with its members in the order of the TypeScript client, or of the Python one.
fn either_layout(id: usize, members: &str, more_meta: &str, rng: &mut Rng) -> String {
    let params = format!(r#""params":{{{members}"_meta":{{{META}{more_meta}}}}}"#);
    if rng.bool() {
        format!(r#"{{"method":"tools/call",{params},"jsonrpc":"2.0","id":{id}}}"#)
    } else {
        format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call",{params}}}"#)
    }
}

/// A recorded call with another id and other arguments.
fn revised(frame: &str, id: usize, arguments: &Value) -> Result<String> {
    let old: Value = serde_json::from_str(frame)?;
    let changes = [
        ("id", &old["id"], &json!(id)),
        ("arguments", &old["params"]["arguments"], arguments),
    ];
    changes
        .iter()
        .try_fold(frame.to_owned(), |frame, (key, old, new)| {
            let old = format!(r#""{key}":{old}"#);
            ensure!(frame.contains(&old), "no {old} in {frame}");
            Ok(frame.replacen(&old, &format!(r#""{key}":{new}"#), 1))
        })
}

/// `frame` must have no escapes.
fn spaced(frame: &str) -> String {
    let parts = frame.split('"').enumerate().map(|(place, part)| {
        if place % 2 == 0 {
            part.replace(',', ", ").replace(':', ": ")
        } else {
            part.into()
        }
    });
    Vec::from_iter(parts).join("\"")
}

/// A `tools/call` of 2026-07-28.
pub fn call(id: usize, tool: &str, arguments: &str) -> String {
    request(
        id,
        "tools/call",
        &format!(r#""name":"{tool}","arguments":{arguments},"#),
    )
}

/// `members` go before `_meta`, and so end with a comma.
pub fn request(id: usize, method: &str, members: &str) -> String {
    format!(
        r#"{{"method":"{method}","params":{{{members}"_meta":{{{META}}}}},"jsonrpc":"2.0","id":{id}}}"#
    )
}

pub fn tool_calls(mut frames: Vec<String>) -> Vec<String> {
    frames.retain(|frame| frame.contains(r#""method":"tools/call""#));
    frames
}

/// The lines of the `.jsonl` files in one folder of the test data.
pub fn recorded(name: &str) -> Result<Vec<String>> {
    let data = env::var_os("PICOMCP_TEST_DATA")
        .map_or_else(|| cargo::repository().join("../shared"), PathBuf::from);
    let folder = data.join(name);
    let entries = fs::read_dir(&folder).with_context(|| {
        format!(
            "no recorded frames at {}: set PICOMCP_TEST_DATA to the folder that holds {name}/",
            folder.display()
        )
    })?;
    let mut paths = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "jsonl"));
    paths.sort();
    let mut frames = Vec::new();
    for path in paths {
        let text = fs::read_to_string(path)?;
        frames.extend(text.split_terminator('\n').map(String::from));
    }
    ensure!(!frames.is_empty(), "no frames in {}", folder.display());
    Ok(frames)
}
