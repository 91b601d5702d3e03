//! Judges what the server wrote against what it read.

use super::FRAME;
use super::application::LINGERING;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// How many replies may bear one id.
#[derive(Default)]
struct Due {
    least: usize,
    most: usize,
}

/// Refuses these members if they stand twice, which a `Value` would hide.
#[derive(Deserialize)]
struct Unrepeated {
    #[serde(rename = "id")]
    _id: Option<IgnoredAny>,
    #[serde(rename = "method")]
    _method: Option<IgnoredAny>,
}

/// The line, if it is beyond doubt what the server will read from it.
fn plain(line: &[u8]) -> Option<Value> {
    serde_json::from_slice::<Unrepeated>(line).ok()?;
    serde_json::from_slice(line)
        .ok()
        .filter(|_| line.len() <= FRAME)
}

pub fn judge(read: &[u8], written: &[u8]) {
    let mut dues = HashMap::<String, Due>::new();
    // Each doubtful line may get one reply, under any id that could be made out in it.
    let (mut lines, mut doubtful) = (0, 0);
    let mut may_be_cancelled = false;
    let mut listened_later = HashSet::new();
    for line in read
        .rsplit(|byte| *byte == b'\n')
        .filter(|line| !line.iter().all(|byte| b" \t\r".contains(byte)))
    {
        lines += 1;
        let Some(frame) = plain(line) else {
            doubtful += 1;
            may_be_cancelled = true;
            continue;
        };
        let (id, method) = (&frame["id"], frame["method"].as_str());
        let is_response =
            frame.get("method").is_none() && frame.get("result").or(frame.get("error")).is_some();
        let listens = method == Some("subscriptions/listen");
        // `2.0` is the id 2, and `-0` is 0.
        let same_ids = id
            .as_f64()
            .map_or(id.to_string(), |id| (id + 0.0).to_string());
        let may_be_replaced = listens && !listened_later.insert(same_ids);
        let lingers = listens
            || LINGERING
                .iter()
                .any(|name| frame["params"]["name"] == *name);
        let due = dues.entry(id.to_string()).or_default();
        due.most += usize::from(!is_response);
        let may_lapse = may_be_replaced || (lingers && may_be_cancelled);
        due.least += usize::from(method.is_some() && (id.is_string() || id.is_i64()) && !may_lapse);
        may_be_cancelled |= matches!(
            method,
            Some("initialize" | "notifications/cancelled" | "notifications/picomcp/reset")
        );
    }

    let Some(replies) = replies(written) else {
        return;
    };
    assert!(replies.len() <= lines, "more replies than lines");
    let mut counts = HashMap::<String, usize>::new();
    for id in replies.iter().flatten() {
        *counts.entry(id.to_string()).or_default() += 1;
    }
    let excess = |(id, count): (&String, &usize)| {
        count.saturating_sub(dues.get(id).map_or(0, |due| due.most))
    };
    let shown = String::from_utf8_lossy(written);
    assert!(
        counts.iter().map(excess).sum::<usize>() <= doubtful,
        "a reply too many:\n{shown}"
    );
    for (id, due) in dues {
        assert!(
            counts.get(&id).unwrap_or(&0) >= &due.least,
            "no reply to {id}:\n{shown}"
        );
    }
}

/// Checks every frame, and returns the id of each reply: `None` if one is beyond serde_json.
fn replies(written: &[u8]) -> Option<Vec<Option<Value>>> {
    let written = str::from_utf8(written).expect("output is UTF-8");
    assert!(written.is_empty() || written.ends_with('\n'), "{written}");
    let mut ids = Vec::new();
    for line in written.split_terminator('\n') {
        let frame = match serde_json::from_str::<Value>(line) {
            Err(error) if error.to_string().starts_with("number out of range") => return None,
            frame => frame.unwrap_or_else(|error| panic!("{error}: {line}")),
        };
        let id = frame.get("id");
        let kinds = ["method", "result", "error"].map(|name| frame.get(name));
        let is_sound = match kinds {
            [Some(method), None, None] => {
                method.is_string() && frame.get("params").is_none_or(Value::is_object)
            }
            [None, Some(result), None] => result.is_object() && id.is_some(),
            [None, None, Some(error)] => error["code"].is_i64() && error["message"].is_string(),
            _ => false,
        };
        let is_id = |id: &Value| id.is_string() || id.as_f64().is_some_and(|id| id.fract() == 0.0);
        assert!(
            is_sound && frame["jsonrpc"] == "2.0" && id.is_none_or(is_id),
            "{line}"
        );
        if kinds[0].is_none() {
            ids.push(id.cloned());
        }
    }
    Some(ids)
}
