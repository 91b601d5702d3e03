//! The same questions, as a legacy client sees them.

use crate::questions::{able, accept, askers, confirming, wizard};
use crate::rig::*;
use picomcp::wire::Revision::*;
use picomcp::{Ask, Describe, Question};
use serde_json::{Value, json};

pub fn respond(rig: &mut Rig, question: &Value, result: Value) -> Vec<Value> {
    rig.post(json!({"jsonrpc": "2.0", "id": question["id"], "result": result}))
}

fn yes() -> Value {
    accept(json!({"confirm": true}))
}

/// Calls `custom` under `id`, and returns the one frame that this brings.
fn park(rig: &mut Rig, id: impl Into<Value>, padding: usize) -> Value {
    let arguments = json!({"padding": "x".repeat(padding)});
    let frame = rig.frame(
        "tools/call",
        json!({"name": "custom", "arguments": arguments}),
    );
    let [question] = rig.post(with(frame, "id", id)).try_into().unwrap();
    question
}

fn switched(id: impl Into<Value>) -> Value {
    json!([{"jsonrpc": "2.0", "id": id.into(), "result": text("switched")}])
}

#[test]
fn the_server_asks_with_a_request_and_replays_the_call() {
    for revision in [V2025_06_18, V2025_11_25] {
        let mut rig = confirming().speaking(revision);
        let mut asked = json!({"message": "Sure?", "requestedSchema": "*"});
        if revision == V2025_11_25 {
            asked["mode"] = "form".into();
        }
        for (method, params) in askers() {
            for (member, response, expected) in [
                ("result", yes(), "~switched"),
                ("result", json!({"action": "decline"}), "~unchanged"),
                ("result", accept(json!({"confirm": 1})), "~-32602"),
                ("error", json!({"code": -32601, "message": "no"}), "~-32602"),
            ] {
                let [question] = rig.request(method, params.clone()).try_into().unwrap();
                let shape = json!({"jsonrpc": "2.0", "id": "*", "method": "elicitation/create", "params": asked});
                check(question.clone(), shape);
                let frames =
                    rig.post(json!({"jsonrpc": "2.0", "id": question["id"], member: response}));
                check(rig.outcome(frames).to_string(), expected.into());
                assert!(respond(&mut rig, &question, yes()).is_empty());
            }
        }
    }
}

#[test]
fn a_round_waits_for_all_its_answers_and_the_state_carries_over() {
    let mut rig = Rig::new(SERVER)
        .declaring(able())
        .on_call(wizard)
        .speaking(V2025_11_25);
    let [setup, login] = rig
        .request("tools/call", json!({"name": "custom"}))
        .try_into()
        .unwrap();
    let url = json!({"mode": "url", "message": "Log in.", "url": "*", "elicitationId": "~"});
    check(login["params"].clone(), url);
    assert!(respond(&mut rig, &login, json!({"action": "accept"})).is_empty());
    let form = accept(json!({"name": "\0\n\"é", "speed": 3}));
    let [confirm] = respond(&mut rig, &setup, form).try_into().unwrap();
    let frames = respond(&mut rig, &confirm, yes());
    check(rig.outcome(frames), text("\0\n\"é at 3: true"));
}

#[test]
fn a_round_without_questions_is_replayed_at_once() {
    let rig = Rig::new(SERVER).on_call(|reply| match reply.request().state().unwrap_or("") {
        "xxx" => reply.send("thrice"),
        state => reply.send(Ask::new(&[]).state(&format!("{state}x"))),
    });
    check(
        rig.speaking(V2024_11_05).call("custom", json!({})),
        text("thrice"),
    );
}

#[test]
fn several_calls_wait_at_once_and_each_may_be_cancelled() {
    let mut rig = confirming().speaking(V2025_11_25);
    let ids = [json!(1), json!("1"), json!(12), json!("a,\"\n"), json!("a")];
    let questions = ids.clone().map(|id| park(&mut rig, id, 0));
    rig.check_alive();
    for index in [0, 3] {
        assert!(
            rig.notify("cancelled", json!({"requestId": ids[index]}))
                .is_empty()
        );
        assert!(respond(&mut rig, &questions[index], yes()).is_empty());
    }
    for index in [2, 4, 1] {
        check(
            respond(&mut rig, &questions[index], yes()),
            switched(ids[index].clone()),
        );
    }
}

#[test]
fn an_answer_for_an_earlier_client_confirms_nothing() {
    for resets in [false, true] {
        let mut rig = confirming().speaking(V2025_11_25);
        let old = park(&mut rig, 1, 600);
        if resets {
            rig.reset();
        }
        let mut rig = rig.speaking(V2025_11_25);
        let new = park(&mut rig, 1, 600);
        assert!(respond(&mut rig, &old, yes()).is_empty());
        check(respond(&mut rig, &new, yes()), switched(1));
    }
}

#[test]
fn a_call_or_an_answer_that_does_not_fit_gets_an_error_and_spoils_no_other() {
    let mut rig = confirming().speaking(V2025_11_25);
    let (first, second) = (park(&mut rig, 1, 300), park(&mut rig, 2, 300));
    check(park(&mut rig, 3, 300), refusal(3, -32603, "1024"));
    let long = with(yes(), "padding", "x".repeat(300));
    check(
        respond(&mut rig, &first, long),
        json!([refusal(1, -32602, "Sure?")]),
    );
    check(respond(&mut rig, &second, yes()), switched(2));
}

#[test]
fn an_answer_that_cannot_be_read_fails_its_call_and_no_other_request() {
    let deep = (0..64).fold(json!(1), |inner, _| json!([inner]));
    for (padding, limit) in [(json!("x".repeat(FRAME)), "1024"), (deep, "64")] {
        let mut rig = confirming().speaking(V2025_11_25);
        let question = park(&mut rig, "call", 0);
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "ping", "padding": padding});
        check(rig.post(request), json!([refusal(1, -32600, limit)]));
        let frames = respond(&mut rig, &question, with(yes(), "padding", padding));
        check(
            frames,
            json!([refusal((), -32600, limit), refusal("call", -32602, "Sure?")]),
        );
    }
}

#[test]
fn closing_fails_the_calls_that_wait() {
    let mut rig = confirming().speaking(V2025_11_25);
    park(&mut rig, "a\"", 0);
    park(&mut rig, 2, 0);
    rig.mcp.close(&SERVER).unwrap();
    let expected = json!([
        refusal("a\"", -32603, "shutting down"),
        refusal(2, -32603, "")
    ]);
    check(rig.frames(), expected);
}

#[test]
fn a_client_that_cannot_be_asked_is_told_why() {
    let mut unparked = Rig::on_engine(engine(FRAME, 64))
        .declaring(able())
        .on_call(wizard)
        .speaking(V2025_11_25);
    check(
        unparked.call("custom", json!({})),
        error(-32603, "2026-07-28"),
    );
    for revision in [V2024_11_05, V2025_03_26, V2025_06_18] {
        let mut rig = Rig::new(SERVER)
            .declaring(able())
            .on_call(wizard)
            .speaking(revision);
        assert_eq!(rig.call("custom", json!({}))["code"], -32021);
    }

    #[derive(Describe)]
    #[expect(dead_code)]
    enum Colour {
        Red,
    }
    #[derive(Describe)]
    struct Palette {
        colours: Vec<Colour>,
    }
    let choosing = |revision| {
        let rig = Rig::new(SERVER).declaring(able()).speaking(revision);
        park(
            &mut rig.on_call(|reply| reply.send(Question::form::<Palette>("k", ""))),
            1,
            0,
        )
    };
    check(choosing(V2025_06_18), refusal(1, -32603, "multiple choice"));
    assert_eq!(choosing(V2025_11_25)["method"], "elicitation/create");
}

#[test]
fn progress_goes_on_growing_when_a_call_is_replayed() {
    let rig = Rig::new(SERVER).declaring(able()).on_call(|mut reply| {
        let confirmed = reply.request().confirm("Sure?");
        for done in 1..=2 + u32::from(confirmed.is_ok()) {
            reply.notify(picomcp::Progress::new(done))?;
        }
        reply.send(confirmed.map(|_| "switched"))
    });
    let mut rig = rig.speaking(V2025_11_25);
    let mut frames = rig.request(
        "tools/call",
        json!({"name": "custom", "_meta": {"progressToken": 5}}),
    );
    let question = frames.pop().unwrap();
    frames.extend(respond(&mut rig, &question, yes()));
    let progress = frames
        .iter()
        .filter_map(|frame| frame["params"]["progress"].as_u64());
    assert_eq!(Vec::from_iter(progress), [1, 2, 3]);
}

#[test]
fn calls_are_found_among_many_however_full_the_table_is() {
    for (room, seed) in [(700, 1), (3_000, 2), (40_000, 3)] {
        let engine = engine(FRAME, 64).parking(leak(picomcp::Parking::new(vec![0; room])));
        let rig = Rig::on_engine(engine).declaring(able()).on_call(|reply| {
            let padding = reply.request().argument("padding").unwrap();
            let confirmed = reply.request().confirm("Sure?");
            reply.send(confirmed.map(|_| padding.len()))
        });
        let mut rig = rig.speaking(V2025_11_25);
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut waiting, mut most, mut answered) = (Vec::new(), 0, 0);
        for turn in 0..1500 {
            // The table fills and empties in waves.
            if waiting.is_empty() || random.u8(..10) < [9, 2][turn / 300 % 2] {
                let (id, padding) = (
                    [json!(turn), json!(turn.to_string())][turn % 2].clone(),
                    random.usize(..99),
                );
                let question = park(&mut rig, id.clone(), padding);
                if question.get("error").is_none() {
                    waiting.push((id, question, padding));
                } else {
                    check(question, refusal(id, -32603, "no room"));
                    assert!(
                        waiting.len() * 300 > room - 300,
                        "{} fill {room}",
                        waiting.len()
                    );
                }
                most = most.max(waiting.len());
                continue;
            }
            let (id, question, padding) = waiting.swap_remove(random.usize(..waiting.len()));
            if random.u8(..3) == 0 {
                assert!(rig.notify("cancelled", json!({"requestId": id})).is_empty());
            } else {
                let [reply] = respond(&mut rig, &question, yes()).try_into().unwrap();
                assert_eq!(reply["id"], id);
                // A response may find no room in a table that is full.
                if reply.get("error").is_none() || (waiting.len() + 2) * 300 < room {
                    check(reply["result"].clone(), text(&padding.to_string()));
                    answered += 1;
                }
            }
            assert!(respond(&mut rig, &question, yes()).is_empty());
        }
        assert!(most > room / 300 && answered > 100, "{most} {answered}");
        rig.mcp.close(&SERVER).unwrap();
        assert_eq!(rig.frames().len(), waiting.len());
    }
}
