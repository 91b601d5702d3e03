//! Listing tools, calling them, and every kind of result.

use crate::rig::*;
use picomcp::schema::{Property, Schema};
use picomcp::wire::ErrorCode;
use picomcp::wire::Revision::{self, *};
use picomcp::{
    Content, Contents, Describe, Failure, Icon, Resource, RpcError, Server, Structured, Tools,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt;

#[derive(Describe, Serialize)]
struct Reading<'a> {
    percent: u8,
    volts: f32,
    note: Option<&'a str>,
}

#[derive(Describe, Deserialize)]
struct Step {
    #[schema(range = 0..=100)]
    duty: u8,
}

#[derive(Tools)]
enum Meter {
    /// Measures.
    #[tool(title = "Meter", read_only, open_world = false, output = Reading)]
    #[tool(icons = &[Icon::new("data:,").mime_type("image/png").sizes(&["any"]).dark(true)])]
    Measure,
}

#[derive(Tools)]
enum Motor {
    /// Ramps.
    Ramp { steps: heapless::Vec<Step, 4> },
}

#[derive(Tools)]
enum Board {
    #[tool(flatten)]
    Meter(Meter),
    #[tool(flatten)]
    Motor(Motor),
}

const BOARD: Server = SERVER.tools(Board::LIST);

const fn reading(percent: u8, volts: f32, note: Option<&str>) -> Structured<Reading<'_>> {
    Structured(Reading {
        percent,
        volts,
        note,
    })
}

fn outcome(revision: Revision, handler: Handler) -> Value {
    let mut rig = Rig::new(SERVER).on_call(handler).speaking(revision);
    let outcome = rig.call("custom", json!({}));
    rig.check_alive();
    outcome
}

struct Unprintable;

impl fmt::Display for Unprintable {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Err(fmt::Error)
    }
}

#[test]
fn these_results_are_the_same_in_every_revision() {
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AAH/Ag=="});
    let embedded = |resource| json!({"content": [{"type": "resource", "resource": resource}]});
    #[rustfmt::skip]
    let cases: &[(Handler, Value)] = &[
        (|r| r.send("a\"\n"), text("a\"\n")),
        (|r| r.send(String::from("owned")), text("owned")),
        (|r| r.send(heapless::String::<4>::try_from("four").unwrap()), text("four")),
        (|r| r.send(i64::MIN), text("-9223372036854775808")),
        (|r| r.send(u64::MAX), text("18446744073709551615")),
        (|r| r.send(0.1_f32), text("0.1")),
        (|r| r.send(true), text("true")),
        (|r| r.send(format_args!("{:?}", Some("é"))), text("Some(\"é\")")),
        (|r| r.send(format_args!("{:SCRATCH$}", 1.0)), text("~ 1")),
        (|r| r.send(Failure("stalled")), failure("stalled")),
        (|r| r.send(Ok::<_, Failure<&str>>(1)), text("1")),
        (|r| r.send(Err::<u8, _>(Failure(2))), failure("2")),
        (|r| r.send(&[] as &[Content]), json!({"content": []})),
        (|r| r.send(Content::image("image/png", &[0, 1, 255, 2])), json!({"content": [image]})),
        (|r| r.send(["a".into(), Content::image("image/png", &[0, 1, 255, 2])]), json!({"content": [{"type": "text", "text": "a"}, image]})),
        (|r| r.send(Content::embedded(Contents::text("a://b", "c"))), embedded(json!({"uri": "a://b", "text": "c"}))),
        (|r| r.send(Content::embedded(Contents::blob("a://b", b"c").mime_type("x/y"))), embedded(json!({"uri": "a://b", "mimeType": "x/y", "blob": "Yw=="}))),
        (|r| r.send(RpcError::new(ErrorCode(7), "a \"b\"")), error(7, "a \"b\"")),
        (|r| r.send(RpcError::new(ErrorCode(7), "c").data(["\n"])), with(error(7, "c"), "data", json!(["\n"]))),
    ];
    for revision in REVISIONS {
        for (handler, expected) in cases {
            check(outcome(revision, *handler), expected.clone());
        }
    }
}

#[test]
fn a_client_gets_text_in_place_of_what_its_revision_lacks() {
    const LINK: Resource = Resource::new("a://b", "b").size(3);
    #[rustfmt::skip]
    let cases: [(Handler, _, _, _); 4] = [
        (|r| r.send(Content::audio("audio/wav", b"abc")), V2025_03_26, "~audio", json!({"content": [{"type": "audio", "mimeType": "audio/wav", "data": "YWJj"}]})),
        (|r| r.send(Content::link(&LINK)), V2025_06_18, "a://b", json!({"content": [{"type": "resource_link", "uri": "a://b", "name": "b", "size": 3}]})),
        (|r| r.send(reading(1, 0.5, None)), V2025_06_18, r#"{"percent":1,"volts":0.5}"#, with(text(r#"{"percent":1,"volts":0.5}"#), "structuredContent", json!({"percent": 1, "volts": 0.5}))),
        (|r| r.send(Structured([1, 2])), MODERN, "[1,2]", with(text("[1,2]"), "structuredContent", json!([1, 2]))),
    ];
    for (handler, since, before, after) in cases {
        for revision in REVISIONS {
            let expected = if revision < since {
                text(before)
            } else {
                after.clone()
            };
            check(outcome(revision, handler), expected);
        }
    }
}

#[test]
fn a_forgetful_or_failing_handler_yields_an_error() {
    let cases: [(Handler, &str); 6] = [
        (|_| Ok(()), "no handler finished"),
        (|r| r.send(f32::NAN), "finite"),
        (|r| r.send(Structured([f64::INFINITY])), "finite"),
        (|r| r.send(format_args!("{:SCRATCH$}!", 1.0)), "128"),
        (
            |r| r.send(RpcError::new(ErrorCode(7), "").data("x".repeat(SCRATCH))),
            "128",
        ),
        (|r| r.send(format_args!("{Unprintable}")), "cannot be sent"),
    ];
    for revision in ERAS {
        for (handler, cause) in cases {
            check(outcome(revision, handler), error(-32603, cause));
        }
    }
}

#[test]
fn a_structured_result_always_fits_its_output_schema() {
    let good = json!({"percent": 1, "volts": 2.5, "note": "\"\n"});
    #[rustfmt::skip]
    let cases: [(Handler, Value); 7] = [
        (|r| r.send(reading(1, 2.5, Some("\"\n"))), with(text(r#"{"percent":1,"volts":2.5,"note":"\"\n"}"#), "structuredContent", good)),
        (|r| r.send(Failure("unplugged")), failure("unplugged")),
        (|r| r.send(Structured(json!({"note": "\n", "percent": "1", "volts": 0}))), error(-32603, "`percent`")),
        (|r| r.send(reading(1, f32::NAN, None)), error(-32603, "finite")),
        (|r| r.send("1 V"), error(-32603, "outputSchema")),
        (|r| r.send(Content::text("1 V")), error(-32603, "outputSchema")),
        (|r| r.stream_text()?.finish(), error(-32603, "outputSchema")),
    ];
    for (handler, expected) in cases {
        check(
            Rig::new(BOARD).on_call(handler).call("measure", json!({})),
            expected,
        );
    }
}

#[test]
fn a_bad_argument_is_explained_and_the_handler_does_not_run() {
    for revision in REVISIONS {
        let steps = json!({"steps": [{"duty": 0}, {"duty": 1}, {"duty": 150}]});
        let outcome = Rig::new(BOARD).speaking(revision).call("ramp", steps);
        let message = "`steps[2].duty`: expected an integer from 0 to 100, got 150";
        check(outcome, failure(message));
    }
    let mut rig = Rig::new(SERVER);
    for b in [json!("five"), json!(0.5), json!(1_u64 << 32), json!(null)] {
        check(rig.call("add", json!({"a": 1, "b": b})), failure("~`b`"));
    }
    check(rig.call("add", json!({"a": 5.0, "b": -1e2})), text("-95"));
    check(rig.call("echo", json!(null)), failure("~`text`"));
    check(
        rig.ask("tools/call", json!({"name": "echo"})),
        failure("~`text`"),
    );
}

#[test]
fn a_tool_is_listed_with_what_the_revision_can_read() {
    let icons =
        json!([{"src": "data:,", "mimeType": "image/png", "sizes": ["any"], "theme": "dark"}]);
    let hints = json!({"readOnlyHint": true, "openWorldHint": false});
    let output = json!({"type": "object", "properties": "*", "required": ["percent", "volts"]});
    for revision in REVISIONS {
        let input = json!({"type": "object", "properties": {}});
        let mut tool = json!({"name": "measure", "description": "Measures.", "inputSchema": input});
        for (since, name, value) in [
            (V2025_03_26, "annotations", &hints),
            (V2025_06_18, "title", &json!("Meter")),
            (V2025_06_18, "outputSchema", &output),
            (V2025_11_25, "icons", &icons),
        ] {
            if revision >= since {
                tool[name] = value.clone();
            }
        }
        let list = Rig::new(BOARD)
            .speaking(revision)
            .ask("tools/list", json!({}));
        check(list, uncached(revision, json!({"tools": [tool, "*"]})));
    }
}

#[test]
fn each_set_of_a_composed_catalogue_parses_its_own_calls() {
    let mut rig = Rig::new(BOARD).on_call(|reply| {
        let request = reply.request();
        assert!(request.parse::<Meter>().is_none() && request.parse::<Motor>().is_some());
        match request.parse::<Board>().unwrap() {
            Board::Motor(Motor::Ramp { steps }) => reply.send(steps[0].duty),
            Board::Meter(Meter::Measure) => Ok(()),
        }
    });
    check(rig.call("ramp", json!({"steps": [{"duty": 9}]})), text("9"));

    let frame = rig.frame("tools/call", json!({"name": "measure"}));
    rig.mcp.io().push(format!("{frame}\n"));
    rig.mcp.io().push("");
    rig.mcp.serve::<Motor>(&BOARD, |_, _| panic!()).unwrap();
    check(rig.frames(), json!([refusal(rig.id, -32603, "no handler")]));
}

#[test]
fn a_catalogue_may_be_built_and_changed_at_run_time() {
    let sensor = leak(Schema::choice(vec!["inlet", "outlet"].leak()));
    let typed = leak(Schema::object(leak([Property::required("sensor", sensor)])));
    let source = "{\r\n\"type\": \"object\",\n\t\"anyOf\": [{\"required\": [\"a\"]}]}\n";
    let raw = leak(Schema::raw(source).unwrap());
    let tools = leak([
        picomcp::Tool::new("typed", typed),
        picomcp::Tool::new("raw", raw),
    ]);

    let mut rig = Rig::new(SERVER).on_call(|reply| {
        let arguments = reply.request().arguments();
        let first = arguments.as_object().unwrap().next();
        reply.send(first.unwrap().0)
    });
    check(rig.call("typed", json!({})), error(-32602, "typed"));
    rig.server = SERVER.tools(tools);
    check(rig.call("echo", json!({})), error(-32602, "echo"));
    check(
        rig.call("typed", json!({"sensor": "inlet"})),
        text("sensor"),
    );
    check(
        rig.call("typed", json!({"sensor": "x"})),
        failure("~outlet"),
    );
    check(rig.call("raw", json!({"unchecked": 1})), text("unchecked"));
    let listed = rig.ask("tools/list", json!({}))["tools"][1]["inputSchema"].take();
    assert_eq!(listed, source.parse::<Value>().unwrap());
}

#[test]
fn a_schema_of_any_depth_is_listed_whole_or_refused() {
    const FLAT: Schema = Schema::object(&[Property::required("leaf", &Schema::boolean())]);
    let mut schema = &FLAT;
    let mut listed = Vec::new();
    for depth in 0..20 {
        let tools = leak([picomcp::Tool::new("deep", schema)]);
        let outcome = Rig::new(SERVER.tools(tools)).ask("tools/list", json!({}));
        listed.push(outcome.get("tools").is_some());
        match listed[depth] {
            true => assert_eq!(outcome.to_string().matches("\"n\":").count(), depth),
            false => check(outcome, error(-32603, "deep")),
        }
        schema = leak(Schema::object(leak([Property::required("n", schema)])));
    }
    assert!(listed[..10].iter().all(|listed| *listed) && !listed[19]);
}
