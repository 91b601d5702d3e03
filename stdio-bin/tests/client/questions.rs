//! Questions, where there is no terminal.

use serde_json::{Value, json};

use crate::script::{Script, text};
use crate::{PICOMCP, run};

/// A round that asks for a name, a size and a consent.
pub fn form() -> Value {
    let schema = json!({
        "type": "object",
        "required": ["name", "size", "agree"],
        "properties": {
            "name": {"type": "string"},
            "size": {"type": "integer", "default": 3},
            "agree": {"type": "boolean", "default": true},
            "colour": {"type": "string", "oneOf": [{"const": "r", "title": "Red"}, {"const": "g", "title": "Green"}]},
            "tags": {"type": "array", "items": {"enum": ["x", "y"]}},
        },
    });
    let params = json!({"message": "Who\u{1b}[2J?", "requestedSchema": schema});
    let requests = json!({"q": {"method": "elicitation/create", "params": params}});
    json!({"resultType": "input_required", "inputRequests": requests, "requestState": "s"})
}

#[test]
fn nothing_is_confirmed_without_the_flag() {
    for era in ["--era=modern", "--era=legacy"] {
        let call =
            |flags: &[&str]| run(&[&["call", "note_clear", era], flags].concat(), &[PICOMCP]);
        call(&[]).fails(
            1,
            "asks: Delete every note?\nRun this on a terminal, or pass --yes\n",
        );
        call(&["--answer=other=1"]).fails(1, "pass --yes");
        assert_eq!(call(&["--yes"]).text(), "Notes deleted: 0.\n");
        assert_eq!(
            call(&["--answer=confirm=no"]).text(),
            "Nothing was deleted.\n"
        );
    }
}

#[test]
fn flags_fill_in_a_form() {
    let script = Script::with_tool(json!({}))
        .answer(form())
        .answer(text("ok"));
    script
        .run(&["call", "t", "--yes"])
        .fails(1, "--answer for each of name=<string>");
    script
        .run(&["call", "t", "--answer=name=007"])
        .fails(1, "agree=<boolean>");
    script
        .run(&["call", "t", "--answer=size=big"])
        .fails(2, "`size`: expected integer");
    assert_eq!(
        script
            .run(&["call", "t", "--answer=name=007", "--yes"])
            .text(),
        "ok\n"
    );

    let retry = &script.received().pop().unwrap()["params"];
    let content = json!({"name": "007", "size": 3, "agree": true});
    assert_eq!(
        retry["inputResponses"],
        json!({"q": {"action": "accept", "content": content}})
    );
    assert_eq!(retry["requestState"], "s");
}

#[test]
fn a_tasks_question_is_answered_once_or_ends_the_task() {
    let asking = json!({"taskId": "7", "status": "input_required", "pollIntervalMs": 1, "inputRequests": form()["inputRequests"]});
    let script = || {
        Script::with_tool(json!({}))
            .answer(json!({"resultType": "task", "taskId": "7", "status": "working", "pollIntervalMs": 1}))
            .answer(asking.clone())
            .answer(json!({}))
    };
    let done = json!({"status": "completed", "result": text("ok")});
    let answered = script().answer(asking.clone()).answer(done);
    let ran = answered.run(&["call", "t", "--answer=name=Ada", "--yes", "--json"]);
    assert_eq!(ran.text().parse::<Value>().unwrap(), text("ok"));
    assert_eq!(
        answered.methods()[3..],
        ["tasks/get", "tasks/update", "tasks/get", "tasks/get"]
    );

    let unanswered = script();
    unanswered
        .run(&["call", "t"])
        .fails(1, "scripted asks: Who\\u001b[2J?");
    assert_eq!(unanswered.methods()[3..], ["tasks/get", "tasks/cancel"]);
}

#[test]
fn a_server_cannot_ask_for_ever() {
    let script = (0..32).fold(Script::with_tool(json!({})), |script, _| {
        script.answer(form())
    });
    script
        .run(&["call", "t", "--answer=name=Ada", "--yes"])
        .fails(1, "after 32 rounds");
}
