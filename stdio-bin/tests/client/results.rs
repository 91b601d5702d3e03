use std::fs;

use serde_json::{Value, json};

use crate::script::{Script, text};
use crate::{PICOMCP, new_path, run};

fn image(data: &str) -> Value {
    json!({"type": "image", "mimeType": "image/png", "data": data})
}

fn returning(result: Value) -> Script {
    Script::with_tool(json!({})).answer(result)
}

#[test]
fn list_shows_arguments_over_all_pages() {
    let schema = json!({
        "required": ["to", "from"],
        "properties": {
            "from": {"type": "integer", "minimum": 0, "maximum": 9, "description": "A pin."},
            "to": {"type": "array", "items": {"type": "object", "properties": {"x": {"enum": ["a", "b"]}}}},
            "fast": {"type": "boolean", "default": false},
        },
    });
    let wire = json!({"name": "wire", "description": "Joins\n  pins.", "inputSchema": schema});
    let script = Script::modern()
        .answer(json!({"tools": [wire], "nextCursor": ""}))
        .answer(
            json!({"tools": [{"name": "red\u{1b}[31m", "annotations": {"readOnlyHint": true}}]}),
        )
        .answer(json!({"resources": [{"uri": "a://b", "name": "b", "mimeType": "text/csv"}]}))
        .refuse(json!({"code": -32601, "message": "Method not found"}));
    let listing = "\
scripted 1 (MCP 2026-07-28)

Tools
  wire to=<[{x?: a|b}]> from=<integer 0..9> [fast=<boolean>]
      Joins
      pins.
      from: A pin.
      fast: [default: false]
  red\\u001b[31m  (read-only)

Resources
  a://b  (text/csv)
";
    assert_eq!(script.run(&["list"]).text(), listing);
    assert_eq!(script.received()[2]["params"]["cursor"], "");
}

#[test]
fn list_shows_templates_and_prompts() {
    let listing = run(&["list"], &[PICOMCP]).text();
    assert!(listing.contains("\nResource templates\n  note://{key}  (text/plain)\n"));
    assert!(listing.contains("\nPrompts\n  summarize_note key\n"));
}

#[test]
fn json_is_the_result_as_the_server_wrote_it() {
    let result =
        r#"{"structuredContent":{"z":1.10,"a":123456789012345678901234567890},"content":[]}"#;
    let script = Script::with_tool(json!({})).take();
    let script = script.say(format!(r#"{{"id":3,"result":{result},"jsonrpc":"2.0"}}"#));
    assert_eq!(
        script.run(&["call", "t", "--json"]).text(),
        format!("{result}\n")
    );
    let structured = returning(json!({"content": [], "structuredContent": {"a": 1}}));
    assert_eq!(structured.run(&["call", "t"]).text(), "{\"a\":1}\n");
}

#[test]
fn a_tools_failure_goes_to_stderr() {
    run(&["call", "wait", "ms=99999"], &[PICOMCP]).fails(1, "wait failed: `ms`: expected");
    let ran = run(&["call", "wait", "ms=99999", "--json"], &[PICOMCP]);
    let result: Value = serde_json::from_slice(&ran.stdout).unwrap();
    assert_eq!((ran.status, &result["isError"]), (Some(1), &json!(true)));
    let script =
        Script::with_tool(json!({})).refuse(json!({"code": -32603, "message": "Oops\u{7}"}));
    script
        .run(&["call", "t"])
        .fails(1, "picomcp: Oops\\u0007 (error -32603)\n");
}

#[test]
fn output_takes_the_images() {
    let caption = json!({"type": "text", "text": "Two"});
    let script = returning(json!({"content": [caption, image("/wD+"), image("AQ")]}));
    let hint = "Two\n[image/png, 3 bytes: save it with --output FILE]\n";
    assert!(script.run(&["call", "t"]).text().starts_with(hint));

    let path = new_path("png");
    assert_eq!(
        script
            .run(&["call", "t", "-o", path.to_str().unwrap()])
            .text(),
        "Two\n"
    );
    assert_eq!(fs::read(&path).unwrap(), b"\xff\0\xfe");
    assert_eq!(fs::read(path.with_extension("2.png")).unwrap(), b"\x01");
}

#[test]
fn output_is_checked_first_and_kept_on_failure() {
    let script = returning(text("done"));
    script
        .run(&["call", "t", "-o", "no/such/file"])
        .fails(2, "cannot write no/such/file");
    assert!(!script.methods().contains(&"tools/call".into()));

    let path = new_path("txt");
    let words = ["call", "t", "-o", path.to_str().unwrap()];
    assert_eq!(script.run(&words).text(), "");
    returning(json!({"content": [image("!")]}))
        .run(&words)
        .fails(3, "not base64");
    assert_eq!(fs::read(&path).unwrap(), b"done\n");
}

#[test]
fn read_gives_a_pipe_the_exact_bytes() {
    let read = |contents| {
        Script::modern()
            .answer(json!({"contents": [contents]}))
            .run(&["read", "a://b"])
    };
    assert_eq!(
        read(json!({"uri": "a://b", "text": "x\r\n\u{1b}y"})).text(),
        "x\r\n\u{1b}y"
    );
    assert_eq!(
        read(json!({"uri": "a://b", "blob": "/wD+"})).stdout,
        b"\xff\0\xfe"
    );
}

#[test]
fn read_suggests_the_nearest_resource() {
    let script = Script::modern()
        .refuse(json!({"code": -32602, "message": "Not found"}))
        .answer(json!({"resources": [{"uri": "house://door"}, {"uri": "house://log"}]}));
    script
        .run(&["read", "house://lgo"])
        .fails(1, "Did you mean `house://log`?");
}

#[test]
fn progress_and_tasks_are_quiet_off_a_terminal() {
    for era in ["--era=modern", "--era=legacy"] {
        assert_eq!(
            run(&["call", "wait", "ms=700", era], &[PICOMCP]).text(),
            "Waited 700 ms.\n"
        );
    }
}

#[test]
fn a_task_may_fail_or_be_cancelled() {
    let ending = |last| {
        let task =
            json!({"resultType": "task", "taskId": "7", "status": "working", "pollIntervalMs": 1});
        returning(task).answer(last).run(&["call", "t"])
    };
    ending(json!({"status": "failed", "error": {"code": -32603, "message": "Burnt"}}))
        .fails(1, "Burnt");
    ending(json!({"status": "cancelled"})).fails(1, "the task is cancelled");
}
