//! The real engine behind a small receive buffer, which silently drops what does not fit.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::time::Duration;

use embedded_io::{ErrorType, Read, ReadReady, Write};
use picomcp::blocking::{Connection, Event, Reply};
use picomcp::{
    Buffers, Calls, Checked, Engine, Hub, Resource, Server, Ticket, Tools, Transport, kind,
};

pub const RING: usize = 128;
pub const LONG_URI: &str = "test://long";
pub const LONG: usize = 64 << 10;

/// Each run of a tool is counted under its `tag`.
#[derive(Tools)]
enum Tool<'a> {
    /// Adds two integers.
    Add { a: i32, b: i32 },
    /// Takes the text for the tag, and answers with so many bytes of it.
    Count { tag: u32, text: &'a str, reply: u32 },
    /// Answers after a time, and reads nothing meanwhile.
    Block { tag: u32, ms: u32 },
    /// Answers after a time, and serves others meanwhile.
    Defer { tag: u32, ms: u32 },
}

static SERVER: Server = Server::new("microbit-board", "0.1.0")
    .tools(Tool::LIST)
    .resources(&[Resource::new(LONG_URI, "long")]);

/// A text that differs for each tag. It has braces, quotes and characters beyond ASCII.
pub fn text(tag: u32, length: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(tag.into());
    let mut text = String::with_capacity(length);
    while text.len() < length {
        text.push(match rng.u8(..64) {
            0 => '{',
            1 => '"',
            2 if text.len() + 2 <= length => 'é',
            _ => rng.alphanumeric(),
        });
    }
    text
}

#[derive(Default)]
pub struct Uart {
    pub ring: VecDeque<u8>,
    pub output: Vec<u8>,
}

impl ErrorType for Uart {
    type Error = Infallible;
}

impl ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(!self.ring.is_empty())
    }
}

impl Read for Uart {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        buffer[0] = self.ring.pop_front().unwrap();
        Ok(1)
    }
}

impl Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.output.extend(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub enum Firmware {
    Plain,
    Checked,
    /// Checked, with much memory and this credit.
    Roomy(u16),
}

pub trait Board {
    fn uart(&mut self) -> &mut Uart;
    /// Takes one step, and returns for how long that kept it from writing, if there was one.
    fn step(&mut self, now: Duration, runs: &mut Vec<u8>) -> Option<Duration>;
    fn next_deferred(&self) -> Option<Duration>;
}

struct Running<T: Transport<'static>> {
    mcp: Connection<'static, Uart, T>,
    deferred: Vec<(Duration, Ticket)>,
}

pub fn boot(firmware: Firmware) -> Box<dyn Board> {
    fn run<T: Transport<'static> + 'static>(engine: Engine<'static, T>) -> Box<dyn Board> {
        let calls = Calls::<4>::new(Box::leak(Box::new(<Hub>::new())));
        let engine = engine.calls(Box::leak(Box::new(calls)));
        Box::new(Running {
            mcp: Connection::new(Uart::default(), engine),
            deferred: Vec::new(),
        })
    }
    let buffers = Buffers {
        frame: vec![0; 2048].leak(),
        output: vec![0; 64].leak(),
        scratch: &mut [],
    };
    match firmware {
        Firmware::Plain => run(Engine::new(buffers)),
        Firmware::Checked => run(Engine::checked(buffers)),
        Firmware::Roomy(credit) => {
            run(Engine::<Checked<512>>::checked_with_credit(buffers, credit))
        }
    }
}

fn stream<'a>(mut stream: picomcp::blocking::Stream<'a, Uart>, text: &str) {
    (text.as_bytes().chunks(100)).for_each(|part| stream.write(part).unwrap());
    stream.finish().unwrap();
}

fn call(
    reply: Reply<kind::Call, Uart>,
    now: Duration,
    runs: &mut Vec<u8>,
    deferred: &mut Vec<(Duration, Ticket)>,
) -> Duration {
    let mut count = |tag: u32| {
        runs.resize(runs.len().max(tag as usize + 1), 0);
        runs[tag as usize] += 1;
    };
    match reply.request().parse::<Tool>().unwrap() {
        Tool::Add { a, b } => reply.send(a + b).unwrap(),
        Tool::Count {
            tag,
            text: got,
            reply: length,
        } => {
            count(tag);
            assert_eq!(
                got,
                text(tag, got.len()),
                "a wrong argument reached the handler"
            );
            let answer = format!("{} {}", got.len(), text(tag, length as usize));
            stream(reply.stream_text().unwrap(), &answer);
        }
        Tool::Block { tag, ms } => {
            count(tag);
            reply.send("done").unwrap();
            return Duration::from_millis(ms.into());
        }
        Tool::Defer { tag, ms } => {
            count(tag);
            let at = now + Duration::from_millis(ms.into());
            deferred.extend(reply.defer().map(|ticket| (at, ticket)));
        }
    }
    Duration::ZERO
}

impl<T: Transport<'static>> Board for Running<T> {
    fn uart(&mut self) -> &mut Uart {
        self.mcp.io()
    }

    fn step(&mut self, now: Duration, runs: &mut Vec<u8>) -> Option<Duration> {
        if let Some(place) = self.deferred.iter().position(|&(at, _)| at <= now) {
            if let Some(reply) = self.mcp.resume(&SERVER, self.deferred.remove(place).1) {
                reply.send("done").unwrap();
            }
            return Some(Duration::ZERO);
        }
        self.mcp.poll().unwrap().then_some(())?;
        match self.mcp.next(&SERVER).unwrap() {
            Some(Event::Call(reply)) => return Some(call(reply, now, runs, &mut self.deferred)),
            Some(Event::Read(reply)) => stream(reply.stream_text().unwrap(), &text(0, LONG)),
            Some(Event::Cancelled(ticket)) => self.deferred.retain(|call| call.1 != ticket),
            _ => {}
        }
        Some(Duration::ZERO)
    }

    fn next_deferred(&self) -> Option<Duration> {
        self.deferred.iter().map(|call| call.0).min()
    }
}
