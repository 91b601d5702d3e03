use serde_json::{Value, json};

use crate::script::{Script, discovery, handshake, tool};
use crate::{PICOMCP, new_path, run};

const OLD: &str = "old 1 (MCP 2025-06-18)\n\nTools\n  t\n";

/// The rest of a legacy server's part in `list`.
fn legacy(script: Script) -> Script {
    script.answer(handshake()).skip().answer(tool(json!({})))
}

#[test]
fn the_era_is_found_or_pinned() {
    for (flags, version) in [
        (&[][..], "2026-07-28"),
        (&["--era=modern"], "2026-07-28"),
        (&["--era=legacy"], "2025-11-25"),
    ] {
        let list = run(&[&["list", "--json"], flags].concat(), &[PICOMCP]).text();
        assert_eq!(list.parse::<Value>().unwrap()["protocolVersion"], version);
        let call = [&["call", "add", "a=20", "b=22"], flags].concat();
        assert_eq!(run(&call, &[PICOMCP]).text(), "42\n");
    }
}

#[test]
fn a_legacy_server_may_refuse_discovery() {
    let script = legacy(Script::new().refuse(json!({"code": -32602, "message": "no"})));
    assert_eq!(run(&["list"], &script.command).text(), OLD);
    let methods = [
        "server/discover",
        "initialize",
        "notifications/initialized",
        "tools/list",
    ];
    assert_eq!(script.methods(), methods);
    assert_eq!(script.received()[3]["params"], json!({}));
    script
        .run(&["list"])
        .fails(3, "the handshake failed: no (error -32602)");
}

#[test]
fn a_legacy_server_may_ignore_discovery() {
    assert_eq!(
        run(&["list"], &legacy(Script::new().take()).command).text(),
        OLD
    );
}

#[test]
fn a_legacy_server_may_die_of_discovery() {
    let script = Script::new()
        .take()
        .shell("case $line in *discover*) exit 1; esac");
    let script = script.reply(handshake()).skip().answer(tool(json!({})));
    assert_eq!(run(&["list"], &script.command).text(), OLD);
}

#[test]
fn a_modern_server_that_starts_slowly_is_still_modern() {
    // Its first process answers nothing until it has both requests.
    let mark = new_path("mark");
    let script = Script::new()
        .shell(&format!("[ -e {mark:?} ] && exec {PICOMCP:?}; : >{mark:?}"))
        .take()
        .take()
        .say(json!({"jsonrpc": "2.0", "id": 1, "result": discovery()}))
        .reply(handshake());
    assert!(
        run(&["list"], &script.command)
            .text()
            .contains("(MCP 2026-07-28)")
    );
}

#[test]
fn a_later_revision_is_not_taken_for_an_earlier_one() {
    let error =
        json!({"code": -32022, "message": "Unsupported", "data": {"supported": ["2031-01-01"]}});
    let script = Script::new().refuse(error);
    script.run(&["list"]).fails(3, "2031-01-01");
    assert_eq!(script.methods(), ["server/discover"]);
}
