//! Joined texts, errors, owned results, `_meta`, annotations and extensions.

use crate::rig::*;
use picomcp::wire::Revision::*;
use picomcp::{
    Annotations, Content, Contents, Decimal, Failure, RawObject, Resource, Structured, ToolResult,
    Tools, WithContent, WithMeta, join,
};
use serde_json::{Value, json};
use std::error::Error;

fn parse(digits: &str) -> Result<ToolResult, Box<dyn Error>> {
    Ok(digits.parse::<u8>()?.into())
}

#[test]
fn each_answer_is_the_same_in_both_eras() {
    const HINTS: Annotations = Annotations::new()
        .for_user()
        .priority(0.8)
        .last_modified("2025");
    let hints = json!({"audience": ["user"], "priority": 0.8, "lastModified": "2025"});
    let annotated = json!({"content": [{"type": "text", "text": "a", "annotations": hints}]});
    let both = with(text("One."), "structuredContent", json!({"n": 1}));
    let data = with(
        text(r#"{"a\n":0.1}"#),
        "structuredContent",
        json!({"a\n": 0.1}),
    );
    #[rustfmt::skip]
    let cases: &[(Handler, Value)] = &[
        (|r| r.send(Err::<String, String>("no".into())), failure("no")),
        (|r| r.send(Err::<u8, _>(Content::text("no"))), failure("no")),
        (|r| r.send(Err::<u8, _>(std::io::Error::other("no"))), failure("no")),
        (|r| r.send(Err::<u8, _>(ToolResult::from("no"))), failure("no")),
        (|r| r.send(parse("7")), text("7")),
        (|r| r.send(parse("x")), failure("invalid digit found in string")),
        (|r| r.send(("\"", -3, ' '.is_ascii(), Decimal::new(21.46, 1))), text("\"-3true21.5")),
        (|r| r.send(Failure(("pin ", 7))), failure("pin 7")),
        (|r| r.send(("a", Decimal::new(f32::NAN, 1))), error(-32603, "NaN")),
        (|r| r.send(vec![Content::text("a")]), text("a")),
        (|r| r.send(Content::text("a").annotations(&HINTS)), annotated.clone()),
        (|r| r.send(WithContent(Structured(json!({"n": 1})), &["One.".into()])), both.clone()),
        (|r| r.send(ToolResult::from(Content::text("a").annotations(&HINTS))), annotated),
        (|r| r.send(ToolResult::from(WithContent(Structured(json!({"n": 1})), &["One.".into()]))), both),
        (|r| r.send(ToolResult::from(Structured(std::collections::BTreeMap::from([("a\n", 0.1f32)])))), data),
        (|r| r.send(ToolResult::from(Failure(format_args!("{:>200}", 1)))), failure("~ 1")),
        (|r| r.send(ToolResult::from(Structured([f32::NAN]))), error(-32603, "NaN")),
        (|r| r.send(WithMeta("a", 1)), error(-32603, "not an object")),
        (|r| { let mut s = r.stream_text()?; writeln!(s, "{:>3}", 1)?; s.finish() }, text("  1\n")),
        (|r| { let mut s = r.stream_text()?; embedded_io::Write::write_all(&mut s, b"ab")?; s.finish() }, text("ab")),
    ];
    for revision in ERAS {
        for (handler, expected) in cases {
            let mut rig = Rig::new(SERVER).on_call(*handler).speaking(revision);
            check(rig.call("custom", json!({})), expected.clone());
        }
    }
}

#[test]
fn an_owned_block_falls_back_as_a_borrowed_one_does() {
    const FILE: Resource = Resource::new("a://b", "b");
    const BLOCKS: [Content; 2] = [Content::audio("audio/wav", b"x"), Content::link(&FILE)];
    for revision in REVISIONS {
        let handlers: [Handler; 2] = [|r| r.send(ToolResult::from(BLOCKS)), |r| r.send(BLOCKS)];
        let [owned, borrowed] = handlers.map(|handler| {
            Rig::new(SERVER)
                .on_call(handler)
                .speaking(revision)
                .call("custom", json!({}))
        });
        assert_eq!(owned, borrowed);
    }
}

#[test]
fn a_result_carries_its_meta_beside_the_protocols() {
    let handlers: [Handler; 3] = [
        |r| r.send(WithMeta(Structured(vec![0; 200]), json!({"a/b": 1}))),
        |r| r.send(Err::<u8, _>(WithMeta("no", json!({"a/b": 1})))),
        |r| r.send(ToolResult::from(WithMeta("a", json!({"a/b": 1})))),
    ];
    for revision in ERAS {
        for (place, handler) in handlers.into_iter().enumerate() {
            let mut rig = Rig::new(SERVER).on_call(handler).speaking(revision);
            let frames = rig.request("tools/call", json!({"name": "custom"}));
            let meta = frames[0]["result"]["_meta"].as_object().unwrap();
            assert_eq!(
                (&meta["a/b"], meta.len()),
                (&json!(1), if revision == MODERN { 2 } else { 1 })
            );
            assert_eq!(rig.outcome(frames)["isError"] == true, place == 1);
        }
    }
}

#[test]
fn entries_carry_meta_and_the_server_declares_extensions() {
    const META: RawObject = RawObject::new("{\"a/b\":\r\n[1]}").unwrap();
    const EXTENSIONS: RawObject = RawObject::new(r#"{"a/b": {}}"#).unwrap();
    const FILES: &[Resource] = &[Resource::new("a://b", "b").meta(&META).title("B")];
    #[derive(Tools)]
    enum Set {
        #[tool(meta = r#"{"a/b": [1]}"#)]
        Go,
    }
    assert!(RawObject::new("[]").is_none());
    let server = SERVER
        .tools(Set::LIST)
        .resources(FILES)
        .extensions(&EXTENSIONS);
    for revision in REVISIONS {
        let rig = Rig::new(server).speaking(revision);
        let mut rig = rig.on_read(|r| r.send(Contents::text("a://b", "c").meta(&META)));
        let meta = json!({"a/b": [1]});
        let listed = if revision >= V2025_06_18 {
            &meta
        } else {
            &Value::Null
        };
        assert_eq!(
            &rig.ask("tools/list", json!({}))["tools"][0]["_meta"],
            listed
        );
        assert_eq!(
            &rig.ask("resources/list", json!({}))["resources"][0]["_meta"],
            listed
        );
        assert_eq!(
            rig.ask("resources/read", json!({"uri": "a://b"}))["contents"][0]["_meta"],
            meta
        );
        let welcome = match revision {
            MODERN => rig.ask("server/discover", json!({})),
            _ => rig.initialize(revision.as_str()),
        };
        assert_eq!(welcome["capabilities"]["extensions"], json!({"a/b": {}}));
    }
}

#[test]
fn text_in_the_err_of_a_read_is_an_error() {
    const FILES: &[Resource] = &[Resource::new("a://b", "b")];
    let mut rig = Rig::new(SERVER.resources(FILES)).on_read(|r| r.send(Err::<&str, _>("gone")));
    check(
        rig.ask("resources/read", json!({"uri": "a://b"})),
        error(-32603, "gone"),
    );
}

#[test]
fn a_decimal_rounds_as_the_standard_library_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let value = match random.u8(..3) {
            0 => f32::from(random.i16(..)) / 16.0,
            1 => random.f32() * 200.0 - 100.0,
            _ => f32::from_bits(random.u32(..)),
        };
        let places = random.usize(..=9);
        let (ours, theirs) = (
            Decimal::new(value, places as u8).to_string(),
            format!("{value:.places$}"),
        );
        let digits = theirs.bytes().filter(u8::is_ascii_digit).count();
        let is_zero = theirs.parse() == Ok(0.0);
        if !(ours == "NaN" && (digits > 18 || !value.is_finite())) {
            assert_eq!(
                ours,
                if is_zero {
                    theirs.trim_start_matches('-')
                } else {
                    &theirs
                }
            );
        }
    }
    assert_eq!(
        Decimal::scaled(i64::MIN, 0).to_string(),
        i64::MIN.to_string()
    );
    assert_eq!(join::<4>(("a", Decimal::scaled(5, 1))).unwrap(), "a0.5");
    assert_eq!(join::<3>(("a", Decimal::scaled(5, 1))), None);
}
