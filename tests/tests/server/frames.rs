//! Framing, and input that is odd or bad.

use crate::rig::*;
use embedded_io::ErrorKind;
use picomcp::Error;
use serde_json::{Value, json};

const META: &str = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;

/// Spells out `$V` (the JSON-RPC version), `$CALL` (an echo of `hi`) and `$META`.
fn line(short: &str) -> String {
    let call = r#""method":"tools/call","params":{"name":"echo","arguments":{"text":"hi"},$META}"#;
    let long = short.replace("$CALL", call).replace("$META", META);
    long.replace("$V", r#""jsonrpc":"2.0""#) + "\n"
}

fn echo(id: u32, text: &str) -> String {
    line(&format!("{{$V,$CALL,\"id\":{id}}}")).replace("\"hi\"", &format!("\"{text}\""))
}

/// Sends `bytes` whole, a byte at a time and in random chunks, with a good frame on either side.
#[track_caller]
fn expect(bytes: impl AsRef<[u8]>, replies: &[Value]) {
    let (first, last) = (echo(98, "a"), echo(99, "z"));
    let input = [first.as_bytes(), bytes.as_ref(), last.as_bytes()].concat();
    let expected = [&[answer(98, "a")], replies, &[answer(99, "z")]].concat();
    let mut random = fastrand::Rng::with_seed(input.len() as u64);
    for sizes in [input.len()..=input.len(), 1..=1, 1..=9, 1..=700] {
        let mut rig = Rig::new(SERVER);
        let mut rest = &input[..];
        while !rest.is_empty() {
            let size = random.usize(sizes.clone()).min(rest.len());
            rig.mcp.io().push(rest.split_off(..size).unwrap());
        }
        check(rig.frames(), expected.clone().into());
    }
}

#[test]
fn any_spelling_of_a_request_gets_the_same_reply() {
    for spelling in [
        r#"{$V,"id":1,$CALL}"#,
        r#"{$CALL,"id":1,$V}"#,
        "{$V,\"id\":1,$CALL}\r",
        "\r\n\n  \n\t\r\n{$V,\"id\":1,$CALL} \t\r\n\r",
        "\u{feff}{$V,\"id\":1,$CALL}",
        "\u{feff}\r\n\u{feff} {$V,\"id\":1,$CALL}",
        " { $V ,\t\"id\" : 1 ,\r $CALL } ",
        r#"{"x":{"id":2,"method":"ping"},$V,"id":1,$CALL,"y":[{"id":3}]}"#,
        r#"{"params":{$META,"x":null,"arguments":{"text":"hi","y":1},"name":"echo"},"method":"tools/call",$V,"id":1}"#,
        r#"{"jsonrpc":"2\u002e0","\u0069d":1,"method":"tools\/call","params":{"name":"\u0065cho","arguments":{"te\u0078t":"h\u0069"},$META}}"#,
        r#"{$V,"id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"hi"},"_meta":{"a.b/c":[1],"io.modelcontextprotocol\/clientCapabilities":{"roots":{},"sampling":{}},"io.modelcontextprotocol/logLevel":"debug","io.modelcontextprotocol\/protocolVersion":"2026-07-28"}}}"#,
    ] {
        expect(line(spelling), &[answer(1, "hi")]);
    }
}

#[test]
fn text_stays_text() {
    for (written, meant) in [
        (r#"}{ \"id\":5,\\"#, r#"}{ "id":5,\"#),
        (r"\u00e9\r\n\ud83e\udd80\u0000\/", "é\r\n🦀\0/"),
        ("é\u{2028}\u{feff}\u{7f}", "é\u{2028}\u{feff}\u{7f}"),
        ("", ""),
    ] {
        expect(echo(1, written), &[answer(1, meant)]);
    }
}

#[test]
fn ids_come_back_as_they_were_sent() {
    let texts = [r#""7""#, r#""""#, r#""a\"\\\n\u00e9""#];
    for id in ["0", "-3", "4294967297", "18446744073709551615"]
        .iter()
        .chain(&texts)
    {
        let reply = answer(id.parse::<Value>().unwrap(), "hi");
        expect(line(&format!("{{$V,$CALL,\"id\":{id}}}")), &[reply]);
    }
}

#[test]
fn bad_frames_are_refused_with_their_cause_and_any_id_that_can_be_read() {
    #[rustfmt::skip]
    let cases = [
        (r#"{$V,"id":1,"method":"#, Some(1), -32700, "cut short"),
        (r#"{$V,"x":tru,"id":1,$CALL}"#, None, -32700, "offset"),
        (r#"{$V,"id":1,$CALL}}"#, Some(1), -32700, "offset"),
        (r#"{$V,"id":1,"x":"\ud800",$CALL}"#, Some(1), -32700, "surrogate"),
        ("ready>", None, -32700, "JSON"),
        (r#"[{$V,"id":1,$CALL}]"#, None, -32600, "batches"),
        ("[]", None, -32600, "object"),
        ("17", None, -32600, "object"),
        ("{}", None, -32600, "method"),
        (r#"{$V,"id":1,"method":7}"#, Some(1), -32600, "method"),
        (r#"{"id":1,$CALL}"#, Some(1), -32600, "jsonrpc"),
        (r#"{"jsonrpc":"1.0","id":1,$CALL}"#, Some(1), -32600, "jsonrpc"),
        (r#"{$V,"id":null,$CALL}"#, None, -32600, "id"),
        (r#"{$V,"id":1.5,$CALL}"#, None, -32600, "id"),
        (r#"{$V,"id":[1],$CALL}"#, None, -32600, "id"),
        (r#"{$V,"id":1,"id":2,$CALL}"#, None, -32600, "duplicate"),
        (r#"{$V,"id":1,"method":"ping",$CALL}"#, Some(1), -32600, "duplicate"),
        (r#"{$V,"id":1,"method":"tools/call","params":{"name":"add","name":"echo",$META}}"#, Some(1), -32602, "duplicate"),
        (r#"{$V,"id":1,"method":"tools/call","params":[1]}"#, Some(1), -32602, "params"),
        (r#"{$V,"id":1,"method":"tools/call","params":{$META}}"#, Some(1), -32602, "name"),
        (r#"{$V,"id":1,"method":"tools/call","params":{"name":"e\"o",$META}}"#, Some(1), -32602, "e\"o"),
        (r#"{$V,"id":1,"method":"tools/call","params":{"name":"add","arguments":"{}",$META}}"#, Some(1), -32602, "arguments"),
        (r#"{$V,"id":1,"method":"tools/list","params":{"cursor":"x",$META}}"#, Some(1), -32602, "cursor"),
        (r#"{$V,"id":1,"method":"tools/\n","params":{$META}}"#, Some(1), -32601, "tools/\n"),
    ];
    for (short, id, code, cause) in cases {
        expect(line(short), &[refusal(id, code, cause)]);
    }
    expect(b"\xff\x00\x81boot\n", &[refusal((), -32700, "JSON")]);
    let latin1 = b"{\"id\":1,\"method\":\"caf\xe9\"}\n";
    expect(latin1, &[refusal(1, -32700, "UTF-8")]);
}

#[test]
fn notifications_and_responses_get_no_reply() {
    for short in [
        r#"{$V,"method":"notifications/initialized"}"#,
        r#"{$V,"method":"notifications/unheard_of","params":{$META}}"#,
        r#"{$V,"method":"notifications/cancelled","params":{"requestId":98}}"#,
        r#"{$V,"method":"notifications/cancelled"}"#,
        r#"{$V,$CALL}"#,
        r#"{$V,"id":1,"result":{}}"#,
        r#"{$V,"error":{"code":-32700,"message":"no"}}"#,
    ] {
        expect(line(short), &[]);
    }
}

#[test]
fn a_line_past_a_limit_is_refused_with_its_id_wherever_that_stands() {
    let long = r#"\",\"id\":5,"#.repeat(300);
    let deep = format!("{}1{}", r#"{"id":["#.repeat(40), "]}".repeat(40));
    let both = format!("{}{}", "[".repeat(3000), "]".repeat(3000));
    for (bulk, limit) in [
        (format!("\"{long}\""), "1024"),
        (deep, "64"),
        (both, "1024"),
    ] {
        for (short, id) in [
            (r#"{"id":7,$V,$CALL,"x":BULK}"#, json!(7)),
            (r#"{$V,"x":BULK,"id":7,$CALL}"#, json!(7)),
            (r#"{$V,$CALL,"x":BULK, "id" : -7 }"#, json!(-7)),
            ("\u{feff}{$V,$CALL,\"x\":BULK,\"id\":7}\r", json!(7)),
            (r#"{$V,$CALL,"x":BULK,"\u0069d":"a, \"}"}"#, json!("a, \"}")),
            (r#"{$V,$CALL,"x":BULK,"id":null}"#, json!(null)),
            (r#"{$V,$CALL,"x":BULK}"#, json!(null)),
        ] {
            let long = line(short).replace("BULK", &bulk);
            expect(long, &[refusal(id, -32600, limit)]);
        }
    }
    let long_id = format!("{{$V,$CALL,\"id\":\"{}\"}}", "i".repeat(FRAME));
    expect(line(&long_id), &[refusal((), -32600, "1024")]);
}

#[test]
fn the_limits_are_exact() {
    let room = FRAME - echo(1, "").trim_end().len();
    let text = "x".repeat(room);
    for ending in ["\n", "\r\n"] {
        let fitting = echo(1, &text).replace('\n', ending);
        expect(format!("\u{feff}{fitting}"), &[answer(1, &text)]);
        expect(fitting, &[answer(1, &text)]);
    }
    // The id crosses the end of the buffer at each of its bytes.
    for excess in 1..16 {
        let line = echo(1234, &"x".repeat(room - 3 + excess));
        expect(line, &[refusal(1234, -32600, "1024")]);
    }
    for (depth, reply) in [(63, answer(1, "hi")), (64, refusal(1, -32600, "64"))] {
        let (open, close) = ("[".repeat(depth), "]".repeat(depth));
        let short = format!("{{$V,$CALL,\"x\":{open}{close},\"id\":1}}");
        expect(line(&short), &[reply]);
    }
}

#[test]
fn a_read_error_costs_only_the_line_that_it_falls_in() {
    let (first, second, third) = (echo(1, "a"), echo(2, "150"), echo(3, "c"));
    for second in [echo(2, &"x".repeat(FRAME)), second] {
        for at in 0..second.len() {
            let mut rig = Rig::new(SERVER);
            let wire = rig.mcp.io();
            wire.push(format!("{first}{}", &second[..at]));
            wire.push_error([ErrorKind::Other, ErrorKind::InvalidData][at % 2]);
            wire.push(format!("{}{third}", &second[at..]));
            let lost = refusal((), -32700, "lost");
            check(rig.frames(), json!([answer(1, "a"), lost, answer(3, "c")]));
        }
    }
}

#[test]
fn an_interrupted_read_costs_nothing_and_a_dead_link_is_an_error() {
    let mut rig = Rig::new(SERVER);
    let line = echo(1, "a");
    rig.mcp.io().push(&line[..9]);
    rig.mcp.io().push_error(ErrorKind::Interrupted);
    check(rig.send(&line[9..]), json!([answer(1, "a")]));

    rig.mcp.io().push_error(ErrorKind::ConnectionReset);
    assert_eq!(rig.run(), Err(Error::Read(ErrorKind::ConnectionReset)));
    (0..64).for_each(|_| rig.mcp.io().push_error(ErrorKind::Other));
    assert_eq!(rig.run(), Err(Error::Read(ErrorKind::Other)));
}

#[test]
fn serve_answers_all_that_it_read_before_the_end() {
    for (last, replies) in [
        (echo(2, "b"), vec![answer(2, "b")]),
        (echo(2, "b").replace('\n', ""), vec![answer(2, "b")]),
        (" \r".into(), vec![]),
        (r#"{"id":2,"me"#.into(), vec![refusal(2, -32700, "")]),
        (
            echo(2, &"b".repeat(FRAME)).replace('\n', ""),
            vec![refusal(2, -32600, "1024")],
        ),
    ] {
        let mut mcp = Rig::on_engine(engine(FRAME, 64).batched()).mcp;
        mcp.io().push(echo(1, "a") + &last);
        mcp.io().push("");
        let served = mcp.serve::<Tool>(&SERVER, |tool, reply| match tool {
            Tool::Echo { text } => reply.send(text),
            _ => Ok(()),
        });
        assert_eq!(served, Ok(()));
        let expected = [vec![answer(1, "a")], replies].concat();
        check(mcp.io().frames(), expected.into());
    }
}

#[test]
fn a_reset_forgets_the_partial_line() {
    for partial in [&echo(1, "a")[..30], &"[".repeat(2 * FRAME)] {
        let mut rig = Rig::new(SERVER);
        assert!(rig.send(partial).is_empty());
        rig.reset();
        rig.check_alive();
    }
}

#[test]
fn a_batched_engine_writes_a_burst_at_once_and_never_waits_for_input() {
    let mut rig = Rig::on_engine(engine(FRAME, 4096).batched());
    let burst = echo(1, "a") + &echo(2, "b") + "\n" + &echo(3, "c")[..20];
    check(rig.send(burst), json!([answer(1, "a"), answer(2, "b")]));
    assert_eq!(rig.mcp.io().write_count, 1);
}

#[test]
fn mangled_frames_get_at_most_one_reply_and_spoil_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut rig = Rig::new(SERVER);
    for _ in 0..1500 {
        let mut bytes = echo(1, r"a\u00e9é").trim_end().as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            let count = [0, 1, 1, 70, FRAME][random.usize(..5)];
            let byte = random.choice(*b"\"\\{}[],:0 \0\xff").unwrap();
            bytes.splice(at..at + random.usize(..2), vec![byte; count]);
        }
        bytes.push(b'\n');
        let frames = rig.send(bytes);
        assert!(frames.len() <= 1 && frames.iter().all(Value::is_object));
        rig.check_alive();
    }
}
