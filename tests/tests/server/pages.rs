//! Lists in pages of so many bytes.

use crate::rig::*;
use embedded_io_adapters::std::FromStd;
use picomcp::blocking::{Connection, Event};
use picomcp::{Cache, Duplex, Prompt, Resource, Revision, Server, Template};
use serde_json::{Value, json};

const LISTS: [(&str, &str); 4] = [
    ("tools/list", "tools"),
    ("prompts/list", "prompts"),
    ("resources/list", "resources"),
    ("resources/templates/list", "resourceTemplates"),
];

/// Enough for cursors of two digits, of uneven lengths, and longer once they are escaped.
fn names() -> impl Iterator<Item = &'static str> {
    (0..13).map(|n| &*format!("{n}{}", "é\n\u{1}".repeat(n * 7 % 11)).leak())
}

fn resources() -> &'static [Resource<'static>] {
    Vec::from_iter(names().map(|name| Resource::new("a://b", name))).leak()
}

fn server() -> Server<'static> {
    SERVER
        .resources(resources())
        .templates(Vec::from_iter(names().map(|name| Template::new("a://{b}", name))).leak())
        .prompts(Vec::from_iter(names().map(Prompt::new)).leak())
        .cache(Cache::public(60_000))
}

/// Each page's frame, and its length as it was sent.
fn pages(server: Server<'static>, revision: Revision, method: &str) -> Vec<(Value, usize)> {
    let mut rig = Rig::new(server).speaking(revision);
    let (mut pages, mut cursor) = (Vec::new(), Value::Null);
    let (mut engine, resources) = (
        Rig::new(server).speaking(revision).mcp.into_parts().1,
        resources(),
    );
    loop {
        let request = rig.frame(method, json!({"cursor": cursor}));
        let line = with(request, "id", "an id that \"counts\"").to_string() + "\n";
        let mut output = Vec::new();
        let mut mcp = Connection::new(Duplex(line.as_bytes(), FromStd::new(&mut output)), engine);
        assert!(mcp.wait().unwrap());
        if let Some(Event::ListResources(reply)) = mcp.next(&server).unwrap() {
            reply.send(resources).unwrap();
        }
        engine = mcp.into_parts().1;
        let frame: Value = serde_json::from_slice(&output).unwrap();
        cursor = frame["result"]["nextCursor"].clone();
        pages.push((frame, output.trim_ascii_end().len()));
        if cursor.is_null() {
            return pages;
        }
    }
}

fn entries<'a>(frame: &'a Value, member: &str) -> &'a [Value] {
    frame["result"][member].as_array().unwrap()
}

#[test]
fn no_page_exceeds_the_cap_unless_one_entry_does_and_none_has_room_for_another() {
    let on_request = (SERVER.list_resources_on_request(), LISTS[2]);
    for (server, (method, member)) in LISTS
        .map(|list| (server(), list))
        .into_iter()
        .chain([on_request])
    {
        for revision in ERAS {
            let (whole, length) = pages(server, revision, method).remove(0);
            // Every length that a page turns out to have is tried as the cap, and one less.
            let (mut caps, mut tried) = (
                vec![0, length / 3, length / 2, length - 1, length],
                Vec::new(),
            );
            while let Some(cap) = caps.pop() {
                if tried.contains(&cap) {
                    continue;
                }
                tried.push(cap);
                let pages = pages(server.page_bytes(cap as u16), revision, method);
                assert_eq!(pages.len() == 1, cap >= length, "{method} at {cap}");
                let mut rest = entries(&whole, member);
                for (frame, length) in &pages {
                    let page = entries(frame, member);
                    assert!(
                        *length <= cap || page.len() == 1,
                        "{length} > {cap}: {frame}"
                    );
                    rest = rest.strip_prefix(page).expect("entries out of order");
                    if let [next, _, ..] = rest {
                        let digits =
                            |left: usize| (entries(&whole, member).len() - left).to_string().len();
                        let growth = 1 + next.to_string().len() + digits(rest.len() - 1)
                            - digits(rest.len());
                        assert!(length + growth > cap, "{method} had room at {cap}: {frame}");
                    }
                }
                assert!(rest.is_empty());
                caps.extend([pages[0].1, pages[0].1 - 1]);
            }
        }
    }
}

#[test]
fn a_count_and_a_cap_both_hold_whichever_is_set_first() {
    let (method, member) = LISTS[1];
    for server in [
        server().page_size(3).page_bytes(400),
        server().page_bytes(400).page_size(3),
    ] {
        let pages = pages(server, Revision::V2024_11_05, method);
        assert!(pages.iter().all(|&(_, length)| length <= 400));
        let counts = Vec::from_iter(pages.iter().map(|(frame, _)| entries(frame, member).len()));
        assert_eq!((counts.iter().max(), counts.iter().sum()), (Some(&3), 13));
    }
    let tight = pages(
        server().page_bytes(200).page_size(3),
        Revision::V2024_11_05,
        method,
    );
    assert!(tight.len() > 5);
}

#[test]
fn an_empty_list_and_the_place_after_the_last_entry_are_empty_pages() {
    let mut rig = Rig::new(SERVER.prompts(&[]).page_bytes(10));
    check(
        rig.ask("prompts/list", json!({})),
        uncached(MODERN, json!({"prompts": []})),
    );
    check(
        rig.ask("tools/list", json!({"cursor": "4"})),
        uncached(MODERN, json!({"tools": []})),
    );
    check(
        rig.ask("tools/list", json!({"cursor": "5"})),
        error(-32602, "cursor"),
    );
}
