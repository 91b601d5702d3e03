//! The tasks extension: a task's life, its results and its limits.

use crate::rig::*;
use picomcp::wire::Revision::V2025_11_25;
use picomcp::{
    CallSlot, CallTable, Content, ErrorCode, Failure, Hub, Parking, Platform, Progress, RawObject,
    RpcError, Structured, Subscriptions, TaskCallTable, TaskCalls, TaskSlot, TaskTable, Tasks,
    TasksRequired,
};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

pub const EXTENSION: &str = "io.modelcontextprotocol/tasks";
pub const BYTES: usize = 512;
pub const TTL: u64 = 1000;

#[derive(Default)]
pub struct Counters {
    now: AtomicU64,
    ids: AtomicU64,
}

impl Platform for &Counters {
    fn now_ms(&self) -> u64 {
        self.now.load(Relaxed)
    }

    fn random(&self) -> [u8; 16] {
        (0xab << 120 | u128::from(self.ids.fetch_add(1, Relaxed))).to_be_bytes()
    }

    fn epoch_ms(&self) -> u64 {
        1_785_231_000_000
    }

    fn ttl_ms(&self) -> u32 {
        TTL as u32
    }
}

/// What the links of one application share. It has room for two tasks.
#[derive(Clone, Copy)]
pub struct Board {
    hub: &'static Hub,
    counters: &'static Counters,
    tasks: &'static Tasks<&'static Counters, 2, BYTES>,
}

impl Board {
    pub fn new() -> Self {
        let counters = &*leak(Counters::default());
        Self {
            hub: leak(Hub::new()),
            counters,
            tasks: leak(Tasks::new(counters)),
        }
    }

    pub fn link(self, principal: &'static str) -> Rig {
        let mut engine = engine(FRAME, 16)
            .tasks(leak(TaskCalls::<1, BYTES, 32>::new(self.hub, self.tasks)))
            .subscriptions(leak(Subscriptions::<1, 1>::new(self.hub)))
            .parking(leak(Parking::new([0; FRAME])));
        engine.set_principal(principal);
        Rig::with(SERVER, self.hub, engine).declaring(declared())
    }

    pub fn set_time(self, now: u64) {
        self.counters.now.store(now, Relaxed);
    }
}

fn declared() -> Value {
    json!({"elicitation": {}, "extensions": {EXTENSION: {}}})
}

/// Makes a task of `slow`, and gives the parameters that name it.
#[track_caller]
pub fn start(rig: &mut Rig) -> Value {
    let frames = rig.request("tools/call", json!({"name": "slow"}));
    let [frame] = &frames[..] else {
        panic!("{frames:?}")
    };
    assert_eq!(frame["result"]["resultType"], "task", "{frame}");
    json!({"taskId": frame["result"]["taskId"]})
}

/// The error of `tasks/get`, or what its result has besides the id and the times.
#[track_caller]
pub fn get(rig: &mut Rig, task: &Value) -> Value {
    let frames = rig.request("tasks/get", task.clone());
    let [mut frame] = <[Value; 1]>::try_from(frames).unwrap();
    let Some(result) = frame.get_mut("result").and_then(Value::as_object_mut) else {
        return frame["error"].take();
    };
    assert_eq!(result.remove("resultType").unwrap(), "complete");
    assert_eq!(result.remove("taskId").unwrap(), task["taskId"]);
    for name in "_meta createdAt lastUpdatedAt ttlMs pollIntervalMs".split(' ') {
        result.remove(name).expect(name);
    }
    frame["result"].take()
}

/// Runs `work` on the latest task, which must write nothing to the link.
#[track_caller]
pub fn resume(rig: &mut Rig, work: impl FnOnce(Reply<'_>) -> Sent) {
    let ticket = *rig.tickets.last().unwrap();
    work(rig.mcp.resume(&rig.server, ticket).unwrap()).unwrap();
    check(rig.frames(), json!([]));
}

pub fn completed(result: Value) -> Value {
    json!({"status": "completed", "result": with(result, "resultType", "complete")})
}

pub fn failed(code: i32, part: &str) -> Value {
    json!({"status": "failed", "statusMessage": format!("~{part}"), "error": error(code, part)})
}

fn unknown() -> Value {
    error(-32602, "no such task")
}

#[test]
fn a_task_is_described_from_its_start_to_its_result() {
    let board = Board::new();
    let mut rig = board.link("");
    board.set_time(42);
    let id = "ab000000000000000000000000000000";
    let mut state = json!({
        "taskId": id, "status": "working", "ttlMs": 1000, "pollIntervalMs": 1000,
        "createdAt": "2026-07-28T09:30:00.042Z", "lastUpdatedAt": "2026-07-28T09:30:00.042Z",
    });
    let created = with(with(state.clone(), "resultType", "task"), "_meta", "*");
    let frames = rig.request("tools/call", json!({"name": "slow"}));
    check(
        frames,
        json!([{"jsonrpc": "2.0", "id": rig.id, "result": created}]),
    );
    assert_eq!(rig.mcp.engine().in_flight(), 0);
    let task = json!({"taskId": id});
    check(rig.ask("tasks/get", task.clone()), state.clone());

    resume(&mut rig, |mut reply| {
        reply.notify(Progress::new(2).total(4).message("\"é\"\n"))
    });
    check(
        get(&mut rig, &task),
        json!({"status": "working", "statusMessage": "2/4: \"é\"\n"}),
    );

    board.set_time(900);
    resume(&mut rig, |reply| reply.send("done"));
    state["status"] = "completed".into();
    state["result"] = with(text("done"), "resultType", "complete");
    state["lastUpdatedAt"] = "2026-07-28T09:30:00.900Z".into();
    state["ttlMs"] = 1858.into();
    for _ in 0..2 {
        check(rig.ask("tasks/get", task.clone()), state.clone());
    }
    assert!(rig.mcp.resume(&rig.server, rig.tickets[0]).is_none());
    assert!(rig.cancelled.is_empty());
}

#[test]
fn a_task_keeps_what_the_call_would_have_got() {
    let answers: [Handler; 8] = [
        |reply| reply.send("\"é\"\\\n\u{1}"),
        |reply| reply.send(Failure("worn out")),
        |reply| reply.send(Structured(json!({"a": [1.5, null, "}"]}))),
        |reply| reply.send([Content::text("a"), Content::image("x/y", &[7; 100])]),
        |reply| reply.send(RpcError::new(ErrorCode(-7), "\"no\" \\")),
        |reply| reply.send(TasksRequired),
        |reply| reply.stream_text()?.finish_from("é".repeat(100).as_bytes()),
        |reply| reply.stream_image("x/y")?.fail("the lens is capped"),
    ];
    for answer in answers {
        let mut rig = Board::new().link("usb").on_call(answer);
        let direct = rig.call("custom", json!({}));
        let task = start(&mut rig);
        resume(&mut rig, answer);
        let expected = match direct.get("message") {
            Some(message) => json!({"status": "failed", "statusMessage": message, "error": direct}),
            None => completed(direct),
        };
        assert_eq!(get(&mut rig, &task), expected);
    }
}

#[test]
fn other_clients_get_a_deferred_call_and_no_tasks() {
    for (revision, capabilities, code) in [
        (MODERN, json!({}), -32021),
        (
            MODERN,
            json!({"tasks": {}, "extensions": {"a/b": {}}}),
            -32021,
        ),
        (MODERN, json!({"extensions": {EXTENSION: null}}), -32021),
        (V2025_11_25, declared(), -32601),
    ] {
        let mut rig = Board::new().link("");
        let task = start(&mut rig);
        rig = rig.declaring(capabilities).speaking(revision);
        assert!(
            rig.request("tools/call", json!({"name": "slow"}))
                .is_empty()
        );
        let reply = rig.mcp.resume(&rig.server, rig.tickets[1]).unwrap();
        reply.send("done").unwrap();
        let frames = rig.frames();
        check(rig.outcome(frames), text("done"));

        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            let refusal = rig.ask(method, task.clone());
            assert_eq!(refusal["code"], code);
            if revision == MODERN {
                let needed = json!({"requiredCapabilities": {"extensions": {EXTENSION: {}}}});
                assert_eq!(refusal["data"], needed);
            }
        }
        assert!(rig.cancelled.is_empty());
    }
}

#[test]
fn discovery_names_the_extension_once_beside_the_servers_own() {
    for (own, expected) in [
        ("{ }", json!({EXTENSION: {}})),
        (
            "{\n \"a/b\": {\"c\": 1} }",
            json!({"a/b": {"c": 1}, EXTENSION: {}}),
        ),
        (
            r#"{"io.modelcontextprotocol/tasks": {"c": 1}}"#,
            json!({EXTENSION: {"c": 1}}),
        ),
    ] {
        let mut rig = Board::new().link("");
        rig.server = SERVER.extensions(leak(RawObject::new(own).unwrap()));
        let offer = rig.ask("server/discover", json!({}));
        assert_eq!(offer["capabilities"]["extensions"], expected);
    }
    let mut plain = Rig::new(SERVER).declaring(declared());
    let offer = plain.ask("server/discover", json!({}));
    assert!(offer["capabilities"].get("extensions").is_none());
    assert!(
        plain
            .request("tools/call", json!({"name": "slow"}))
            .is_empty()
    );
}

#[test]
fn only_its_principal_finds_a_task_on_any_link() {
    let board = Board::new();
    let mut first = board.link("ann");
    let task = start(&mut first);
    first.notify("cancelled", json!({"requestId": first.id}));
    first.notify("picomcp/reset", json!({}));
    first.reset();
    first = first.speaking(V2025_11_25).speaking(V2025_11_25);
    first.mcp.close(&SERVER).unwrap();
    assert!(first.frames().is_empty() && first.cancelled.is_empty());

    for other in ["", "an", "anne", "bob"] {
        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            check(board.link(other).ask(method, task.clone()), unknown());
        }
    }
    let mut second = board.link("ann");
    check(get(&mut second, &task), json!({"status": "working"}));
    let id = task["taskId"].as_str().unwrap();
    for near in ["", &id[..31], &format!("{id}0"), &id.replace('b', "c")] {
        check(get(&mut second, &json!({"taskId": near})), unknown());
    }
    check(
        get(&mut second, &json!({"taskId": 1})),
        error(-32602, "taskId"),
    );

    let ticket = first.tickets[0];
    let finish = move || {
        board.tasks.resume(&SERVER, ticket, &mut [], |reply| {
            let principal = reply.request().principal();
            reply.send(principal)
        })
    };
    assert_eq!(thread::spawn(finish).join().unwrap(), Some(Ok(())));
    assert_eq!(finish(), None);
    check(get(&mut second, &task), completed(text("ann")));
}

#[test]
fn cancelling_stops_the_work_once_and_leaves_a_result_alone() {
    let board = Board::new();
    let (mut rig, mut other) = (board.link(""), board.link(""));
    let task = start(&mut rig);
    for _ in 0..2 {
        check(other.ask("tasks/cancel", task.clone()), json!({}));
    }
    check(get(&mut rig, &task), json!({"status": "cancelled"}));
    assert_eq!([&other.cancelled[..], &rig.cancelled].concat(), rig.tickets);
    assert!(rig.mcp.resume(&rig.server, rig.tickets[0]).is_none());

    let task = start(&mut rig);
    resume(&mut rig, |reply| reply.send("done"));
    check(rig.ask("tasks/cancel", task.clone()), json!({}));
    check(get(&mut rig, &task), completed(text("done")));
    assert!(rig.cancelled.is_empty());
}

#[test]
fn a_full_table_refuses_until_a_result_has_had_its_time() {
    let board = Board::new();
    let mut rig = board.link("");
    let [first, second] = [0, 10].map(|now| {
        board.set_time(now);
        let task = start(&mut rig);
        resume(&mut rig, |reply| reply.send("kept"));
        task
    });
    board.set_time(TTL - 1);
    check(
        rig.call("slow", json!({})),
        error(-32603, "table of tasks is full"),
    );
    check(get(&mut rig, &first), completed(text("kept")));
    rig.check_alive();

    board.set_time(TTL);
    check(get(&mut rig, &first), unknown());
    start(&mut rig);
    check(get(&mut rig, &second), completed(text("kept")));
    assert!(rig.mcp.resume(&rig.server, rig.tickets[0]).is_none());
}

#[test]
fn work_expires_only_if_nobody_polls_and_nothing_changes() {
    let board = Board::new();
    let mut rig = board.link("");
    let task = start(&mut rig);
    board.set_time(TTL - 1);
    check(get(&mut rig, &task), json!({"status": "working"}));
    board.set_time(2 * TTL - 2);
    resume(&mut rig, |mut reply| reply.notify(Progress::new(1)));
    board.set_time(3 * TTL - 3);
    assert!(!rig.mcp.engine().is_ready());
    board.set_time(3 * TTL - 2);
    assert!(rig.frames().is_empty());
    assert_eq!(rig.cancelled, rig.tickets);
    check(get(&mut rig, &task), unknown());
}

#[test]
fn an_expiry_is_reported_though_another_link_takes_the_slot() {
    let board = Board::new();
    let (mut gone, mut rig) = (board.link(""), board.link(""));
    start(&mut gone);
    start(&mut gone);
    board.set_time(TTL);
    start(&mut rig);
    assert_eq!(rig.cancelled, gone.tickets);
}

#[test]
fn a_result_is_kept_up_to_the_limit_and_fails_the_task_beyond_it() {
    let mut outcomes = Vec::new();
    for length in BYTES - 55..BYTES - 35 {
        let mut rig = Board::new().link("usb");
        let (task, words) = (start(&mut rig), "x".repeat(length));
        resume(&mut rig, |reply| reply.send(words.as_str()));
        let state = get(&mut rig, &task);
        let fits = text(&words).to_string().len() - "{".len() <= 506;
        match fits {
            true => check(state, completed(text(&words))),
            false => check(
                state,
                failed(-32603, "too large to keep: the limit in bytes is 506"),
            ),
        }
        outcomes.push(fits);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));

    let mut rig = Board::new().link("");
    let (task, words) = (start(&mut rig), "x".repeat(10 * BYTES));
    resume(&mut rig, |mut reply| {
        reply.notify(Progress::new(1).message(&words))
    });
    check(get(&mut rig, &task), json!({"status": "working"}));
    resume(&mut rig, |reply| {
        reply.stream_text()?.finish_from(words.as_bytes())
    });
    check(get(&mut rig, &task), failed(-32603, "too large"));
}

#[test]
fn an_answer_that_is_left_unfinished_fails_its_task() {
    let mut rig = Board::new().link("");
    let task = start(&mut rig);
    resume(&mut rig, |_| Ok(()));
    check(get(&mut rig, &task), json!({"status": "working"}));
    resume(&mut rig, |reply| reply.stream_text()?.write("the start"));
    check(get(&mut rig, &task), failed(-32603, "no handler finished"));
}

#[test]
fn a_task_whose_id_never_went_out_is_cancelled_and_frees_its_slot() {
    let mut rig = Board::new().link("");
    for _ in 0..3 {
        let frame = rig.frame("tools/call", json!({"name": "slow"}));
        rig.mcp.io().push(format!("{frame}\n"));
        assert!(rig.mcp.poll().unwrap());
        let Some(Event::Call(reply)) = rig.mcp.next(&SERVER).unwrap() else {
            panic!("not a call")
        };
        rig.tickets.push(reply.defer().unwrap());
        rig.reset();
        assert!(rig.frames().is_empty());
        assert_eq!(rig.cancelled, rig.tickets);
    }
}

#[test]
fn a_task_that_cannot_be_stored_or_told_apart_is_refused() {
    let board = Board::new();
    let mut rig = board.link("p".repeat(BYTES + 1).leak());
    check(
        rig.call("slow", json!({})),
        error(-32603, "principal is too long"),
    );

    let mut rig = board.link("");
    let task = start(&mut rig);
    board.counters.ids.fetch_sub(1, Relaxed);
    check(
        rig.call("slow", json!({})),
        error(-32603, "repeated a task's id"),
    );
    let id = "i".repeat(31);
    for (method, params) in [("tools/call", json!({"name": "slow"})), ("tasks/get", task)] {
        let frame = with(rig.frame(method, params), "id", &*id);
        check(
            rig.post(frame),
            json!([refusal(&*id, -32600, "id is too long")]),
        );
    }
    assert_eq!(rig.tickets.len(), 1);
}

#[test]
fn requests_in_one_burst_are_answered_in_order() {
    let mut rig = Board::new().link("");
    let task = start(&mut rig);
    let first_id = rig.id + 1;
    let burst = [
        ("tasks/get", task.clone()),
        ("tools/call", json!({"name": "slow"})),
        ("tasks/cancel", task.clone()),
        ("tasks/get", task),
    ]
    .map(|(method, params)| format!("{}\r\n", rig.frame(method, params)));
    let frames = rig.send(burst.concat());
    let seen = frames
        .iter()
        .map(|frame| json!([frame["id"], frame["result"]["status"]]));
    let statuses = [Some("working"), Some("working"), None, Some("cancelled")];
    assert!(
        seen.eq((first_id..).zip(statuses).map(|pair| json!(pair))),
        "{frames:?}"
    );
}

#[test]
fn a_subscription_to_tasks_is_acknowledged_without_them() {
    let filter = json!({"notifications": {"taskIds": ["a"], "toolsListChanged": true}});
    let frames = Board::new()
        .link("")
        .request("subscriptions/listen", filter.clone());
    assert_eq!(
        frames[0]["params"]["notifications"],
        json!({"toolsListChanged": true})
    );
    let mut rig = Board::new().link("").declaring(json!({}));
    assert_eq!(rig.ask("subscriptions/listen", filter)["code"], -32021);
}

#[test]
fn tables_in_slices_serve_the_same() {
    let hub: &Hub = leak(Hub::new());
    let counters = &*leak(Counters::default());
    let tasks = leak(TaskTable::new(
        counters,
        leak([TaskSlot::EMPTY; 2]),
        leak([0; 200]),
    ));
    let calls = CallTable::new(hub, leak([CallSlot::EMPTY]), leak([0; 32]));
    let table = TaskCallTable::new(calls, tasks, leak([0; 8]), leak([0; 200]));
    let engine = engine(FRAME, 64).task_table(leak(table));
    let mut rig = Rig::with(SERVER, hub, engine).declaring(declared());
    for (length, expected) in [(1, completed(text("x"))), (100, failed(-32603, "is 94"))] {
        let task = start(&mut rig);
        resume(&mut rig, |reply| reply.send("x".repeat(length)));
        check(get(&mut rig, &task), expected);
    }
}
