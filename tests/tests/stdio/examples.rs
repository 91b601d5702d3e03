//! The examples `memory` and `dice`. `tests/interop` compares the first with the official server.

use crate::{Server, call, folder, gist, request, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Command;

fn memory(file: &Path) -> Server {
    Server::start(Command::new(env!("CARGO_BIN_EXE_memory")).env("MEMORY_FILE_PATH", file))
}

fn create(name: &str) -> Value {
    call(
        1,
        "create_entities",
        json!({"entities": [{"name": name, "entityType": "t", "observations": []}]}),
    )
}

#[test]
fn the_memory_example_is_short() {
    assert!(
        include_str!("../../../stdio-bin/examples/memory.rs")
            .lines()
            .count()
            < 200
    );
}

#[test]
fn the_memory_file_survives_a_kill_in_mid_write() {
    let file = folder("kill").join("memory.jsonl");
    let line = |n| json!({"type": "entity", "name": format!("e{n}"), "entityType": "t", "observations": ["x".repeat(500)]});
    let before: String = (0..4000).map(|n| line(n).to_string() + "\n").collect();
    // The write may finish between the look and the kill, in which case this tries again.
    wait_until(|| {
        fs::write(&file, &before).unwrap();
        let mut server = memory(&file);
        let draft = file.with_added_extension(format!("{}.tmp", server.child.id()));
        server.send([create("late")]);
        wait_until(|| {
            draft.metadata().is_ok_and(|it| it.len() > 0) || server.lines.try_recv().is_ok()
        });
        drop(server);
        draft.exists()
    });
    assert!(fs::read_to_string(&file).unwrap() == before);
    let mut server = memory(&file);
    assert!(gist(&server.ask(create("late"))).contains("late"));
    assert!(
        server
            .call("open_nodes", json!({"names": ["e3999"]}))
            .contains("e3999")
    );
}

#[test]
fn two_memory_servers_lose_nothing_of_each_other() {
    let file = folder("twice").join("memory.jsonl");
    let mut servers = [memory(&file), memory(&file)];
    for (number, server) in servers.iter_mut().enumerate() {
        server.send((0..10).map(|n| create(&format!("{number} {n}"))));
    }
    assert!(
        servers
            .map(Server::finish)
            .iter()
            .all(|(_, is_clean, _)| *is_clean)
    );
    assert_eq!(fs::read_to_string(file).unwrap().lines().count(), 20);
}

/// What MCP Apps 2026-01-26 requires of a server.
#[test]
fn the_dice_example_is_an_mcp_app() {
    let mut server = Server::start(&mut Command::new(env!("CARGO_BIN_EXE_dice")));
    let mut ask = |method, params| server.ask(request(1, method, params))["result"].take();
    let capabilities = ask("server/discover", json!({}))["capabilities"].take();
    assert!(capabilities["extensions"]["io.modelcontextprotocol/ui"].is_object());

    let uri = ask("tools/list", json!({}))["tools"][0]["_meta"]["ui"]["resourceUri"].take();
    assert!(uri.as_str().unwrap().starts_with("ui://"));
    let listed = ask("resources/list", json!({}))["resources"][0].take();
    let view = ask("resources/read", json!({"uri": uri}))["contents"][0].take();
    for entry in [&listed, &view] {
        assert_eq!(
            (&entry["uri"], &entry["mimeType"]),
            (&uri, &json!("text/html;profile=mcp-app"))
        );
        assert_eq!(entry["_meta"], json!({"ui": {"prefersBorder": true}}));
    }
    assert!(
        view["text"]
            .as_str()
            .unwrap()
            .starts_with("<!DOCTYPE html>")
    );

    let roll = ask("tools/call", json!({"name": "roll"}));
    let pips = roll["structuredContent"]["pips"].as_u64().unwrap();
    assert_eq!(roll["content"][0]["text"], format!("The die shows {pips}."));
}
