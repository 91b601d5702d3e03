//! Calls that are answered later, their progress, and their cancellation.

use crate::rig::*;
use picomcp::wire::Revision::*;
use picomcp::{Calls, Hub, Progress, Question, Ticket};
use serde_json::{Value, json};
use std::sync::mpsc;
use std::thread;

/// Calls `slow` under `id`, with a progress token unless that is `null`.
fn slow(rig: &mut Rig, id: impl Into<Value>, token: impl Into<Value>) -> Vec<Value> {
    let mut params = json!({"name": "slow"});
    if let token @ (Value::String(_) | Value::Number(_)) = token.into() {
        params["_meta"]["progressToken"] = token;
    }
    let frame = rig.frame("tools/call", params);
    rig.post(with(frame, "id", id))
}

/// What `work` sends, or `None` if the ticket is void.
fn resume(rig: &mut Rig, ticket: Ticket, work: Handler) -> Option<Vec<Value>> {
    work(rig.mcp.resume(&rig.server, ticket)?).unwrap();
    Some(rig.frames())
}

fn finish(rig: &mut Rig, index: usize) -> Option<Vec<Value>> {
    resume(rig, rig.tickets[index], |reply| reply.send("done"))
}

#[test]
fn calls_are_answered_once_in_any_order_while_others_are_served() {
    let mut rig = Rig::new(SERVER);
    let ids = [json!(0), json!("0"), json!("a\"\n\\é")];
    for id in &ids {
        assert!(slow(&mut rig, id.clone(), ()).is_empty());
    }
    rig.check_alive();
    for (left, index) in [(3, 2), (2, 0), (1, 1)] {
        assert_eq!(rig.mcp.engine().in_flight(), left);
        check(
            finish(&mut rig, index),
            json!([answer(ids[index].clone(), "done")]),
        );
        assert_eq!(finish(&mut rig, index), None);
    }
    assert!(rig.cancelled.is_empty());
}

#[test]
fn progress_goes_only_to_a_client_that_asked_and_only_grows() {
    let report: Handler = |mut reply| {
        reply.notify(Progress::new(0))?;
        reply.notify(Progress::new(2).total(4).message("\"half\""))?;
        reply.notify(Progress::new(1))
    };
    for revision in REVISIONS {
        for token in [json!(0), json!("t\"")] {
            let mut rig = Rig::new(SERVER).speaking(revision);
            slow(&mut rig, 1, token.clone());
            slow(&mut rig, 2, ());
            let [asked, unasked] = rig.tickets[..].try_into().unwrap();
            let mut half = json!({"progressToken": token, "progress": 2, "total": 4});
            if revision >= V2025_03_26 {
                half["message"] = "\"half\"".into();
            }
            let steps = [json!({"progressToken": token, "progress": 0}), half];
            let steps = steps.map(|params| notification("progress", params));
            check(resume(&mut rig, asked, report), json!(steps));
            check(resume(&mut rig, asked, report), json!([]));
            check(resume(&mut rig, unasked, report), json!([]));

            let result = finish(&mut rig, 0).unwrap()[0]["result"].take();
            assert_eq!(result.get("resultType").is_none(), revision.is_legacy());
        }
    }
}

#[test]
fn progress_may_also_precede_an_immediate_answer() {
    let mut rig = Rig::new(SERVER).on_call(|mut reply| {
        reply.notify(Progress::new(1))?;
        reply.send("done")
    });
    for _ in 0..2 {
        let frames = rig.request(
            "tools/call",
            json!({"name": "custom", "_meta": {"progressToken": 7}}),
        );
        let progress = notification("progress", json!({"progressToken": 7, "progress": 1}));
        check(frames, json!([progress, answer(rig.id, "done")]));
    }
}

#[test]
fn a_cancellation_reaches_the_application_and_silences_that_call_alone() {
    for revision in ERAS {
        let mut rig = Rig::new(SERVER).speaking(revision);
        for id in [json!(1), json!("1"), json!("a\n")] {
            slow(&mut rig, id, 5);
        }
        for (id, count) in [
            (json!(2), 0),
            (json!(null), 0),
            (json!(1.0), 1),
            (json!(1), 1),
            (json!("a\n"), 2),
        ] {
            assert!(rig.notify("cancelled", json!({"requestId": id})).is_empty());
            assert_eq!(rig.cancelled.len(), count, "{id}");
        }
        assert_eq!(rig.cancelled, [rig.tickets[0], rig.tickets[2]]);
        assert_eq!((finish(&mut rig, 0), finish(&mut rig, 2)), (None, None));
        assert_eq!(finish(&mut rig, 1).unwrap()[0]["id"], "1");
    }
}

#[test]
fn a_call_that_has_no_room_is_told_why() {
    let mut rig = Rig::new(SERVER);
    let (fitting, half) = ("i".repeat(30), "i".repeat(15));
    check(
        slow(&mut rig, fitting.clone() + "!", ()),
        json!([refusal("~!", -32600, "too long")]),
    );
    check(
        slow(&mut rig, &*half, &*half),
        json!([refusal(half, -32600, "too long")]),
    );
    for id in [json!(fitting), json!(2), json!(3)] {
        check(slow(&mut rig, id, ()), json!([]));
    }
    check(
        slow(&mut rig, 4, ()),
        json!([refusal(4, -32603, "too many")]),
    );
    finish(&mut rig, 0).unwrap();
    check(slow(&mut rig, 4, ()), json!([]));
    assert_eq!(rig.tickets.len(), 4);

    let mut bare = Rig::on_engine(engine(FRAME, 64));
    check(
        slow(&mut bare, 1, ()),
        json!([refusal(1, -32603, "no table")]),
    );
}

#[test]
fn an_old_ticket_never_answers_a_new_client() {
    let departures: [fn(&mut Rig); 3] = [
        Rig::reset,
        |rig| drop(rig.initialize("2025-11-25")),
        |rig| drop(rig.notify("picomcp/reset", json!({}))),
    ];
    for depart in departures {
        let mut rig = Rig::new(SERVER).speaking(V2025_11_25);
        for id in 0..3 {
            slow(&mut rig, id, ());
        }
        depart(&mut rig);
        assert_eq!(finish(&mut rig, 0), None);
        rig.revision = MODERN;
        check(slow(&mut rig, 0, ()), json!([]));
        assert_eq!(rig.cancelled, rig.tickets[..3]);
        assert_eq!(finish(&mut rig, 0), None);
        check(finish(&mut rig, 3), json!([answer(0, "done")]));
    }
}

#[test]
fn a_resumed_reply_may_be_put_back_but_not_left_half_sent() {
    let mut rig = Rig::new(SERVER).declaring(json!({"elicitation": {}}));
    for id in 0..3 {
        slow(&mut rig, id, ());
    }
    let [first, second, third] = rig.tickets[..].try_into().unwrap();
    let reply = rig.mcp.resume(&SERVER, first).unwrap();
    assert_eq!(reply.request().name(), "slow");
    assert_eq!(reply.defer(), Some(first));
    check(resume(&mut rig, first, |_| Ok(())), json!([]));
    let streamed = resume(&mut rig, first, |r| r.stream_text()?.finish_from(&b"a"[..]));
    check(streamed, json!([answer(0, "a")]));
    let cut = resume(&mut rig, second, |reply| reply.stream_text()?.write("b"));
    check(cut, json!(["~content", refusal(1, -32603, "")]));
    let asking = resume(&mut rig, third, |reply| {
        reply.send(Question::url("a", "b", "c"))
    });
    check(asking, json!([refusal(2, -32603, "deferred")]));
    assert_eq!(rig.mcp.engine().in_flight(), 0);
}

#[test]
fn closing_fails_the_calls_that_are_open() {
    let mut rig = Rig::new(SERVER);
    slow(&mut rig, 1, ());
    slow(&mut rig, "b", ());
    rig.mcp.close(&SERVER).unwrap();
    let expected = json!([
        refusal(1, -32603, "shutting down"),
        refusal("b", -32603, "")
    ]);
    check(rig.mcp.io().frames(), expected);
    assert_eq!(finish(&mut rig, 0), None);
}

#[test]
fn tickets_cross_threads_and_belong_to_one_link() {
    static HUB: Hub = Hub::new();
    let (to_worker, jobs) = mpsc::channel::<(Ticket, mpsc::Sender<Ticket>)>();
    let links = [1, 2].map(|id| {
        let engine = engine(FRAME, 64).calls(leak(Calls::<1>::new(&HUB)));
        let to_worker = to_worker.clone();
        thread::spawn(move || {
            let mut rig = Rig::on_engine(engine);
            slow(&mut rig, id, ());
            let (back, finished) = mpsc::channel();
            to_worker.send((rig.tickets[0], back)).unwrap();
            let frames = finished
                .iter()
                .filter_map(|ticket| resume(&mut rig, ticket, |reply| reply.send("done")));
            check(Vec::from_iter(frames), json!([[answer(id, "done")]]));
        })
    });
    let [(first, one), (second, other)] = [(); 2].map(|()| jobs.recv().unwrap());
    assert_ne!(first, second);
    for link in [one, other] {
        link.send(first).and(link.send(second)).unwrap();
    }
    links.into_iter().for_each(|link| link.join().unwrap());
}

#[test]
fn a_deferred_call_keeps_its_own_tool_among_names_that_hash_alike() {
    use picomcp::schema::Schema;
    static ANY: Schema = Schema::object(&[]);
    let strict = picomcp::Tool::new("costarring", &ANY).output(&ANY);
    let plain = picomcp::Tool::new("liquid", &ANY);
    // The second id leaves no room for the name.
    for id in [json!(1), json!("i".repeat(30))] {
        for later in [[strict, plain], [plain, strict]] {
            let mut rig = Rig::new(SERVER.tools(leak([strict, plain])));
            let frame = with(
                rig.frame("tools/call", json!({"name": "liquid"})),
                "id",
                id.clone(),
            );
            rig.mcp.io().push(format!("{frame}\n"));
            assert!(rig.mcp.poll().unwrap());
            let Some(Event::Call(reply)) = rig.mcp.next(&rig.server).unwrap() else {
                panic!("not a call");
            };
            let ticket = reply.defer().unwrap();
            if id == 1 {
                rig.server = SERVER.tools(leak(later));
            }
            let frames = resume(&mut rig, ticket, |reply| {
                let name = reply.request().name();
                reply.send(name)
            });
            check(frames, json!([answer(id.clone(), "liquid")]));
        }
    }
}

#[test]
fn a_second_handshake_tells_a_modern_client_what_it_ends() {
    let mut rig = Rig::new(SERVER).speaking(V2025_11_25);
    slow(&mut rig, "legacy", ());
    rig.revision = MODERN;
    slow(&mut rig, "modern", ());
    let filter = json!({"notifications": {"toolsListChanged": true}});
    assert_eq!(rig.request("subscriptions/listen", filter).len(), 1);
    let stream = rig.id;
    rig.revision = V2025_11_25;
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let ended = json!({"requestId": stream, "_meta": {crate::subscriptions::STREAM: stream}});
    let welcome = json!({"jsonrpc": "2.0", "id": stream + 1, "result": "*"});
    let failed = refusal("modern", -32603, "initialize");
    check(
        rig.request("initialize", hello),
        json!([welcome, failed, notification("cancelled", ended)]),
    );
    assert_eq!(rig.cancelled, rig.tickets);
    rig.hub.announce(picomcp::Change::Tools);
    check(
        rig.frames(),
        json!([notification("tools/list_changed", json!({}))]),
    );
}

#[test]
fn tables_in_slices_serve_as_those_in_arrays_do() {
    use picomcp::{CallSlot, CallTable, Change, StreamSlot, SubscriptionTable, UriSlot};
    let hub = &*leak(picomcp::Hub::new());
    let calls = CallTable::new(hub, vec![CallSlot::EMPTY; 2].leak(), vec![0; 16].leak());
    let (streams, uris) = (
        vec![StreamSlot::EMPTY; 1].leak(),
        vec![UriSlot::EMPTY; 2].leak(),
    );
    let subscriptions = SubscriptionTable::new(hub, streams, uris, vec![0; 24].leak());
    let engine = engine(FRAME, 64)
        .call_table(leak(calls))
        .subscription_table(leak(subscriptions));
    let mut rig = Rig::with(crate::subscriptions::NEWS, hub, engine);
    check(
        slow(&mut rig, "1234567", ()),
        json!([refusal("1234567", -32600, "too long")]),
    );
    check(slow(&mut rig, "123456", ()), json!([]));
    check(slow(&mut rig, 2, ()), json!([]));
    check(
        slow(&mut rig, 3, ()),
        json!([refusal(3, -32603, "too many")]),
    );
    check(finish(&mut rig, 1), json!([answer(2, "done")]));
    check(finish(&mut rig, 0), json!([answer("123456", "done")]));

    let listen = |uris: Value| json!({"notifications": {"resourceSubscriptions": uris}});
    check(
        rig.ask("subscriptions/listen", listen(json!(["a://12345"]))),
        error(-32602, "is 8"),
    );
    assert_eq!(
        rig.request("subscriptions/listen", listen(json!(["a://1", "a://1234"])))
            .len(),
        1
    );
    hub.announce(Change::Resource("a://1234"));
    check(
        rig.frames(),
        json!([notification(
            "resources/updated",
            json!({"uri": "a://1234", "_meta": "*"})
        )]),
    );
}
