//! Frames that fit only without their foreign metadata.

use crate::questions::able;
use crate::rig::*;
use fastrand::Rng;
use picomcp::Capability;
use serde_json::{Value, json};

/// Answers with all that a handler can see.
fn mirror() -> Rig {
    Rig::new(SERVER).on_call(|reply| {
        let request = reply.request();
        let seen = format!(
            "[{},{},{}]",
            request.is_pruned(),
            request.client_can(Capability::Url),
            request.params()
        );
        reply.send(seen)
    })
}

/// The replies to `line`, which comes in chunks of random sizes and is followed by a good frame.
fn replies(line: &[u8], random: &mut Rng) -> Vec<Value> {
    let mut rig = mirror();
    // The referee cannot read every line, as a number may be beyond a float.
    let request = with(rig.frame("tools/call", json!({})), "id", 1);
    rig.mcp
        .io()
        .referee
        .hear_client(format!("{request}\n").as_bytes());
    let (input, most) = (
        [line, b"\n"].concat(),
        [1, 9, 700, 70_000][random.usize(..4)],
    );
    let mut rest = &input[..];
    while !rest.is_empty() {
        let size = random.usize(1..=most).min(rest.len());
        rig.mcp.io().push(rest.split_off(..size).unwrap());
    }
    let frames = rig.frames();
    rig.check_alive();
    frames
}

fn seen(line: &str, random: &mut Rng) -> Value {
    let [reply] = replies(line.as_bytes(), random).try_into().unwrap();
    let text = reply["result"]["content"][0]["text"].as_str();
    serde_json::from_str(text.unwrap_or_else(|| panic!("{reply} to {line}"))).unwrap()
}

/// Any JSON value, spelt in any way.
fn noise(random: &mut Rng, depth: u32) -> String {
    const PARTS: [&str; 13] = [
        "a",
        " ",
        "é",
        "😀",
        "\\\"",
        "\\\\",
        "\\/",
        "\\n",
        "\\u00e9",
        "\\ud83d\\uDE00",
        "ud83d",
        "\\uD7FF\\ud7ff",
        "},\\\"id\\\":[",
    ];
    let string = |random: &mut Rng| {
        let parts = (0..random.usize(..40)).map(|_| PARTS[random.usize(..PARTS.len())]);
        format!("\"{}\"", String::from_iter(parts))
    };
    let count = random.usize(..5);
    match random.u32(..if depth == 0 { 3 } else { 5 }) {
        0 => [
            "true",
            "false",
            "null",
            "0",
            "-1.5e+10",
            "12345678901234567890",
        ][random.usize(..6)]
        .into(),
        1 | 2 => string(random),
        3 => format!(
            "[{}]",
            Vec::from_iter((0..count).map(|_| noise(random, depth - 1))).join(" ,")
        ),
        _ => {
            let members =
                (0..count).map(|_| format!("{} : {}", string(random), noise(random, depth - 1)));
            format!("{{ {}\t}}", Vec::from_iter(members).join(","))
        }
    }
}

/// An object of `members` and of `foreign` others, in any order.
fn object(random: &mut Rng, members: &[(&str, String)], foreign: usize) -> String {
    let mut all = Vec::from_iter(
        members
            .iter()
            .map(|(name, value)| format!("\"{name}\":{value}")),
    );
    all.extend((0..foreign).map(|place| format!("\"example.com/{place}\": {}", noise(random, 3))));
    random.shuffle(&mut all);
    format!("{{{}}}", all.join([",", " , "][random.usize(..2)]))
}

fn call(random: &mut Rng, foreign: usize) -> String {
    let info = object(
        random,
        &[("name", r#""host""#.into()), ("version", r#""1""#.into())],
        foreign / 4,
    );
    let capabilities = object(
        random,
        &[("elicitation", able()["elicitation"].to_string())],
        foreign / 4,
    );
    let meta = [
        (VERSION, r#""2026-07-28""#.into()),
        (r"io.modelcontextprotocol\/clientCapabilities", capabilities),
        ("io.modelcontextprotocol/clientInfo", info),
        ("progressToken", "7".into()),
        ("traceparent", r#""00-0a-b7-01""#.into()),
    ];
    let meta = object(random, &meta, foreign);
    let arguments = r#"{"_meta": {"x": " a\/b\\"}, "list": [1, {"id": 2}]}"#.into();
    let params = object(
        random,
        &[
            ("name", r#""custom""#.into()),
            ("arguments", arguments),
            ("_meta", meta),
        ],
        0,
    );
    let members = [
        ("jsonrpc", r#""2.0""#.into()),
        ("id", "1".into()),
        ("method", r#""tools/call""#.into()),
        ("params", params),
    ];
    object(random, &members, 0)
}

#[test]
fn a_frame_gives_the_same_answer_with_or_without_foreign_metadata_however_it_is_split() {
    let mut random = Rng::with_seed(1);
    let plain = seen(&call(&mut random, 0), &mut random);
    assert_eq!((&plain[0], &plain[1]), (&json!(false), &json!(true)));
    let mut pruned = 0;
    for foreign in (0..200).map(|round| round % 20) {
        let line = call(&mut random, foreign);
        let whole = json!([
            false,
            true,
            serde_json::from_str::<Value>(&line).unwrap()["params"]
        ]);
        let is_pruned = line.len() > FRAME;
        pruned += usize::from(is_pruned);
        let expected = if is_pruned {
            json!([true, true, plain[2]])
        } else {
            whole
        };
        assert_eq!(seen(&line, &mut random), expected, "{line}");
    }
    assert!((100..190).contains(&pruned), "{pruned}");
}

#[test]
fn what_is_dropped_is_still_validated() {
    let mut random = Rng::with_seed(2);
    let (mut valid, mut invalid) = (0, 0);
    for _ in 0..600 {
        let mut foreign =
            format!(r#""x":{},"y":"{}""#, noise(&mut random, 2), "é".repeat(9)).into_bytes();
        let at = random.usize(..foreign.len());
        let byte = b"\"\\,:{}[] 0-eu\x01\xc3\xa9"[random.usize(..16)];
        match random.u8(..3) {
            0 => foreign[at] = byte,
            1 => foreign.insert(at, byte),
            _ => _ = foreign.remove(at),
        }
        let start = format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"custom","_meta":{{"{VERSION}":"2026-07-28","{CAPABILITIES}":{{}},"bulk":"{}","#,
            "x".repeat(FRAME)
        );
        let line = [start.as_bytes(), &foreign, b"}}}"].concat();
        let [reply] = replies(&line, &mut random).try_into().unwrap();
        let is_json = picomcp::json::parse(&mut line.clone()).is_ok();
        assert_eq!(
            reply.get("result").is_some(),
            is_json,
            "{reply} to {}",
            String::from_utf8_lossy(&foreign)
        );
        assert_eq!(reply["id"], 1);
        *(if is_json { &mut valid } else { &mut invalid }) += 1;
    }
    assert!(valid > 100 && invalid > 100, "{valid} {invalid}");
}

#[test]
fn metadata_past_the_limits_is_refused_with_the_cause() {
    let mut rig = mirror();
    let deep = (0..62).fold(json!("x".repeat(FRAME)), |inner, _| json!([inner]));
    check(
        rig.ask(
            "tools/call",
            json!({"name": "custom", "_meta": {"x": deep}}),
        ),
        error(-32600, "64"),
    );
    let long =
        json!({"name": "custom", "_meta": {"x": "x".repeat(FRAME), "baggage": "b".repeat(FRAME)}});
    check(rig.ask("tools/call", long), error(-32600, "1024"));
}

#[test]
fn a_handshake_with_icons_fits() {
    let mut rig = mirror();
    rig.revision = picomcp::Revision::V2025_11_25;
    let client = json!({"name": "host", "version": "1", "icons": [{"src": "d".repeat(5000)}]});
    let capabilities = with(
        able(),
        "experimental",
        json!({"x": {"y": "z".repeat(5000)}}),
    );
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client});
    assert_eq!(
        rig.ask("initialize", hello)["protocolVersion"],
        "2025-11-25"
    );
    check(
        rig.ask("tools/call", json!({"name": "custom"})),
        text("~[false,true,"),
    );
}

#[test]
fn a_call_that_is_replayed_is_still_known_to_be_pruned() {
    let rig = Rig::new(SERVER).declaring(able()).on_call(|reply| {
        let request = reply.request();
        reply.send(request.confirm("Sure?").map(|_| request.is_pruned()))
    });
    let mut rig = rig.speaking(picomcp::Revision::V2025_11_25);
    let long = json!({"name": "custom", "_meta": {"x": "x".repeat(FRAME)}});
    let [question] = rig.request("tools/call", long).try_into().unwrap();
    let frames = crate::parking::respond(&mut rig, &question, json!({"action": "decline"}));
    check(rig.outcome(frames), text("true"));
}
