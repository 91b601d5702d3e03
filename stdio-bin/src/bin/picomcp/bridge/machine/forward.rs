//! The form in which a request goes to the board, and why one does not fit there.

use std::cmp::Reverse;
use std::fmt::Write as _;

use picomcp::json::{self, Quoted};

use super::{Field, Message};

const MAX_NAMED: usize = 8;
const MAX_NAME: usize = 64;

/// The request under the bridge's `id`, in the fullest form that is within `limit`, or else in the
/// shortest. With `supply_token` it asks for progress even if the host did not.
pub fn render(request: &Message, id: u64, supply_token: bool, limit: Option<usize>) -> String {
    let id = id.to_string();
    let fits = |text: &String| limit.is_none_or(|limit| text.len() <= limit);
    let best = |request: &Message| {
        let asking = supply_token.then(|| with_token(request, &id));
        asking.flatten().filter(fits).unwrap_or_else(|| {
            let token = host_token(request).map_or("null", |_| &id);
            request.with(&[(Field::Id, &id), (Field::OfferedToken, token)])
        })
    };
    let whole = Some(best(request)).filter(fits);
    whole.unwrap_or_else(|| best(&without_foreign_meta(request)))
}

/// The progress token that the host gave, as JSON.
pub fn host_token(request: &Message) -> Option<&str> {
    (request.get(Field::OfferedToken)).filter(|token| *token != "null")
}

fn with_token(request: &Message, id: &str) -> Option<String> {
    let token = format!(r#""progressToken":{id}"#);
    let (field, json) = match (request.get(Field::OfferedToken), request.get(Field::Meta)) {
        (Some(_), _) => (Field::OfferedToken, id.to_owned()),
        (None, Some("null" | "[]")) => (Field::Meta, format!("{{{token}}}")),
        (None, Some(meta)) => (Field::Meta, with_member(meta, &token)?),
        (None, None) => {
            let meta = format!(r#""_meta":{{{token}}}"#);
            (
                Field::Params,
                with_member(request.get(Field::Params)?, &meta)?,
            )
        }
    };
    Some(request.with(&[(Field::Id, id), (field, &json)]))
}

fn with_member(object: &str, member: &str) -> Option<String> {
    let open = object.strip_suffix('}')?;
    let comma = if open == "{" { "" } else { "," };
    Some(format!("{open}{comma}{member}}}"))
}

/// The members of a JSON object, with their values as JSON.
fn members(object: Option<&str>) -> Option<Vec<(String, String)>> {
    let mut copy = object?.as_bytes().to_vec();
    let object = json::parse(&mut copy).ok()?.as_object()?;
    Some(Vec::from_iter(
        object.map(|(name, value)| (name.to_owned(), value.to_string())),
    ))
}

fn without_foreign_meta(request: &Message) -> Message {
    let Some(meta) = members(request.get(Field::Meta)) else {
        return request.clone();
    };
    let kept: Vec<_> = (meta.iter().filter(|(name, _)| is_reserved(name)))
        .map(|(name, value)| format!("{}:{value}", Quoted(name)))
        .collect();
    request.replacing(Field::Meta, &format!("{{{}}}", kept.join(",")))
}

/// Whether the protocol defines this key of `_meta`, or keeps it for itself and its extensions.
fn is_reserved(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, _)) => matches!(
            prefix.split('.').nth(1),
            Some("modelcontextprotocol" | "mcp")
        ),
        None => matches!(
            key,
            "progressToken" | "traceparent" | "tracestate" | "baggage"
        ),
    }
}

/// Says what makes a request `length` bytes long at its shortest, where `limit` are allowed.
pub fn explain_length(request: &Message, length: usize, limit: usize) -> String {
    let excess = length - limit;
    let params = members(without_foreign_meta(request).get(Field::Params)).unwrap_or_default();
    let arguments = params.iter().find(|(name, _)| name == "arguments");
    let arguments = members(arguments.map(|(_, value)| &**value)).unwrap_or_default();
    let size: usize = arguments.iter().map(|(_, value)| value.len()).sum();
    let (kind, mut parts) = if size > excess {
        ("arguments", arguments)
    } else {
        ("parameters", params)
    };
    parts.sort_by_key(|(_, value)| Reverse(value.len()));

    let mut text = format!(
        "the request is too long by {excess} bytes: it has {length}, and the board takes {limit}"
    );
    let mut covered = 0;
    for (index, (name, value)) in parts.iter().enumerate().take(MAX_NAMED) {
        if covered > excess {
            break;
        }
        covered += value.len();
        let _ = match index {
            0 => write!(text, ". Shorten these {kind}: "),
            _ => write!(text, ", "),
        };
        let _ = write!(text, "`{name:.MAX_NAME$}` ({} bytes)", value.len());
    }
    text
}
