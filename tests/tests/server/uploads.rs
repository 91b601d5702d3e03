//! Arguments that are larger than the frame buffer.

use crate::rig::*;
use base64ct::{Base64, Encoding};
use fastrand::Rng;
use picomcp::{Hub, Server, StreamedBytes, StreamedText, Tools, Uploads};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::rc::Rc;

const MAX: usize = 20_000;

#[derive(Tools)]
#[allow(dead_code, reason = "their content comes as events")]
enum Store {
    /// Stores bytes.
    Bytes { data: StreamedBytes<MAX>, slot: u8 },
    /// Stores text.
    Text {
        data: Option<StreamedText<MAX>>,
        slot: u8,
    },
}

/// What the application has seen: the staged bytes, and how each upload ended.
#[derive(Default)]
struct Log {
    staged: Option<Vec<u8>>,
    ends: Vec<Result<Vec<u8>, ()>>,
}

fn storing() -> (Rig, Rc<RefCell<Log>>) {
    let (hub, log) = (leak(Hub::new()), Rc::new(RefCell::new(Log::default())));
    let tools = [Store::LIST, Tool::LIST].concat().leak();
    let engine = full_engine(hub).uploads(leak(Uploads::new()));
    let shared = log.clone();
    let rig = Rig::with(Server::new("store", "1").tools(tools), hub, engine).on(move |event| {
        let log = &mut *shared.borrow_mut();
        match event {
            Event::Upload(piece) => {
                let staged = log.staged.get_or_insert_default();
                assert_eq!(piece.offset, staged.len());
                assert!(piece.tool == "bytes" || str::from_utf8(piece.bytes).is_ok());
                staged.extend(piece.bytes);
            }
            Event::UploadAborted => log.ends.push(log.staged.take().map(|_| Err(())).unwrap()),
            Event::Call(reply) if reply.request().name() == "custom" => {
                assert_eq!(log.staged, None);
                let confirmed = reply.request().confirm("Sure?");
                return reply.send(confirmed);
            }
            Event::Call(reply) => {
                let (Store::Bytes { slot, .. } | Store::Text { slot, .. }) =
                    reply.request().parse::<Store>().unwrap();
                log.ends.extend(log.staged.take().map(Ok));
                return match slot {
                    9 => {
                        let confirmed = reply.request().confirm("Sure?");
                        reply.send(confirmed)
                    }
                    _ => reply.send(slot),
                };
            }
            _ => panic!("unexpected"),
        }
        Ok(())
    });
    (rig, log)
}

/// Spells out `$ID`, `$NAME` and `$META`.
fn line(short: &str, name: &str, data: &str) -> String {
    let meta = json!({VERSION: "2026-07-28", CAPABILITIES: {}, "foreign": "f".repeat(1500)});
    let long = short.replace("$ID", r#""jsonrpc":"2.0","id":1,"method":"tools/call""#);
    let long = long.replace("$NAME", &format!(r#""name":"{name}""#));
    long.replace("$META", &format!(r#""_meta":{meta}"#))
        .replace("$DATA", data)
        + "\n"
}

const USUAL: &str = r#"{$ID,"params":{$NAME,"arguments":{"data":"$DATA","slot":3},$META}}"#;

fn send(rig: &mut Rig, line: &str, random: &mut Rng) -> Vec<Value> {
    let (mut rest, most) = (line.as_bytes(), [1, 50, 3000, 100_000][random.usize(..4)]);
    while !rest.is_empty() {
        let size = random.usize(1..=most).min(rest.len());
        rig.mcp.io().push(rest.split_off(..size).unwrap());
    }
    rig.frames()
}

#[test]
fn the_handler_gets_every_byte_and_then_the_call_however_the_request_is_spelt_and_split() {
    let mut random = Rng::with_seed(1);
    let (mut rig, log) = storing();
    let orders = [
        USUAL,
        r#"{"params":{$META,$NAME,"arguments":{"slot":"3","data":"$DATA"}},$ID}"#,
        r#" {$ID, "params": {$NAME, "arguments": {"x": {"data": "\""}, "data" : "$DATA" , "slot": 3}, $META}} "#,
    ];
    // The first lengths put the argument's end at every place around that of the buffer.
    for length in (0..9).chain(430..780).chain([5000, MAX]) {
        let bytes = Vec::from_iter((0..length).map(|_| random.u8(..)));
        let mut base64 = Base64::encode_string(&bytes);
        if random.bool() {
            base64 = base64.replace('/', r"\/").replace('+', r"\u002B");
        }
        let mut text = String::from_iter(
            (0..length).map(|_| ['a', '"', '\\', '\n', '\u{1}', 'é', '😀'][random.usize(..7)]),
        );
        text.truncate(text.floor_char_boundary(length));
        let mut escaped = json!(text).to_string();
        if random.bool() {
            escaped = escaped.replace('😀', r"\ud83d\ude00");
        }
        for (name, data, expected) in [
            ("bytes", &base64[..], &bytes[..]),
            ("text", &escaped[1..escaped.len() - 1], text.as_bytes()),
        ] {
            let line = line(orders[length % 3], name, data);
            check(send(&mut rig, &line, &mut random), json!([answer(1, "3")]));
            assert!(log.take().ends == [Ok(expected.to_vec())], "{line}");
        }
    }
    check(rig.call("text", json!({"slot": 1})), text("1"));
    assert!(log.take().ends.is_empty());
}

#[test]
fn a_fault_after_the_first_piece_aborts() {
    let mut random = Rng::with_seed(2);
    let data = "QUJD".repeat(1000);
    let usual = line(USUAL, "bytes", &data);
    let unfit = json!({"jsonrpc": "2.0", "id": 1, "result": "*"});
    let id_last = r#"{"params":{$NAME,"arguments":{"data":"$DATA","slot":3},$META},$ID}"#;
    for (faulty, expected) in [
        (usual.replace(r#""slot":3"#, r#""slot":300"#), unfit.clone()),
        (usual.replace(r#""slot":3"#, r#""data":"","slot":3"#), unfit),
        (
            usual.replace(r#""slot":3"#, r#""slot":3,"#),
            refusal(1, -32700, ""),
        ),
        (
            usual.replace("2026-07-28", "2030-01-01"),
            with(refusal(1, 0, ""), "error", "*"),
        ),
        (
            usual.replace(r#"},"_meta""#, r#"},"name":"text","_meta""#),
            refusal(1, -32602, "duplicate"),
        ),
        (
            usual[..3000].to_owned() + "\n",
            refusal(1, -32700, "cut short"),
        ),
        (
            line(USUAL, "bytes", &(data.clone() + "QQ")),
            refusal(1, -32602, "Base64"),
        ),
        (
            line(USUAL, "bytes", &format!("{data}!!!!{data}")),
            refusal(1, -32602, "Base64"),
        ),
        (
            line(USUAL, "bytes", &format!("{data}QQ=={data}")),
            refusal(1, -32602, "Base64"),
        ),
        (
            line(USUAL, "text", &format!("{data}\\x{data}")),
            refusal(1, -32700, "JSON string"),
        ),
        (
            line(USUAL, "text", &"x".repeat(MAX + 1)),
            refusal(1, -32602, "20000"),
        ),
        (
            line(id_last, "bytes", &data.repeat(9)),
            refusal(1, -32602, "20000"),
        ),
    ] {
        let (mut rig, log) = storing();
        let frames = send(&mut rig, &faulty, &mut random);
        assert!(frames[0].get("error").is_some() || frames[0]["result"]["isError"] == true);
        check(frames, json!([expected]));
        assert_eq!(log.take().ends, [Err(())]);
        check(send(&mut rig, &usual, &mut random), json!([answer(1, "3")]));
        assert_eq!(log.take().ends, [Ok(b"ABC".repeat(1000))]);
    }
}

#[test]
fn lost_bytes_a_reset_and_the_end_of_input_abort() {
    let endings: [fn(&mut Rig); 3] = [
        Rig::reset,
        |rig| rig.mcp.io().push(""),
        |rig| {
            rig.mcp.io().push_error(embedded_io::ErrorKind::Other);
            rig.mcp.io().push("\n");
        },
    ];
    for end in endings {
        let (mut rig, log) = storing();
        check(
            rig.send(&line(USUAL, "text", &"x".repeat(9000))[..5000]),
            json!([]),
        );
        assert!(log.borrow().staged.is_some());
        end(&mut rig);
        rig.frames();
        assert_eq!(log.take().ends, [Err(())]);
        rig.check_alive();
    }
}

#[test]
fn too_much_is_refused_while_it_is_still_being_sent() {
    let (mut rig, log) = storing();
    let line = line(USUAL, "text", &"x".repeat(3 * MAX));
    let (start, rest) = line.split_at(MAX + 2 * FRAME);
    check(rig.send(start), json!([refusal(1, -32602, "20000")]));
    assert_eq!(log.take().ends, [Err(())]);
    check(rig.send(rest), json!([]));
    rig.check_alive();
}

#[test]
fn a_name_after_arguments_that_do_not_fit_is_named_as_the_cause() {
    let (mut rig, log) = storing();
    let name_last = r#"{$ID,"params":{$META,"arguments":{"data":"$DATA","slot":3},$NAME}}"#;
    let refused = refusal(1, -32600, "send `name` before `arguments`");
    check(
        rig.send(line(name_last, "text", &"x".repeat(2000))),
        json!([refused]),
    );
    check(
        rig.send(line(name_last, "text", "short")),
        json!([answer(1, "3")]),
    );
    assert_eq!(log.take().ends, [Ok(b"short".to_vec())]);
    check(
        rig.call("echo", json!({"text": "x".repeat(FRAME)})),
        error(-32600, "1024"),
    );
}

#[test]
fn other_replies_may_go_out_between_the_pieces_and_the_call() {
    let (mut rig, _) = storing();
    rig.request(
        "tools/call",
        json!({"name": "slow", "_meta": {"progressToken": 1}}),
    );
    rig.mcp.io().push(line(USUAL, "text", &"x".repeat(3000)));
    let mut length = 0;
    for done in 0.. {
        assert!(rig.mcp.poll().unwrap());
        match rig.mcp.next(&rig.server).unwrap() {
            Some(Event::Upload(piece)) => length += piece.bytes.len(),
            Some(Event::Call(reply)) => {
                assert!(matches!(
                    reply.request().parse::<Store>(),
                    Some(Store::Text { slot: 3, .. })
                ));
                reply.send(length).unwrap();
                break;
            }
            _ => {}
        }
        let mut reply = rig.mcp.resume(&rig.server, rig.tickets[0]).unwrap();
        reply.notify(picomcp::Progress::new(done)).unwrap();
        rig.mcp.flush(&rig.server).unwrap();
    }
    check(rig.frames().pop(), answer(1, "3000"));
}

#[test]
fn a_call_is_never_run_without_its_upload() {
    let (rig, _) = storing();
    let mut rig = rig
        .declaring(crate::questions::able())
        .speaking(picomcp::Revision::V2025_11_25);
    check(
        rig.call("text", json!({"data": "x", "slot": 9})),
        error(-32603, "2026-07-28"),
    );

    let mut rig = Rig::new(SERVER.tools(Store::LIST)).on_call(|reply| {
        let is_parsed = reply.request().parse::<Store>().is_some();
        reply.send(is_parsed)
    });
    check(
        rig.call("text", json!({"data": "x", "slot": 1})),
        text("false"),
    );
}

#[test]
fn a_replayed_call_never_comes_between_the_pieces() {
    let (rig, log) = storing();
    let mut rig = rig
        .declaring(crate::questions::able())
        .speaking(picomcp::Revision::V2025_11_25);
    let [question] = rig
        .request("tools/call", json!({"name": "custom"}))
        .try_into()
        .unwrap();
    let response = json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": "decline"}});
    let frames = rig.send(format!(
        "{response}\n{}",
        line(USUAL, "text", &"x".repeat(3000))
    ));
    check(
        frames,
        json!([{"jsonrpc": "2.0", "id": rig.id, "result": text("false")}, answer(1, "3")]),
    );
    assert_eq!(log.take().ends, [Ok(vec![b'x'; 3000])]);
}
