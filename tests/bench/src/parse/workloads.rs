//! The frames that are parsed.

use crate::cargo;
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::{env, fs};

const TEXT_BYTES: usize = 4096;
/// As many frames of text as a pipe holds.
const TEXT_FRAMES: usize = 15;
const KEY_ORDERS: usize = 3;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Workload {
    /// Every recorded client frame
    Recorded,
    /// Those, with their keys in random orders
    Shuffled,
    /// The calls of tools among them
    Calls,
    /// Calls with 4 KB of ASCII text
    Ascii,
    /// Calls with 4 KB of CJK text
    Cjk,
    /// Calls with 4 KB of text that is full of escapes
    Escapes,
}

impl Workload {
    pub fn title(self) -> &'static str {
        match self {
            Self::Recorded => "Client frames",
            Self::Shuffled => "Keys shuffled",
            Self::Calls => "Tool calls only",
            Self::Ascii => "4 KB of ASCII",
            Self::Cjk => "4 KB of CJK",
            Self::Escapes => "4 KB of escapes",
        }
    }

    pub fn is_from_clients(self) -> bool {
        matches!(self, Self::Recorded | Self::Shuffled | Self::Calls)
    }

    pub fn frames(self) -> Result<Vec<String>> {
        let mut rng = Rng::with_seed(2026);
        Ok(match self {
            Self::Recorded => recorded()?,
            Self::Calls => {
                let mut frames = recorded()?;
                frames.retain(|frame| frame.contains(r#""method":"tools/call""#));
                frames
            }
            Self::Shuffled => {
                let frames = recorded()?;
                let all = frames.iter().cycle().take(KEY_ORDERS * frames.len());
                all.map(|frame| Ok(shuffled(&serde_json::from_str(frame)?, &mut rng)))
                    .collect::<Result<_>>()?
            }
            Self::Ascii => texts(&["the ", "sensor ", "reads ", "21.5 ", "degrees, "], rng),
            Self::Cjk => texts(&["温度", "传感器", "読み取り", "센서", "。"], rng),
            // Like source code or a log: about one escape in six bytes.
            Self::Escapes => texts(
                &[
                    "\n",
                    "\t",
                    "\"name\": ",
                    "C:\\dir\\",
                    "\u{1b}[0m",
                    "let x = 1;",
                    "value, ",
                ],
                rng,
            ),
        })
    }
}

fn recorded() -> Result<Vec<String>> {
    let data = env::var_os("PICOMCP_TEST_DATA")
        .map_or_else(|| cargo::repository().join("../shared"), PathBuf::from);
    let folder = data.join("client-frames");
    let entries = fs::read_dir(&folder).with_context(|| {
        format!(
            "no recorded frames at {}: set PICOMCP_TEST_DATA to the folder that holds client-frames/",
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

fn shuffled(value: &Value, rng: &mut Rng) -> String {
    let Value::Object(object) = value else {
        return value.to_string();
    };
    let mut members: Vec<_> = object
        .iter()
        .map(|(key, value)| format!("{}:{}", json!(key), shuffled(value, rng)))
        .collect();
    rng.shuffle(&mut members);
    format!("{{{}}}", members.join(","))
}

fn texts(words: &[&str], mut rng: Rng) -> Vec<String> {
    let frame = |id| {
        let (mut text, mut length) = (String::new(), 0);
        while length < TEXT_BYTES {
            let word = words[rng.usize(..words.len())];
            text += word;
            length += json!(word).to_string().len() - 2;
        }
        call(id, "echo", &json!({ "text": text }).to_string())
    };
    (0..TEXT_FRAMES).map(frame).collect()
}

/// A `tools/call` of 2026-07-28, laid out as the TypeScript client does.
pub fn call(id: usize, tool: &str, arguments: &str) -> String {
    request(
        id,
        "tools/call",
        &format!(r#""name":"{tool}","arguments":{arguments},"#),
    )
}

/// `members` go before `_meta`, and so end with a comma.
pub fn request(id: usize, method: &str, members: &str) -> String {
    const META: &str = concat!(
        r#"{"io.modelcontextprotocol/protocolVersion":"2026-07-28","#,
        r#""io.modelcontextprotocol/clientInfo":{"name":"driver","version":"1.0.0"},"#,
        r#""io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{}}}}"#
    );
    format!(
        r#"{{"method":"{method}","params":{{{members}"_meta":{META}}},"jsonrpc":"2.0","id":{id}}}"#
    )
}
