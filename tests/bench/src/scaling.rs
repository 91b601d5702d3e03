//! What ten times the work costs, from the request's first byte to the reply's last.

use crate::figure::{Figure, Target};
use crate::parse::workloads::{call, request};
use crate::sample::{self, Job};
use anyhow::{Result, ensure};
use picomcp::blocking::{Connection, Event};
use picomcp::schema::{Property, Schema};
use picomcp::{Buffers, Describe, Duplex, Engine, Server, Tool};
use serde_json::{Value, json};

const ROUNDS: usize = 100;
/// A microcontroller's, so that replies are resumed as often as they can be.
const OUTPUT_BUFFER: usize = 64;

/// A server's shape and a request to it.
struct Load {
    tools: usize,
    arguments: usize,
    frame: String,
    /// The least that a whole reply can be.
    reply_bytes: usize,
}

struct Case {
    name: &'static str,
    /// The smaller size, large enough that fixed costs cannot hide the growth.
    size: usize,
    load: fn(usize) -> Load,
}

const CASES: [Case; 6] = [
    Case {
        name: "bytes of text, echoed",
        size: 10_000,
        load: |bytes| echo("plain text".repeat(bytes / 10)),
    },
    Case {
        name: "bytes of escaped text, echoed",
        size: 10_000,
        load: |bytes| echo("a \"b\"\n\u{1}é ".repeat(bytes / 10)),
    },
    Case {
        name: "tools, listed",
        size: 100,
        load: |tools| Load {
            tools,
            arguments: 2,
            frame: request(1, "tools/list", ""),
            reply_bytes: 100 * tools,
        },
    },
    Case {
        name: "tools, the last called",
        size: 100,
        load: |tools| Load {
            tools,
            arguments: 0,
            frame: call(1, &name(tools - 1), "{}"),
            reply_bytes: 0,
        },
    },
    Case {
        name: "arguments, in declared order",
        size: 100,
        load: |count| arguments((0..count).collect()),
    },
    Case {
        name: "arguments, shuffled",
        size: 100,
        load: |count| {
            let mut order: Vec<_> = (0..count).collect();
            fastrand::Rng::with_seed(2026).shuffle(&mut order);
            arguments(order)
        },
    },
];

fn name(index: usize) -> String {
    format!("n{index:04}")
}

fn echo(text: String) -> Load {
    let frame = call(1, &name(0), &json!({ "text": text }).to_string());
    Load {
        tools: 1,
        arguments: 0,
        frame,
        reply_bytes: text.len(),
    }
}

fn arguments(order: Vec<usize>) -> Load {
    let members: Vec<_> = order
        .iter()
        .map(|&index| format!(r#""{}":{index}"#, name(index)))
        .collect();
    let frame = call(1, &name(0), &format!("{{{}}}", members.join(",")));
    Load {
        tools: 1,
        arguments: order.len(),
        frame,
        reply_bytes: 0,
    }
}

/// Serves `frame`, and says how much of `reply` that filled.
fn serve(server: &Server<'_>, frame: &str, buffer: &mut [u8], reply: &mut [u8]) -> Result<usize> {
    let room = reply.len();
    let mut unfilled = reply;
    let buffers = Buffers {
        frame: buffer,
        output: &mut [0; OUTPUT_BUFFER],
        scratch: &mut [],
    };
    let stream = Duplex(frame.as_bytes(), &mut unfilled);
    let mut connection = Connection::new(stream, Engine::new(buffers));
    while connection.wait()? {
        if let Some(Event::Call(reply)) = connection.next(server)? {
            let text = reply.request().argument("text").unwrap_or_default();
            reply.send(text)?;
        }
    }
    Ok(room - unfilled.len())
}

/// A job that serves the load, after checking once that the reply is a whole result.
fn job(load: Load) -> Result<Job<'static>> {
    // Catalogues borrow their parts, and there are few enough of them to leak.
    let names = &*Vec::from_iter((0..load.tools.max(load.arguments)).map(name)).leak();
    let property = |name: &'static String| Property::required(name, u32::SCHEMA);
    let properties = Vec::from_iter(names[..load.arguments].iter().map(property)).leak();
    let input = &*Box::leak(Box::new(Schema::object(properties)));
    let tools = Vec::from_iter(
        names[..load.tools]
            .iter()
            .map(|name| Tool::new(name, input)),
    )
    .leak();
    let server = Server::new("bench", "1.0.0").tools(tools);

    let frame = load.frame + "\n";
    let (mut buffer, mut reply) = (vec![0; frame.len()], vec![0; 1 << 20]);
    let length = serve(&server, &frame, &mut buffer, &mut reply)?;
    let parsed: Value = serde_json::from_slice(&reply[..length])?;
    let is_result = parsed["result"].is_object() && parsed["result"]["isError"] != true;
    ensure!(
        is_result && length >= load.reply_bytes,
        "unexpected reply: {parsed}"
    );
    Ok(Box::new(move || {
        sample::timed(|| _ = serve(&server, &frame, &mut buffer, &mut reply))
    }))
}

/// The small and the large job of each case.
fn jobs() -> Result<Vec<Job<'static>>> {
    let loads = CASES
        .iter()
        .flat_map(|case| [case.size, 10 * case.size].map(case.load));
    loads.map(job).collect()
}

pub fn verify() -> Result<()> {
    jobs().map(drop)
}

pub fn measure() -> Result<Vec<Figure>> {
    let figure = |(case, times): (&Case, &[f64; 2])| {
        let [small, large] = times.map(|time| time / 1e3);
        Figure::ratio(
            format!("From {} to {} {}", case.size, 10 * case.size, case.name),
            large / small,
            Target::AtMost(12.0),
            format!("{small:.1} µs, then {large:.1} µs"),
        )
    };
    let times = sample::fastest(&mut jobs()?, ROUNDS);
    Ok(CASES.iter().zip(times.as_chunks().0).map(figure).collect())
}
