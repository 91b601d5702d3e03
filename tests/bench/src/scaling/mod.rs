//! What ten times the work costs, from the request's first byte to the reply's last.

mod cases;

use crate::figure::{Figure, Target};
use crate::sample::{self, Job};
use anyhow::{Result, ensure};
use cases::{ASK, CASES, Case, Load, URI, name};
use picomcp::blocking::{Connection, Event};
use picomcp::schema::{Property, Schema};
use picomcp::{
    Ask, Buffers, Describe, Duplex, Engine, Hub, Parking, Question, Resource, Server,
    Subscriptions, Tool,
};
use serde_json::Value;

const ROUNDS: usize = 100;
/// A microcontroller's, so that replies are resumed as often as they can be.
const OUTPUT_BUFFER: usize = 64;

static RESOURCES: [Resource; 1] = [Resource::new(URI, "a")];
static EMPTY_FORM: Schema = Schema::object(&[]);

/// Serves `frames`, and says how much of `reply` that filled.
fn serve(
    server: &Server<'_>,
    frames: &str,
    [buffer, parked, reply]: &mut [Vec<u8>; 3],
) -> Result<usize> {
    let room = reply.len();
    let mut unfilled = reply.as_mut_slice();
    let buffers = Buffers {
        frame: buffer,
        output: &mut [0; OUTPUT_BUFFER],
        scratch: &mut [],
    };
    let stream = Duplex(frames.as_bytes(), &mut unfilled);
    let hub: Hub = Hub::new();
    let mut subscriptions = Subscriptions::<1, 1>::new(&hub);
    let mut parking = Parking::new(parked.as_mut_slice());
    let engine = Engine::new(buffers)
        .subscriptions(&mut subscriptions)
        .parking(&mut parking);
    let mut connection = Connection::new(stream, engine);
    while connection.wait()? {
        if let Some(Event::Call(reply)) = connection.next(server)? {
            match reply.request().argument("text").unwrap_or_default() {
                ASK => reply.send(Ask::from(Question::form_of("key", "Sure?", &EMPTY_FORM)))?,
                text => reply.send(text)?,
            }
        }
    }
    Ok(room - unfilled.len())
}

/// A job that serves the load, after checking once that the replies are whole and right.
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
    let server = Server::new("bench", "1.0.0")
        .tools(tools)
        .resources(&RESOURCES);

    let frames = load.frames + "\n";
    let mut buffers = [frames.len(), 1 << 20, 1 << 20].map(|size| vec![0; size]);
    let length = serve(&server, &frames, &mut buffers)?;
    let replies = str::from_utf8(&buffers[2][..length])?;
    for line in replies.lines() {
        serde_json::from_str::<Value>(line)?;
    }
    let (expected, times) = load.expected;
    ensure!(
        replies.matches(&expected).count() == times,
        "expected {expected:.80} {times} times in {replies:.400}"
    );
    Ok(Box::new(move || {
        sample::timed(|| _ = serve(&server, &frames, &mut buffers))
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
