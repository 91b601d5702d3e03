//! What the bridge keeps has limits, and what it keeps does not make other work dearer.

use std::thread;
use std::time::Duration;

use serde_json::json;

use super::{Host, connected_by_tcp};
use crate::frames::*;

/// The processor time that the bridge has used, in clock ticks. Unlike the time of day, it does
/// not depend on what else the machine is doing.
fn ticks(host: &Host) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", host.child.id())).unwrap();
    let fields = stat.rsplit(") ").next().unwrap().split(' ');
    (fields
        .skip(11)
        .take(2)
        .map(|field| field.parse::<u64>().unwrap()))
    .sum()
}

/// The cost of many events that have nothing to do with what the bridge holds.
fn cost_of_events(host: &mut Host) -> u64 {
    let before = ticks(host);
    for _ in 0..1000 {
        host.send([cancel("unknown"), json!("junk")]);
        assert_eq!(host.next()["error"]["code"], -32600);
    }
    ticks(host) - before
}

#[track_caller]
fn assert_no_dearer(host: &mut Host, before: u64) {
    let after = cost_of_events(host);
    assert!(after <= 3 * before + 20, "{before} ticks, then {after}");
}

#[test]
fn a_stalled_line_is_not_searched_again() {
    let (device, mut host) = connected_by_tcp(&[]);
    let before = cost_of_events(&mut host);
    let line = [&vec![b'x'; 15 << 20][..], b"{"].concat();
    device.board().output.extend(line);
    device.wait_until(|board| board.output.is_empty());
    // The bridge has read it all when it stops working.
    let mut seen = u64::MAX;
    while std::mem::replace(&mut seen, ticks(&host)) != seen {
        thread::sleep(Duration::from_millis(1200));
    }
    assert_no_dearer(&mut host, before);
}

#[test]
fn the_subscriptions_that_would_be_replayed_are_limited() {
    let about = |method, uri: &str| legacy(1, &format!("resources/{method}"), json!({"uri": uri}));
    let many = Vec::from_iter((0..4096).map(|number| number.to_string()));
    for uris in [many, vec!["/".repeat((1 << 20) - 5)]] {
        let (device, mut host) = connected_by_tcp(&["--keepalive=0"]);
        host.send(handshake());
        host.next();
        host.send(uris.iter().map(|uri| about("subscribe", uri)));
        for _ in &uris {
            assert_eq!(host.next()["result"], json!({}));
            // The scripted board searches its own list.
            device.board().state.client.uris.clear();
        }
        assert_failed(&host.ask(about("subscribe", "more")), "queueFull", false);
        if uris.len() > 1 {
            host.ask(about("unsubscribe", "0"));
            assert_eq!(host.ask(about("subscribe", "more"))["result"], json!({}));
        }
    }
}
