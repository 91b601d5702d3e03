//! Async handlers.

use crate::{Server, call, gist, wait_until};
use picomcp_stdio::Stdio;
use serde_json::{Value, json};
use std::process::Command;

fn start() -> Server {
    Server::start(&mut Command::new(env!("CARGO_BIN_EXE_stdio-async")))
}

fn sleep(id: usize, seconds: u16) -> Value {
    call(id, "sleep", json!({"seconds": seconds}))
}

fn cancel(id: usize) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

#[test]
fn a_hundred_calls_of_a_second_overlap_and_are_answered_after_the_end_of_input() {
    let mut server = start();
    server.send((0..100).map(|id| sleep(id, 1)));
    let (frames, is_clean, _) = server.finish();
    let most_alive = frames
        .iter()
        .map(|frame| gist(frame).parse::<u32>().unwrap())
        .max();
    assert_eq!((frames.len(), is_clean), (100, true));
    // A loaded machine may wake the first before it has read the last. The next test has no clock.
    assert!(most_alive > Some(1));
}

#[test]
fn calls_overlap_up_to_the_limit_and_cancelling_one_drops_its_future() {
    let mut server = start();
    let limit = Stdio::MAX_ASYNC_CALLS;
    server.send((1..=limit + 1).map(|id| sleep(id, 1000)));
    let refused = server.receive().unwrap();
    assert!(refused["id"] == limit + 1 && gist(&refused).contains("too many calls"));
    server.send([cancel(7)]);
    wait_until(|| server.call("alive", json!({})) == (limit - 1).to_string());
    server.send((1..=limit).map(cancel));
    wait_until(|| server.call("alive", json!({})) == "0");
    assert_eq!(server.finish(), (vec![], true, String::new()));
}

#[test]
fn a_handler_reports_progress_fails_or_panics() {
    let mut server = start();
    let mut watched = sleep(1, 0);
    watched["params"]["_meta"]["progressToken"] = "t".into();
    let progress = json!({"progressToken": "t", "progress": 1, "total": 2, "message": "0 s"});
    assert_eq!(server.ask(watched)["params"], progress);
    assert_eq!(gist(&server.receive().unwrap()), "1");
    assert_eq!(
        server.call("panic", json!({})),
        "-32603 the work on this call panicked"
    );
    assert_eq!(
        server.call("parse", json!({"digits": "x"})),
        "failure: invalid digit found in string"
    );
    assert_eq!(server.call("parse", json!({"digits": "7"})), "7");
}
