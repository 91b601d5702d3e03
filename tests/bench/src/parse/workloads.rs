//! The frames that are parsed, and the lead that picomcp is to have on each kind.

use crate::frames::{self, Spelling};
use anyhow::Result;
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const CALLS: usize = 200;
const TEXT_BYTES: usize = 4096;
/// As many frames of text as a pipe holds.
const TEXT_FRAMES: usize = 15;
const KEY_ORDERS: usize = 3;
const CJK: [&str; 5] = ["温度", "传感器", "読み取り", "센서", "。"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Workload {
    /// Calls of `add` and `echo`
    Compact,
    /// Those, with spaces
    Spaced,
    /// Those, with trace metadata
    Traced,
    /// Calls of `echo` with one escape
    Escaped,
    /// The recorded hosts' calls
    Hosts,
    /// The recorded clients' calls
    Calls,
    /// Every recorded client frame
    Recorded,
    /// Those, with their keys in random orders
    Shuffled,
    /// Legacy calls with two floats of up to 17 digits
    Floats,
    /// Calls with 4 KB of CJK text, written as \uXXXX
    Unicode,
    /// Calls with 4 KB of ASCII text
    Ascii,
    /// Calls with 4 KB of CJK text
    Cjk,
    /// Calls with 4 KB of text that is full of escapes
    Escapes,
}

/// Workloads with one target: the least speed against the fastest peer.
pub struct Group {
    pub title: &'static str,
    pub lead: f64,
    pub workloads: &'static [Workload],
}

pub const GROUPS: [Group; 5] = {
    use Workload::*;
    const fn group(title: &'static str, lead: f64, workloads: &'static [Workload]) -> Group {
        Group {
            title,
            lead,
            workloads,
        }
    }
    [
        group(
            "Tool calls",
            1.95,
            &[Compact, Spaced, Traced, Escaped, Hosts, Calls],
        ),
        group("All methods", 1.25, &[Recorded, Shuffled]),
        group("Floats", 1.1, &[Floats]),
        group("\\u text", 1.1, &[Unicode]),
        group("Other long text", 1.0, &[Ascii, Cjk, Escapes]),
    ]
};

impl Workload {
    pub fn title(self) -> &'static str {
        match self {
            Self::Compact => "Compact calls",
            Self::Spaced => "Calls with spaces",
            Self::Traced => "Calls with trace metadata",
            Self::Escaped => "Calls with an escape",
            Self::Hosts => "Hosts' calls",
            Self::Calls => "Clients' calls",
            Self::Recorded => "Clients' frames",
            Self::Shuffled => "Keys shuffled",
            Self::Floats => "Two floats",
            Self::Unicode => "4 KB of \\u text",
            Self::Ascii => "4 KB of ASCII",
            Self::Cjk => "4 KB of CJK",
            Self::Escapes => "4 KB of escapes",
        }
    }

    pub fn frames(self) -> Result<Vec<String>> {
        let mut rng = Rng::with_seed(2026);
        let calls = |spelling| -> Result<Vec<String>> {
            let calls = frames::calls(spelling, CALLS)?;
            Ok(calls.into_iter().map(|call| call.frame).collect())
        };
        let recorded = || frames::recorded("client-frames");
        Ok(match self {
            Self::Compact => calls(Spelling::Compact)?,
            Self::Spaced => calls(Spelling::Spaced)?,
            Self::Traced => calls(Spelling::Traced)?,
            Self::Escaped => calls(Spelling::Escaped)?,
            Self::Hosts => calls(Spelling::Host)?,
            Self::Calls => frames::tool_calls(recorded()?),
            Self::Recorded => recorded()?,
            Self::Shuffled => {
                let frames = recorded()?;
                let all = frames.iter().cycle().take(KEY_ORDERS * frames.len());
                all.map(|frame| Ok(shuffled(&serde_json::from_str(frame)?, &mut rng)))
                    .collect::<Result<_>>()?
            }
            Self::Floats => (0..CALLS).map(|id| floats(id, &mut rng)).collect(),
            Self::Unicode => {
                let escape = |unit| format!("\\u{unit:04x}");
                let words = CJK.map(|word| String::from_iter(word.encode_utf16().map(escape)));
                texts(&words.each_ref().map(String::as_str), rng)
            }
            Self::Ascii => texts(&["the ", "sensor ", "reads ", "21.5 ", "degrees, "], rng),
            Self::Cjk => texts(&CJK, rng),
            // Like source code or a log: about one escape in six bytes.
            Self::Escapes => texts(
                &[
                    r"\n",
                    r"\t",
                    r#"\"name\": "#,
                    r"C:\\dir\\",
                    r"\u001b[0m",
                    "let x = 1;",
                    "value, ",
                ],
                rng,
            ),
        })
    }
}

/// A call without `_meta`, so that a latitude and a longitude are as much of it as they can be.
fn floats(id: usize, rng: &mut Rng) -> String {
    let arguments = json!({ "a": rng.f64() * 180.0 - 90.0, "b": rng.f64() * 360.0 - 180.0 });
    format!(
        r#"{{"method":"tools/call","params":{{"name":"add","arguments":{arguments}}},"jsonrpc":"2.0","id":{id}}}"#
    )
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

/// Calls of `echo` with a text of these `words`, which are already escaped.
fn texts(words: &[&str], mut rng: Rng) -> Vec<String> {
    let frame = |id| {
        let mut text = String::new();
        while text.len() < TEXT_BYTES {
            text += words[rng.usize(..words.len())];
        }
        frames::call(id, "echo", &format!(r#"{{"text":"{text}"}}"#))
    };
    (0..TEXT_FRAMES).map(frame).collect()
}
