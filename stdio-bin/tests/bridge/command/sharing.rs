//! Several hosts on one port.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Device, Engine, FOREVER, Host, connected};
use crate::frames::*;

const OPTIONS: &[&str] = &["--keepalive=0", "--timeout=600"];

fn join(name: &Path) -> Host {
    let mut host = Host::bridge(name, OPTIONS);
    assert_ran(&host.ask(call(100, "echo", 0)), 100);
    host
}

fn two_hosts() -> (Device, Host, Host) {
    let (device, first, name) = connected(OPTIONS);
    (device, first, join(&name))
}

fn shake_hands(host: &mut Host, revision: &str, capabilities: Value) -> Value {
    let [mut initialize, initialized] = handshake();
    initialize["params"] = json!({
        "protocolVersion": revision,
        "capabilities": capabilities,
        "clientInfo": {"name": "test", "version": "1"},
    });
    let reply = host.ask(initialize);
    host.send([initialized]);
    reply
}

fn subscribe_as_legacy(host: &mut Host, uris: &[&str]) {
    shake_hands(host, "2025-11-25", json!({"elicitation": {}}));
    for uri in uris {
        assert_eq!(host.ask(subscribe(uri))["result"], json!({}));
    }
}

#[test]
fn each_host_has_its_own_ids_progress_and_streams() {
    let (device, mut first, mut second) = two_hosts();
    first.ask(listen("a"));
    second.ask(listen("a"));
    first.send([silent(call(1, "defer", FOREVER))]);
    second.send([with_progress(call(1, "defer", FOREVER))]);
    assert_eq!(second.next()["params"]["progressToken"], "token");
    device.wait_until(|board| board.state.client.deferred.len() == 2);
    second.send([cancel(1), cancel("a"), call(2, "echo", 0)]);
    while second.next()["id"] != 2 {}
    device.wait_until(|board| board.state.client.listens.len() == 1);
    assert_eq!(device.board().state.client.deferred.len(), 1);

    device.board().announce();
    assert_eq!(first.next()["params"]["_meta"][SUBSCRIPTION], "a");
    assert!(second.close().success());
    assert_ran(&first.ask(call(2, "echo", 0)), 2);
}

#[test]
fn twins_share_the_boards_session_but_not_their_subscriptions_or_questions() {
    let (device, mut first, mut second) = two_hosts();
    subscribe_as_legacy(&mut first, &["both", "first"]);
    let question = first.ask(legacy_call(1, "confirm", 0));
    subscribe_as_legacy(&mut second, &["both", "second"]);
    assert_ran(&first.ask(accept(&question)), 1);
    let question = second.ask(legacy_call(1, "confirm", 0));
    assert_ran(&second.ask(accept(&question)), 1);
    assert_eq!(device.board().count("initialize"), 1);

    first.ask(legacy(2, "resources/unsubscribe", json!({"uri": "both"})));
    device.board().announce();
    assert_eq!(first.next()["params"]["uri"], "first");
    for uri in ["both", "second"] {
        assert_eq!(second.next()["params"]["uri"], uri);
    }
    assert!(second.close().success());
    device.wait_until(|board| board.state.client.uris == ["first"]);
    assert!(first.close().success());
}

#[test]
#[cfg(all(feature = "legacy", feature = "scratchpad"))]
fn each_host_keeps_its_revision_and_capabilities_on_the_real_engine() {
    let tool = |name, arguments| {
        legacy(
            1,
            "tools/call",
            json!({"name": name, "arguments": arguments}),
        )
    };
    let (engine, mut asked) = Engine::start();
    let reply = shake_hands(&mut asked, "2025-11-25", json!({"elicitation": {}}));
    assert_eq!(reply["result"]["protocolVersion"], "2025-11-25");
    asked.ask(subscribe("note://k"));

    let mut newest = engine.another_host();
    let filter = json!({"notifications": {"resourceSubscriptions": ["note://k"]}});
    newest.ask(modern(legacy("a", "subscriptions/listen", filter)));
    let progress = newest.ask(with_progress(modern(tool("wait", json!({"ms": 1000})))));
    assert_eq!(progress["method"], "notifications/progress");

    // This handshake would end that call, if it did not wait.
    let mut oldest = engine.another_host();
    let reply = shake_hands(&mut oldest, "2024-11-05", json!({}));
    assert_eq!(reply["result"]["protocolVersion"], "2024-11-05");
    let reply = std::iter::repeat_with(|| newest.next()).find(|frame| frame["id"] == 1);
    assert!(reply.unwrap()["result"]["content"].is_array());

    oldest.ask(tool("note_set", json!({"key": "k", "value": "v"})));
    for host in [&asked, &newest] {
        while host.next()["params"]["uri"] != "note://k" {}
    }
    for _ in 0..2 {
        let not_an_event = |host: &Host| {
            std::iter::repeat_with(|| host.next())
                .find(|frame| !frame["id"].is_null())
                .unwrap()
        };
        asked.send([tool("note_clear", json!({}))]);
        let question = not_an_event(&asked);
        assert_eq!(question["method"], "elicitation/create", "{question}");
        asked.send([result(&question["id"], json!({"action": "decline"}))]);
        assert_eq!(not_an_event(&asked)["id"], 1);
        oldest.send([tool("note_clear", json!({}))]);
        assert!(not_an_event(&oldest)["method"].is_null());
    }
}

#[test]
fn a_socket_that_takes_one_connection_is_shared_too() {
    let (engine, mut first) = Engine::start();
    let list = || modern(legacy(1, "tools/list", json!({})));
    assert_eq!(first.ask(list()), engine.another_host().ask(list()));
}

#[test]
fn the_work_of_a_later_host_ends_when_it_is_killed() {
    let (device, mut first, mut second) = two_hosts();
    first.send([listen("a"), silent(call(1, "defer", FOREVER))]);
    second.send([listen("a"), silent(call(1, "defer", FOREVER))]);
    device.wait_until(|board| board.state.client.deferred.len() == 2);
    drop(second);
    device.wait_until(|board| {
        (
            board.state.client.deferred.len(),
            board.state.client.listens.len(),
        ) == (1, 1)
    });
}

#[test]
fn later_hosts_take_over_however_the_first_ends() {
    for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let (device, mut first, name) = connected(OPTIONS);
        let (mut second, mut third) = (join(&name), join(&name));
        subscribe_as_legacy(&mut second, &["pin://1"]);
        third.ask(listen("a"));
        second.send([legacy_call(1, "defer", signal.map_or(1000, |_| FOREVER))]);
        device.wait_until(|board| board.runs.contains(&1));
        match signal {
            Some(signal) => {
                first.signal(signal);
                assert_failed(&second.next(), "disconnected", true);
                first.exit_status();
            }
            None => {
                assert!(first.close().success());
                assert_ran(&second.next(), 1);
            }
        }
        second.logged("reopened");
        third.logged("reopened");
        assert_ran(&second.ask(legacy_call(2, "echo", 0)), 2);
        assert_ran(&third.ask(call(3, "echo", 0)), 3);
        assert!(device.board().state.client.deferred.is_empty());
        device.board().announce();
        assert_eq!(second.next()["params"]["uri"], "pin://1");
        assert_eq!(third.next()["params"]["_meta"][SUBSCRIPTION], "a");
        assert_eq!(device.board().runs, [0, 100, 100, 1, 2, 3]);
    }
}

#[test]
fn no_call_is_lost_or_run_twice_while_the_first_host_exits() {
    let (device, mut first, mut second) = two_hosts();
    for id in 1000..1050 {
        if id == 1010 {
            first.child.stdin = None;
        }
        assert_ran(&second.ask(call(id, "echo", 0)), id);
    }
    assert!(first.exit_status().success());
    assert_eq!(device.board().runs[2..], Vec::from_iter(1000..1050));
}

#[test]
fn a_host_that_is_not_reading_holds_up_no_other() {
    let (device, mut first, name) = connected(OPTIONS);
    let (mut second, _stdout) = Host::not_reading(&name, OPTIONS);
    second.send([call(1, "image", 300_000)]);
    device.wait_until(|board| board.runs.contains(&1));
    assert_ran(&first.ask(call(2, "echo", 0)), 2);
}

#[test]
fn only_the_user_can_reach_the_socket_and_it_is_removed_at_the_exit() {
    let (_device, host, name) = connected(&[]);
    let user = rustix::process::geteuid().as_raw();
    let port = name.metadata().unwrap();
    let directory = format!("/tmp/picomcp-{user}");
    let socket = format!("{directory}/port-{:x}-{:x}.socket", port.dev(), port.rdev());
    for (path, mode) in [(&directory, 0o700), (&socket, 0o600)] {
        let found = Path::new(path).symlink_metadata().unwrap();
        assert_eq!((found.uid(), found.mode() & 0o777), (user, mode), "{path}");
    }
    assert!(host.close().success());
    assert!(!Path::new(&socket).exists());
}
