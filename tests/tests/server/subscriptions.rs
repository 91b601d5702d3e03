//! Announcements, and who hears them.

use crate::rig::*;
use picomcp::{Change, Hub, Prompt, Server, Template};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Wake, Waker};

pub const STREAM: &str = "io.modelcontextprotocol/subscriptionId";
pub const NEWS: Server = SERVER
    .prompts(&[Prompt::new("p")])
    .templates(&[Template::new("a://{b}", "b")]);
const ALL: [Change; 5] = [
    Change::Resource("a://1"),
    Change::Resource("a://2"),
    Change::Tools,
    Change::Prompts,
    Change::Resources,
];

/// Counts how often it is woken.
#[derive(Default)]
pub struct Alarm(pub AtomicUsize);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, SeqCst);
    }
}

fn listen(rig: &mut Rig, id: impl Into<Value>, filter: Value) -> Vec<Value> {
    let frame = rig.frame("subscriptions/listen", json!({"notifications": filter}));
    rig.post(with(frame, "id", id))
}

fn on_stream(id: impl Into<Value>, name: &str, params: Value) -> Value {
    notification(name, with(params, "_meta", json!({STREAM: id.into()})))
}

/// Announces `changes`, and gives each notification as its stream and its subject, sorted.
fn heard(rig: &mut Rig, changes: &[Change]) -> Vec<String> {
    changes.iter().for_each(|change| rig.hub.announce(*change));
    let mut heard = Vec::from_iter(rig.frames().iter().map(|frame| {
        let (method, params) = (frame["method"].as_str().unwrap(), &frame["params"]);
        let subject = match method.strip_suffix("/list_changed") {
            Some(list) => list.strip_prefix("notifications/"),
            None => params["uri"]
                .as_str()
                .filter(|_| method == "notifications/resources/updated"),
        };
        format!("{} {}", params["_meta"][STREAM], subject.unwrap())
    }));
    heard.sort();
    heard
}

#[test]
fn the_acknowledgement_names_what_will_be_honoured() {
    let all = json!({
        "toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true,
        "resourceSubscriptions": ["a://\"1\""],
    });
    for (server, filter, honoured) in [
        (NEWS, all.clone(), all.clone()),
        (SERVER, all, json!({"toolsListChanged": true})),
        (
            NEWS,
            json!({"toolsListChanged": false, "x": true}),
            json!({}),
        ),
    ] {
        let params = json!({"notifications": honoured});
        let expected = on_stream("l\"", "subscriptions/acknowledged", params);
        check(
            listen(&mut Rig::new(server), "l\"", filter),
            json!([expected]),
        );
    }
}

#[test]
fn each_stream_hears_what_it_asked_for_from_then_until_it_is_cancelled() {
    let mut rig = Rig::new(NEWS);
    assert!(heard(&mut rig, &ALL).is_empty());
    listen(
        &mut rig,
        1,
        json!({"toolsListChanged": true, "resourceSubscriptions": ["a://1", "a://1"]}),
    );
    rig.hub.announce(Change::Prompts);
    listen(
        &mut rig,
        "b",
        json!({"promptsListChanged": true, "resourceSubscriptions": ["a://1", "a://2"]}),
    );
    assert!(heard(&mut rig, &[]).is_empty());
    let second = [r#""b" a://1"#, r#""b" a://2"#, r#""b" prompts"#];
    assert_eq!(
        heard(&mut rig, &ALL),
        [&second[..], &["1 a://1", "1 tools"]].concat()
    );
    assert_eq!(heard(&mut rig, &[Change::Tools; 3]), ["1 tools"]);
    assert!(rig.notify("cancelled", json!({"requestId": 1})).is_empty());
    assert_eq!(heard(&mut rig, &ALL), second);
    rig.reset();
    assert!(heard(&mut rig, &ALL).is_empty());
}

#[test]
fn a_legacy_client_hears_of_lists_and_of_what_it_subscribed_to() {
    for revision in &REVISIONS[..4] {
        let mut rig = Rig::new(NEWS).speaking(*revision);
        let lists = ["null prompts", "null resources", "null tools"];
        assert_eq!(heard(&mut rig, &ALL), lists);
        for (method, uri) in [
            ("subscribe", "a://1"),
            ("subscribe", "a://2"),
            ("subscribe", "a://2"),
            ("unsubscribe", "a://1"),
        ] {
            check(
                rig.ask(&format!("resources/{method}"), json!({"uri": uri})),
                json!({}),
            );
        }
        assert_eq!(heard(&mut rig, &ALL[..2]), ["null a://2"]);
        assert_eq!(heard(&mut rig.speaking(*revision), &ALL), lists);
    }
}

#[test]
fn one_announcement_reaches_every_link_and_era() {
    let mut modern = Rig::new(NEWS);
    listen(&mut modern, 1, json!({"toolsListChanged": true}));
    let mut legacy = Rig::with(NEWS, modern.hub, full_engine(modern.hub)).speaking(ERAS[0]);
    assert_eq!(heard(&mut modern, &[Change::Tools]), ["1 tools"]);
    assert_eq!(heard(&mut legacy, &[]), ["null tools"]);
}

#[test]
fn a_link_that_falls_behind_reports_everything_that_it_watches() {
    let mut rig = Rig::new(NEWS);
    listen(
        &mut rig,
        1,
        json!({"toolsListChanged": true, "resourceSubscriptions": ["a://1"]}),
    );
    for _ in 0..3 {
        let changes = [&[Change::Tools][..], &[Change::Prompts; 15]].concat();
        assert_eq!(heard(&mut rig, &changes), ["1 tools"]);
        assert_eq!(
            heard(&mut rig, &[Change::Prompts; 17]),
            ["1 a://1", "1 tools"]
        );
    }
}

#[test]
fn listening_again_under_one_id_replaces_the_stream() {
    let mut rig = Rig::new(NEWS);
    for _ in 0..5 {
        listen(&mut rig, 1, json!({"resourceSubscriptions": ["a://1"]}));
    }
    listen(&mut rig, 1, json!({"toolsListChanged": true}));
    assert_eq!(heard(&mut rig, &ALL), ["1 tools"]);
}

#[test]
fn a_flood_of_changes_does_not_starve_the_input() {
    let mut rig = Rig::new(NEWS);
    listen(&mut rig, 1, json!({"toolsListChanged": true}));
    let frame = rig.frame("tools/list", json!({}));
    rig.mcp.io().push(format!("{frame}\n"));
    for _ in 0..4 {
        rig.hub.announce(Change::Tools);
        assert!(rig.mcp.poll().unwrap() && rig.mcp.next(&NEWS).unwrap().is_none());
    }
    assert!(
        rig.mcp
            .io()
            .frames()
            .iter()
            .any(|frame| frame["id"] == rig.id)
    );
}

#[test]
fn a_refused_subscription_names_the_cause_and_keeps_no_room() {
    let uris = |count| json!({"resourceSubscriptions": Vec::from_iter((0..count).map(|at| format!("a://{at}")))});
    let mut rig = Rig::new(NEWS);
    #[rustfmt::skip]
    let cases = [
        (json!(1), json!(null), -32602, "notifications"),
        (json!(1), json!({"toolsListChanged": "yes"}), -32602, "toolsListChanged"),
        (json!(1), json!({"resourceSubscriptions": [1]}), -32602, "resourceSubscriptions"),
        (json!(1), json!({"resourceSubscriptions": ["a://1", "u".repeat(33)]}), -32602, "32"),
        (json!("i".repeat(31)), uris(1), -32602, "32"),
        (json!(1), uris(5), -32603, "4"),
    ];
    for (id, filter, code, cause) in cases {
        check(
            listen(&mut rig, id.clone(), filter),
            json!([refusal(id, code, cause)]),
        );
    }
    assert!(heard(&mut rig, &ALL).is_empty());
    listen(&mut rig, 1, uris(2));
    listen(&mut rig, 2, uris(2));
    check(
        listen(&mut rig, 3, json!({})),
        json!([refusal(3, -32603, "2")]),
    );
    assert_eq!(heard(&mut rig, &ALL), ["1 a://1", "2 a://1"]);
    let mut rig = rig.speaking(ERAS[0]);
    check(
        rig.ask("resources/subscribe", json!({"uri": "a://1"})),
        error(-32603, "4"),
    );
}

#[test]
fn closing_sends_the_last_changes_then_the_result_and_then_a_cancellation() {
    let closings: [fn(&mut Rig) -> Sent; 2] = [
        |rig| rig.mcp.close(&NEWS),
        |rig| rig.mcp.serve::<Tool>(&NEWS, |_, _| Ok(())),
    ];
    for close in closings {
        let mut rig = Rig::new(NEWS);
        listen(&mut rig, "l", json!({"resourceSubscriptions": ["a://1"]}));
        rig.mcp.engine().end_input();
        rig.hub.announce(ALL[0]);
        close(&mut rig).unwrap();
        let meta = json!({STREAM: "l", "io.modelcontextprotocol/serverInfo": "*"});
        let expected = json!([
            on_stream("l", "resources/updated", json!({"uri": "a://1"})),
            {"jsonrpc": "2.0", "id": "l", "result": {"resultType": "complete", "_meta": meta}},
            on_stream("l", "cancelled", json!({"requestId": "l"})),
        ]);
        check(rig.mcp.io().frames(), expected);
        assert!(heard(&mut rig, &ALL).is_empty());
    }
}

#[test]
fn the_wakers_of_finished_tasks_do_not_keep_live_ones_from_sleeping() {
    let hub = Hub::<1, 3>::new();
    let alarms = [(); 5].map(|()| Arc::new(Alarm::default()));
    let sleep = |alarm: &Arc<Alarm>| hub.wake_on_change(&Waker::from(alarm.clone()));
    alarms.iter().for_each(sleep);
    let live = &alarms[3..];
    let woken = || Vec::from_iter(live.iter().map(|alarm| alarm.0.swap(0, SeqCst)));
    live.iter().for_each(sleep);
    woken();
    live.iter().for_each(sleep);
    assert_eq!(woken(), [0, 0]);
    hub.announce(Change::Tools);
    assert_eq!(woken(), [1, 1]);
}
