//! A list, over all its pages.

use serde_json::{Map, Value, json};

use super::failure::Failure;
use super::session::{METHOD_NOT_FOUND, Session};

const MAX_PAGES: usize = 10_000;

#[derive(Clone, Copy)]
pub struct List {
    pub method: &'static str,
    pub capability: &'static str,
    /// The member of a page that has the items.
    pub member: &'static str,
}

const fn list(method: &'static str, capability: &'static str, member: &'static str) -> List {
    List {
        method,
        capability,
        member,
    }
}

pub const TOOLS: List = list("tools/list", "tools", "tools");
pub const RESOURCES: List = list("resources/list", "resources", "resources");
pub const TEMPLATES: List = list("resources/templates/list", "resources", "resourceTemplates");
pub const PROMPTS: List = list("prompts/list", "prompts", "prompts");

/// The items, or only as far as the page with the one named `until`.
pub fn fetch(
    session: &mut Session<'_>,
    list: List,
    until: Option<&str>,
) -> Result<Vec<Value>, Failure> {
    let (mut items, mut cursors, mut bytes) = (Vec::new(), Map::new(), 0);
    if session.capabilities[list.capability].is_null() {
        return Ok(items);
    }
    let mut params = json!({});
    let cause = loop {
        let mut page = match session.request(list.method, params) {
            // A server with resources need not have templates.
            Err(Failure::Refused(error)) if error["code"] == METHOD_NOT_FOUND => return Ok(items),
            page => page?,
        };
        let Value::Array(mut more) = page.json[list.member].take() else {
            break format!("has no array `{}`", list.member);
        };
        let is_found = until.is_some_and(|name| more.iter().any(|item| item["name"] == name));
        items.append(&mut more);
        bytes += page.text.len();
        let Some(cursor) = page.json["nextCursor"].as_str().filter(|_| !is_found) else {
            return Ok(items);
        };
        if cursors.insert(cursor.into(), Value::Null).is_some() {
            break "gives the same cursor twice".into();
        } else if cursors.len() == MAX_PAGES {
            break format!("has more than {MAX_PAGES} pages");
        } else if bytes > session.server.max_frame as usize {
            break "is larger than --max-frame".into();
        }
        params = json!({"cursor": cursor});
    };
    Err(Failure::Broken(format!(
        "the server's {} {cause}",
        list.method
    )))
}
