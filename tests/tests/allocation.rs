//! Nothing is allocated while serving. This is a binary of its own, as it replaces the allocator.

use allocation_counter::measure;
use picomcp::{
    Buffers, Calls, Change, Content, Duplex, Engine, Error, Hub, Parking, Progress, Prompt, Seal,
    Server, Structured, Subscriptions, Suggestions, Template, Tools, asynch, blocking,
};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

#[derive(Tools)]
enum Tool<'a> {
    /// Formats.
    Format { text: &'a str, number: f32 },
    /// Gives data.
    Data { items: heapless::Vec<f64, 2> },
    /// Gives a picture.
    Picture,
    /// Is deferred.
    Slow,
    /// Asks.
    Switch,
}

static HUB: Hub = Hub::new();
static SERVER: Server = Server::new("test", "1")
    .tools(Tool::LIST)
    .templates(&[Template::new("a://{b}", "b")])
    .prompts(&[Prompt::new("p")])
    .completions()
    .page_size(4);

const META: &str = r#""_meta":{"progressToken":1,"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}"#;

/// A method, its parameters, and part of the reply.
#[rustfmt::skip]
const SCRIPT: &[(&str, &str, &str)] = &[
    ("server/discover", "META", "supportedVersions"),
    ("subscriptions/listen", r#""notifications":{"toolsListChanged":true},META"#, "acknowledged"),
    ("tools/list", "META", "nextCursor"),
    ("tools/call", r#""name":"format","arguments":{"text":"\u00e9","number":0.1},META"#, "é 0.1"),
    ("tools/call", r#""name":"data","arguments":{"items":[1e-7]},META"#, "structuredContent"),
    ("tools/call", r#""name":"data","arguments":{"items":[1,2,3]},META"#, "isError"),
    ("tools/call", r#""name":"picture",META"#, "AAAA"),
    ("tools/call", r#""name":"slow",META"#, "resumed"),
    ("tools/call", r#""name":"switch",META"#, "requestState"),
    ("resources/read", r#""uri":"a://%41",META"#, r#""text":"A""#),
    ("prompts/get", r#""name":"p",META"#, "messages"),
    ("completion/complete", r#""ref":{"type":"ref/prompt","name":"p"},"argument":{"name":"a","value":""},META"#, "hasMore"),
    ("roots/list", "META", "migration"),
    ("tools/list", "broken", "-32700"),
    ("tools/list", "META,META,META,META", "too long"),
    ("initialize", r#""protocolVersion":"2025-11-25","capabilities":{"elicitation":{}}"#, "2025-11-25"),
    ("tools/call", r#""name":"switch""#, "parked and confirmed"),
];
/// Answers the first question that a server puts to a legacy client.
const CONFIRMATION: &str =
    r#"{"jsonrpc":"2.0","id":1000000001,"result":{"action":"accept","content":{"confirm":true}}}"#;

macro_rules! application {
    ($driver:ident, $io:expr, $($await:tt)*) => {{
        use $driver::Event;
        let (mut frame, mut output, mut scratch) = ([0; 512], [0; 64], [0; 64]);
        let (mut calls, mut parking) = (Calls::<1>::new(&HUB), Parking::new([0; 512]));
        let mut subscriptions = Subscriptions::<1, 1>::new(&HUB);
        let mut seal = Seal::new(&[0; 32]).single_use::<2>();
        let engine = Engine::new(Buffers { frame: &mut frame, output: &mut output, scratch: &mut scratch });
        let engine = engine.calls(&mut calls).subscriptions(&mut subscriptions).parking(&mut parking);
        let mut mcp = $driver::Connection::new($io, engine);
        while mcp.wait()$($await)*? {
            match mcp.next(&SERVER)$($await)*? {
                Some(Event::Call(mut reply)) => match reply.request().parse::<Tool>().unwrap() {
                    Tool::Format { text, number } => reply.send(&format_args!("{text} {number}"))$($await)*?,
                    Tool::Data { items } => reply.send(Structured(items))$($await)*?,
                    Tool::Picture => reply.send(Content::image("x/y", &[0; 999]))$($await)*?,
                    Tool::Slow => {
                        HUB.announce(Change::Tools);
                        reply.notify(Progress::new(1))$($await)*?;
                        let ticket = reply.defer().unwrap();
                        mcp.resume(&SERVER, ticket).unwrap().send("resumed")$($await)*?;
                    }
                    Tool::Switch => {
                        let confirmed = seal.confirm(&reply.request(), 0, "Sure?");
                        reply.send(confirmed.map(|_| "parked and confirmed"))$($await)*?;
                    }
                },
                Some(Event::Read(reply)) => {
                    let mut buffer = [0; 1];
                    let name = reply.request().variable("b", &mut buffer).unwrap();
                    reply.stream_text()$($await)*?.finish_from(name.as_bytes())$($await)*?;
                }
                Some(Event::Prompt(reply)) => reply.send(1)$($await)*?,
                Some(Event::Complete(reply)) => reply.send(Suggestions::matching(&["a"]))$($await)*?,
                _ => {}
            }
        }
        mcp.close(&SERVER)$($await)*
    }};
}

type Io<'a> = Duplex<&'a [u8], &'a mut [u8]>;

fn run_blocking(io: Io<'_>) -> Result<(), Error> {
    application!(blocking, io,)
}

fn run_async(io: Io<'_>) -> Result<(), Error> {
    let serving = pin!(async { application!(asynch, io, .await) });
    match serving.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => unreachable!("slices are always ready"),
    }
}

#[test]
fn serving_allocates_nothing() {
    assert_eq!(
        measure(|| drop(std::hint::black_box(vec![0]))).count_total,
        1
    );
    let lines = SCRIPT.iter().enumerate().map(|(id, (method, params, _))| {
        let params = params.replace("META", META);
        format!(
            "{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"{method}\",\"params\":{{{params}}}}}\n"
        )
    });
    let input = lines.collect::<String>() + CONFIRMATION;
    for run in [run_blocking, run_async] {
        let mut output = vec![0; 16 << 10];
        let allocations = measure(|| run(Duplex(input.as_bytes(), &mut output)).unwrap());
        assert_eq!(allocations.count_total, 0);
        let output = String::from_utf8(output).unwrap();
        let parts = SCRIPT.iter().map(|(.., part)| part);
        for part in parts.chain(&["progress", "list_changed", "notifications/cancelled"]) {
            assert!(output.contains(part), "{part} is not in {output}");
        }
    }
}
