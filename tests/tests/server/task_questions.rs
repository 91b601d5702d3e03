//! Questions in mid-task.

use crate::rig::*;
use crate::tasks::*;
use picomcp::{Ask, Describe, Elicited, Question};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Describe, Deserialize)]
struct Word<'a> {
    word: &'a str,
}

const TWO: &[Question] = &[
    Question::form::<Word>("a", "First?"),
    Question::form::<Word>("b\"é", "Second?"),
];

/// A link, and how often it has said that a task has its responses.
fn counting(board: Board) -> (Rig, Rc<Cell<u32>>) {
    let count = Rc::new(Cell::new(0));
    let counter = count.clone();
    let rig = board.link("usb").on(move |event| {
        assert!(matches!(event, Event::Responded(_)));
        counter.update(|count| count + 1);
        Ok(())
    });
    (rig, count)
}

fn update(rig: &mut Rig, task: &Value, responses: Value) -> Value {
    rig.ask(
        "tasks/update",
        with(task.clone(), "inputResponses", responses),
    )
}

fn word(word: &str) -> Value {
    json!({"action": "accept", "content": {"word": word}})
}

#[track_caller]
fn outstanding(rig: &mut Rig, task: &Value) -> Vec<String> {
    let state = get(rig, task);
    assert_eq!(state["status"], "input_required", "{state}");
    Vec::from_iter(state["inputRequests"].as_object().unwrap().keys().cloned())
}

fn join_words(reply: Reply<'_>) -> Sent {
    let request = reply.request();
    match [request.form("a"), request.form("b\"é")] {
        [
            Some(Elicited::Accepted(Word { word: a })),
            Some(Elicited::Accepted(Word { word: b })),
        ] => reply.send((a, b, request.state().unwrap())),
        _ => reply.send(Ask::new(TWO).state("\"kept\"")),
    }
}

#[test]
fn questions_are_answered_one_by_one_from_any_link() {
    let board = Board::new();
    let ((mut rig, count), (mut other, other_count)) = (counting(board), counting(board));
    let task = start(&mut rig);
    resume(&mut rig, join_words);
    let asked = |message| {
        let params = json!({"mode": "form", "message": message, "requestedSchema": "*"});
        json!({"method": "elicitation/create", "params": params})
    };
    let requests = json!({"1-a": asked("First?"), "1-b\"é": asked("Second?")});
    check(
        get(&mut other, &task),
        json!({"status": "input_required", "inputRequests": requests}),
    );

    let strays = json!({"a": word("x"), "2-a": word("x"), "1-": 1, "1-b\"é": word("\"2\"\n")});
    check(update(&mut other, &task, strays), json!({}));
    check(
        update(&mut rig, &task, json!({"1-b\"é": word("again")})),
        json!({}),
    );
    assert_eq!(outstanding(&mut rig, &task), ["1-a"]);
    assert_eq!(count.get(), 0);

    for _ in 0..2 {
        check(
            update(&mut rig, &task, json!({"1-a": word("1")})),
            json!({}),
        );
    }
    check(get(&mut other, &task), json!({"status": "working"}));
    assert_eq!((count.get(), other_count.get()), (1, 0));
    resume(&mut rig, join_words);
    check(get(&mut other, &task), completed(text("1\"2\"\n\"kept\"")));
}

#[test]
fn a_question_that_is_asked_again_has_a_new_key() {
    let (mut rig, count) = counting(Board::new());
    let task = start(&mut rig);
    let confirm: Handler = |reply| {
        let verdict = reply.request().confirm("Sure?");
        reply.send(verdict.map(|yes| if yes { "yes" } else { "no" }))
    };
    let yes = json!({"action": "accept", "content": {"confirm": true}});
    resume(&mut rig, confirm);
    resume(&mut rig, confirm);
    update(&mut rig, &task, json!({"1-Sure?": yes}));
    assert_eq!(outstanding(&mut rig, &task), ["2-Sure?"]);
    update(&mut rig, &task, json!({"2-Sure?": {"action": "decline"}}));
    assert_eq!(count.get(), 1);
    resume(&mut rig, confirm);
    check(get(&mut rig, &task), completed(text("no")));
}

#[test]
fn a_bad_update_is_refused_and_leaves_the_questions() {
    let (mut rig, count) = counting(Board::new());
    let task = start(&mut rig);
    resume(&mut rig, join_words);
    for (responses, cause) in [
        (json!(null), "inputResponses"),
        (json!("yes"), "inputResponses"),
        (json!({"1-a": [{}]}), "inputResponses"),
        (
            json!({"1-a": word(&"x".repeat(BYTES))}),
            "too large to keep: the limit in bytes is 506",
        ),
    ] {
        check(update(&mut rig, &task, responses), error(-32602, cause));
        assert_eq!(outstanding(&mut rig, &task).len(), 2);
    }
    rig.ask("tasks/cancel", task.clone());
    update(
        &mut rig,
        &task,
        json!({"1-a": word("1"), "1-b\"é": word("2")}),
    );
    check(get(&mut rig, &task), json!({"status": "cancelled"}));
    assert_eq!((count.get(), &rig.cancelled), (0, &rig.tickets));
}

#[test]
fn a_question_that_cannot_be_put_fails_the_task() {
    let mut rig = Board::new().link("");
    let task = start(&mut rig);
    let long = "?".repeat(BYTES);
    resume(&mut rig, |reply| {
        reply.send(Question::form::<Word>("a", &long))
    });
    check(get(&mut rig, &task), failed(-32603, "too large"));

    rig = rig.declaring(json!({"extensions": {EXTENSION: {}}}));
    let task = start(&mut rig);
    resume(&mut rig, join_words);
    assert_eq!(get(&mut rig, &task)["error"]["code"], -32021);
    assert_eq!(rig.cancelled, rig.tickets);
}
