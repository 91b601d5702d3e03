//! `wait` as a task.

use crate::{PATIENCE, Server, call, request, text};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const EXTENSION: &str = "io.modelcontextprotocol/tasks";

fn ask(server: &mut Server, method: &str, params: Value) -> Value {
    let mut frame = request(1, method, params);
    frame["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({"extensions": {EXTENSION: {}}});
    server.ask(frame)
}

/// The parameters that name the new task.
fn wait(server: &mut Server, ms: u32) -> Value {
    let params = json!({"name": "wait", "arguments": {"ms": ms}});
    let task = &ask(server, "tools/call", params)["result"];
    assert_eq!(task["resultType"], "task");
    json!({"taskId": task["taskId"]})
}

fn poll_until(server: &mut Server, task: &Value, is_done: fn(&Value) -> bool) -> Value {
    let start = Instant::now();
    loop {
        let state = ask(server, "tasks/get", task.clone())["result"].take();
        if is_done(&state) {
            return state;
        }
        assert!(start.elapsed() < PATIENCE, "{state}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_wait_is_a_task_only_for_a_client_that_declares_the_extension() {
    let mut server = Server::start(&[]);
    let offer = ask(&mut server, "server/discover", json!({}));
    let extensions = &offer["result"]["capabilities"]["extensions"];
    assert_eq!(*extensions, json!({EXTENSION: {}}));

    let task = wait(&mut server, 20);
    let state = poll_until(&mut server, &task, |state| state["status"] != "working");
    assert_eq!(state["status"], "completed");
    assert_eq!(text(&state), "Waited 20 ms.");
    assert!(state["createdAt"].as_str().unwrap() > "2025");

    let plain = server.ask(call(2, "wait", json!({"ms": 1})));
    assert_eq!(text(&plain), "Waited 1 ms.");
    assert_eq!(server.finish(), (vec![], String::new()));
}

#[test]
fn a_task_can_be_cancelled_and_does_not_keep_the_server_alive() {
    let mut server = Server::start(&[]);
    let [cancelled, left] = [(); 2].map(|()| wait(&mut server, 60_000));
    assert_ne!(cancelled, left);
    ask(&mut server, "tasks/cancel", cancelled.clone());
    for (task, status) in [(cancelled, "cancelled"), (left.clone(), "working")] {
        let state = ask(&mut server, "tasks/get", task);
        assert_eq!(state["result"]["status"], status);
    }
    assert_eq!(server.finish(), (vec![], String::new()));

    let unknown = ask(&mut Server::start(&[]), "tasks/get", left);
    assert_eq!(unknown["error"]["code"], -32602);
}
