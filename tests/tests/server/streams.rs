//! Long replies, small buffers, and sources and links that fail midway.

use crate::rig::*;
use embedded_io::{ErrorKind, Read};
use picomcp::wire::Revision::V2024_11_05;
use picomcp::{Content, Error, Resource, Server, kind};
use serde_json::{Value, json};

const FILES: Server = SERVER.resources(&[Resource::new("a://b", "b").mime_type("x/y")]);
const AWKWARD: &str = "a\"é\n€\\🦀\u{1}";
const AWKWARD_BASE64: &str = "YSLDqQrigqxc8J+mgAE=";

fn read(rig: &mut Rig) -> Vec<Value> {
    rig.request("resources/read", json!({"uri": "a://b"}))
}

/// Gives `abc`, is interrupted, and then fails.
fn failing_source() -> impl Read {
    let mut source = crate::wire::Wire::default();
    source.push("abc");
    source.push_error(ErrorKind::Interrupted);
    source.push_error(ErrorKind::Other);
    source
}

#[test]
fn a_reply_is_the_same_through_any_output_buffer_and_any_short_writes() {
    let replies = |output, write| {
        let mut rig = Rig::on_engine(engine(FRAME, output)).on_call(|reply| {
            reply.send([AWKWARD.into(), Content::image("x/y", AWKWARD.as_bytes())])
        });
        rig.mcp.io().writes = [Ok(write), Err(ErrorKind::Interrupted)].repeat(2000).into();
        let calls = ["custom", "add", AWKWARD].map(|name| rig.call(name, json!({})));
        (calls, rig.ask("tools/list", json!({})))
    };
    let expected = replies(4096, 4096);
    assert_eq!(expected.0[0]["content"][1]["data"], AWKWARD_BASE64);
    for output in 6..=70 {
        assert_eq!(replies(output, 1 + output % 9), expected);
    }
    let mut rig = Rig::on_engine(engine(FRAME, 0));
    rig.mcp.io().push("x\n");
    assert_eq!(rig.run(), Err(Error::OutputTooSmall));
}

#[test]
fn a_long_reply_fills_the_64_byte_buffer_each_time() {
    let long = AWKWARD.repeat(20_000).leak();
    let mut rig = Rig::new(SERVER).on_call(|reply| reply.send(&*long));
    let result = rig.call("custom", json!({}));
    assert!(rig.mcp.io().write_count < result.to_string().len() / 56);
    assert_eq!(result, text(&AWKWARD.repeat(20_000)));
}

#[test]
fn parts_may_end_anywhere() {
    let media =
        |kind| json!({"content": [{"type": kind, "mimeType": "x/y", "data": AWKWARD_BASE64}]});
    let contents =
        |name: &str, data| json!({"contents": [{"uri": "a://b", "mimeType": "x/y", name: data}]});
    for revision in ERAS {
        for size in 1..=AWKWARD.len() {
            let mut turns = 0..;
            let rig = Rig::new(FILES).on(move |event| {
                let mut stream = match (event, turns.next().unwrap()) {
                    (Event::Call(reply), 0) => reply.stream_text(),
                    (Event::Call(reply), 1) => reply.stream_image("x/y"),
                    (Event::Call(reply), 2) => reply.stream_audio("x/y"),
                    (Event::Read(reply), 3) => reply.stream_text(),
                    (Event::Read(reply), 4) => reply.stream_blob(),
                    _ => unreachable!(),
                }?;
                for part in AWKWARD.as_bytes().chunks(size) {
                    stream.write(part)?;
                    stream.write("")?;
                }
                stream.finish()
            });
            let mut rig = rig.speaking(revision);
            for expected in [text(AWKWARD), media("image"), media("audio")] {
                check(rig.call("custom", json!({})), expected);
            }
            for expected in [contents("text", AWKWARD), contents("blob", AWKWARD_BASE64)] {
                let frames = read(&mut rig);
                check(rig.outcome(frames), uncached(revision, expected));
            }
        }
    }
}

#[test]
fn a_source_is_read_to_its_end() {
    let mut rig = Rig::new(SERVER).on_call(|reply| {
        reply
            .stream_text()?
            .finish_from(AWKWARD.repeat(999).as_bytes())
    });
    check(rig.call("custom", json!({})), text(&AWKWARD.repeat(999)));
}

#[test]
fn a_tool_result_that_is_cut_short_says_so() {
    #[rustfmt::skip]
    let cases: [(Handler, _, _); 5] = [
        (|r| r.stream_text()?.finish_from(failing_source()), "abc", "~source"),
        (|r| r.stream_text()?.finish_from(&b"ab\xffc"[..]), "ab", "~UTF-8"),
        (|r| r.stream_text()?.finish_from(&b"ab\xe2\x82"[..]), "ab", "~UTF-8"),
        (|r| r.stream_text()?.fail("\"no\""), "", "~\"no\""),
        (|r| r.stream_image("x/y")?.finish_from(failing_source()), "YWJj", "~source"),
    ];
    for revision in REVISIONS {
        for (handler, data, reason) in cases {
            let mut rig = Rig::new(SERVER).on_call(handler).speaking(revision);
            let result = rig.call("custom", json!({}));
            let first = &result["content"][0];
            assert_eq!(first.get("text").unwrap_or(&first["data"]), data);
            let content = json!(["*", {"type": "text", "text": reason}]);
            check(result, json!({"content": content, "isError": true}));
        }
    }
}

#[test]
fn anything_else_that_is_cut_short_is_unreadable_and_an_error_follows() {
    #[rustfmt::skip]
    let cases: [(Handler<kind::Read>, _); 5] = [
        (|r| r.stream_blob()?.finish_from(failing_source()), "source"),
        (|r| r.stream_text()?.finish_from(&b"ab\xff"[..]), "UTF-8"),
        (|r| r.stream_text()?.fail("\"no\""), "\"no\""),
        (|r| r.stream_text()?.write("\"}]}}\n"), "no handler finished"),
        (|r| r.stream_blob().map(drop), "no handler finished"),
    ];
    for revision in ERAS {
        for (handler, cause) in cases {
            let mut rig = Rig::new(FILES).on_read(handler).speaking(revision);
            let frames = read(&mut rig);
            check(frames, json!(["~contents", refusal(rig.id, -32603, cause)]));
            rig.check_alive();
        }
    }
    let mut rig = Rig::new(SERVER).on_call(|reply| reply.stream_text()?.write("dropped"));
    let frames = rig.request("tools/call", json!({"name": "custom"}));
    check(frames, json!(["~dropped", refusal(rig.id, -32603, "")]));
}

#[test]
fn audio_is_not_streamed_to_a_client_that_has_none() {
    let rig = Rig::new(SERVER).on_call(|reply| reply.stream_audio("x/y")?.finish_from(&b"a"[..]));
    check(
        rig.speaking(V2024_11_05).call("custom", json!({})),
        error(-32603, "audio"),
    );
}

#[test]
fn after_a_failed_write_the_client_still_gets_exactly_one_reply() {
    for (fault, kind) in [
        (Ok(0), ErrorKind::WriteZero),
        (Err(ErrorKind::TimedOut), ErrorKind::TimedOut),
    ] {
        let mut whole = 0;
        for taken in 0..160 {
            let mut rig = Rig::new(SERVER);
            rig.mcp.io().writes = [vec![Ok(1); taken], vec![fault]].concat().into();
            let frame = rig.frame(
                "tools/call",
                json!({"name": "echo", "arguments": {"text": "hi"}}),
            );
            rig.mcp.io().push(format!("{frame}\n"));
            assert_eq!(rig.run(), Err(Error::Write(kind)));
            match &rig.frames()[..] {
                [Value::String(_), reply] => check(reply.clone(), refusal(rig.id, -32603, "")),
                frames => {
                    check(frames, json!([answer(rig.id, "hi")]));
                    whole += 1;
                }
            }
            rig.check_alive();
        }
        assert!((1..160).contains(&whole));
    }
}

#[test]
fn a_reset_gives_up_a_write_that_nobody_reads() {
    for taken in [10, 64, 150] {
        let mut rig = Rig::new(SERVER);
        rig.mcp.io().writes = [vec![Ok(1); taken], vec![Err(ErrorKind::TimedOut)]]
            .concat()
            .into();
        let frame = rig.frame(
            "tools/call",
            json!({"name": "echo", "arguments": {"text": "old"}}),
        );
        rig.mcp.io().push(format!("{frame}\n"));
        assert!(rig.run().is_err());
        rig.reset();
        let frames = rig.request(
            "tools/call",
            json!({"name": "echo", "arguments": {"text": "new"}}),
        );
        check(frames, json!(["~jsonrpc", answer(rig.id, "new")]));
    }
}

#[test]
fn a_reply_is_flushed_when_send_returns() {
    let mut rig = Rig::new(SERVER);
    let frame = rig.frame("tools/call", json!({"name": "custom"}));
    rig.mcp.io().push(format!("{frame}\n{frame}\n"));
    assert_eq!(rig.mcp.wait(), Ok(true));
    let Ok(Some(Event::Call(reply))) = rig.mcp.next(&SERVER) else {
        panic!("not a call")
    };
    reply.send("rebooting").unwrap();
    check(rig.mcp.io().frames(), json!([answer(rig.id, "rebooting")]));
}
