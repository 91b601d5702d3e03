//! Structured results of any length, and their check against the output schema.

use crate::rig::*;
use picomcp::schema::Schema;
use picomcp::{Buffers, Describe, Engine, Structured};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

fn outcome(output: &'static Schema, scratch: usize, value: impl Serialize + 'static) -> Value {
    let engine = Engine::new(Buffers {
        frame: leak([0; FRAME]),
        output: leak([0; 64]),
        scratch: vec![0; scratch].leak(),
    });
    let mut rig = Rig::on_engine(engine).on_call(move |reply| reply.send(Structured(&value)));
    rig.server = SERVER.tools(leak([picomcp::Tool::new("custom", &ANY).output(output)]));
    rig.call("custom", json!({}))
}

const ANY: Schema = Schema::object(&[]);

#[derive(Describe, Serialize, Clone)]
enum Reading {
    Off,
    Level(f32),
    Span(u8, u8),
    Note { text: String, by: Option<String> },
}

#[derive(Describe, Serialize, Clone)]
struct Log {
    first: Option<u8>,
    readings: Vec<Reading>,
    counts: BTreeMap<i8, Option<u8>>,
    deep: Value,
    address: std::net::Ipv4Addr,
}

#[test]
fn a_result_is_the_same_through_a_scratch_buffer_of_any_size() {
    let note = Reading::Note {
        text: "é\"\n\u{1}🦀".repeat(70),
        by: None,
    };
    let log = Log {
        first: None,
        readings: vec![
            Reading::Off,
            note,
            Reading::Level(0.1),
            Reading::Span(1, 2),
            Reading::Off,
        ],
        counts: [(-1, None), (0, Some(1)), (1, None), (2, Some(3))].into(),
        deep: (0..12).fold(
            json!([]),
            |inner, level| json!([level, {"a": inner, "b": null}, "x"]),
        ),
        address: [10, 0, 0, 1].into(),
    };
    let whole = outcome(Log::OUTPUT_SCHEMA, 1 << 16, log.clone());
    let as_text: Value = whole["content"][0]["text"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(as_text, whole["structuredContent"]);
    assert_eq!(
        (&as_text["counts"], &as_text["deep"]),
        (&json!({"0": 1, "2": 3}), &log.deep)
    );
    for scratch in (1..=40).chain([255, 256, 257, 1000]) {
        assert_eq!(
            outcome(Log::OUTPUT_SCHEMA, scratch, log.clone()),
            whole,
            "{scratch}"
        );
    }
    check(outcome(&ANY, 0, json!({})), error(-32603, "scratch"));
}

#[test]
fn the_items_before_a_window_are_not_serialized_again() {
    #[derive(Clone)]
    struct Counted(Rc<Cell<usize>>);
    impl Serialize for Counted {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.0.set(self.0.get() + 1);
            serializer.serialize_u32(1_000_000)
        }
    }
    let runs = Rc::default();
    let value = BTreeMap::from([("items", vec![Counted(Rc::clone(&runs)); 1000])]);
    assert_eq!(
        outcome(&ANY, 64, value)["structuredContent"]["items"][999],
        1_000_000
    );
    // Once for the check and once for each copy, and again where a window's edge falls.
    assert!(runs.get() < 4000, "{}", runs.get());
}

#[test]
fn a_fault_is_named_wherever_it_lies() {
    #[derive(Describe)]
    #[serde(tag = "is")]
    #[allow(dead_code)]
    enum Tagged {
        On { level: u8 },
    }
    #[derive(Describe)]
    #[serde(deny_unknown_fields)]
    #[allow(dead_code)]
    struct Wanted {
        id: u8,
        count: Option<u8>,
        name: Option<heapless::String<2>>,
        pair: Option<(u8, bool)>,
        readings: Option<Vec<Reading>>,
        tagged: Option<Tagged>,
    }
    for (member, value, message) in [
        (
            "count",
            json!(null),
            "`count`: expected an integer from 0 to 255, got null",
        ),
        (
            "count",
            json!("1"),
            "`count`: expected an integer from 0 to 255, got the string `1`",
        ),
        (
            "count",
            json!(256),
            "`count`: expected an integer from 0 to 255, got 256",
        ),
        (
            "name",
            json!("abc"),
            "`name`: expected a string of at most 2 characters, got 3 characters",
        ),
        (
            "pair",
            json!([1]),
            "`pair`: expected an array of 2 items, got 1 item",
        ),
        (
            "pair",
            json!([1, {}]),
            "`pair[1]`: expected true or false, got an object",
        ),
        (
            "readings",
            json!(["Off", "On"]),
            "`readings[1]`: expected one of `Off`, got the string `On`",
        ),
        (
            "readings",
            json!([{"Note": {}}]),
            "`readings[0].Note.text`: missing; expected a string",
        ),
        (
            "tagged",
            json!({"is": "On", "level": -1}),
            "`tagged.level`: expected an integer",
        ),
        (
            "other",
            json!(1),
            "`other`: unknown name; expected an object with only `id`",
        ),
    ] {
        for scratch in [4, 4096] {
            let value = with(json!({"id": 1}), member, value.clone());
            check(
                outcome(Wanted::OUTPUT_SCHEMA, scratch, value),
                error(-32603, message),
            );
        }
    }
    check(
        outcome(Wanted::OUTPUT_SCHEMA, 64, json!({})),
        error(-32603, "`id`: missing"),
    );
    let good = json!({"id": 1, "name": "éé", "tagged": {"is": "On", "level": 1}});
    assert_eq!(
        outcome(Wanted::OUTPUT_SCHEMA, 8, good.clone())["structuredContent"],
        good
    );
}

#[test]
fn a_flattened_none_is_left_out_and_a_raw_schema_wants_an_object() {
    #[derive(Describe, Serialize)]
    struct Inner {
        count: Option<u8>,
    }
    #[derive(Serialize)]
    struct Outer {
        #[serde(flatten)]
        inner: Inner,
    }
    let outer = Outer {
        inner: Inner { count: None },
    };
    assert_eq!(
        outcome(Inner::OUTPUT_SCHEMA, 64, outer)["structuredContent"],
        json!({})
    );

    const RAW: Schema = Schema::raw(r#"{"type": "object"}"#).unwrap();
    check(
        outcome(&RAW, 64, [1]),
        error(-32603, "expected an object, got an array"),
    );
    assert_eq!(
        outcome(&RAW, 64, json!({"a": [1]}))["structuredContent"],
        json!({"a": [1]})
    );
}
