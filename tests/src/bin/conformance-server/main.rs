//! The fixtures of the official conformance suite, at `http://127.0.0.1:PORT/mcp`.
//!
//! It prints that URL once it listens. Port 0, the default, is any free one. Processes that are
//! given the same `--key` of 32 bytes open each other's `requestState`.

#![cfg_attr(feature = "deprecated", allow(deprecated))]

#[cfg(feature = "deprecated")]
mod deprecated;
mod forms;
mod media;
mod prompts;
mod pump;
mod questions;
mod resources;
mod socket;
mod tasks;
mod tools;

use picomcp::blocking::{Connection, Event};
use picomcp::http::{Endpoint, Sessions};
use picomcp::{
    Buffers, Engine, Hub, Parking, Server, Subscriptions, Suggestions, TaskCalls, Tools,
};
use socket::Socket;
use std::error::Error;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, thread};

type Reply<'a, K> = picomcp::blocking::Reply<'a, K, Socket>;
type Sent = Result<(), picomcp::Error>;
type Key = [u8; 32];

const USAGE: &str = "usage: conformance-server [--port N] [--key TEXT_OF_32_BYTES]";
const IDLE: Duration = Duration::from_secs(30);

#[derive(Tools)]
enum Fixture<'a> {
    #[tool(flatten)]
    Plain(tools::Plain<'a>),
    #[tool(flatten)]
    Asking(questions::Asking),
    #[tool(flatten)]
    Form(forms::Form<'a>),
    #[tool(flatten)]
    Lasting(tasks::Lasting<'a>),
    #[cfg(feature = "deprecated")]
    #[tool(flatten)]
    Deprecated(deprecated::Deprecated<'a>),
}

static HUB: Hub = Hub::new();
static ENDPOINT: Endpoint = Endpoint::new("/mcp");
static SESSIONS: Sessions<tasks::Host, 64, 64, 1024, 4096> = Sessions::new(tasks::Host);
static SERVER: Server = Server::new("picomcp-conformance", env!("CARGO_PKG_VERSION"))
    .tools(Fixture::LIST)
    .resources(resources::LIST)
    .templates(resources::TEMPLATES)
    .prompts(prompts::LIST)
    .completions();

fn main() -> ExitCode {
    let Err(error) = listen();
    eprintln!("conformance-server: {error}");
    ExitCode::FAILURE
}

fn listen() -> Result<std::convert::Infallible, Box<dyn Error>> {
    // The fixtures guard nothing, so this key need not be of cryptographic quality.
    let (mut port, mut key) = (0, std::array::from_fn(|_| fastrand::u8(..)));
    let mut arguments = env::args().skip(1);
    while let Some(option) = arguments.next() {
        let value = arguments.next().ok_or(USAGE)?;
        match option.as_str() {
            "--port" => port = value.parse().map_err(|_| USAGE)?,
            "--key" => key = value.as_bytes().try_into().map_err(|_| USAGE)?,
            _ => return Err(USAGE.into()),
        }
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    println!("http://{}/mcp", listener.local_addr()?);
    loop {
        let (stream, _) = listener.accept()?;
        thread::spawn(move || {
            if let Err(error) = serve(stream, &key) {
                eprintln!("a connection failed: {error}");
            }
        });
    }
}

fn serve(stream: TcpStream, key: &Key) -> Result<(), Box<dyn Error>> {
    let buffers = Buffers {
        frame: &mut [0; 8192],
        output: &mut [0; 1024],
        scratch: &mut [0; 1024],
    };
    let mut subscriptions = Subscriptions::<1, 8>::new(&HUB);
    let mut calls = TaskCalls::<1, { tasks::BYTES }>::new(&HUB, &tasks::TASKS);
    let (steps, due_steps) = std::sync::mpsc::channel::<(_, tasks::Step)>();
    let mut parking = Parking::new([0; 8192]);
    let engine = Engine::http_with_sessions(buffers, &ENDPOINT, &SESSIONS, &HUB)
        .parking(&mut parking)
        .tasks(&mut calls)
        .subscriptions(&mut subscriptions);
    let mut mcp = Connection::new(Socket::new(stream)?, engine);
    let mut last_turn = Instant::now();
    loop {
        for (ticket, step) in due_steps.try_iter() {
            mcp.resume(&SERVER, ticket)
                .map_or(Ok(()), |reply| step.take(reply))?;
        }
        if !mcp.poll()? {
            let is_quiet = last_turn.elapsed() > IDLE;
            if mcp.engine().has_ended() || (is_quiet && !mcp.engine().keep_alive()) {
                return Ok(());
            }
            continue;
        }
        match mcp.next(&SERVER)? {
            Some(Event::Call(reply)) => match reply.request().parse::<Fixture>() {
                Some(Fixture::Plain(tool)) => tools::call(tool, reply)?,
                Some(Fixture::Asking(tool)) => questions::call(tool, reply, key)?,
                Some(Fixture::Form(tool)) => forms::call(tool, reply)?,
                Some(Fixture::Lasting(tool)) => tasks::call(tool, reply, &steps)?,
                #[cfg(feature = "deprecated")]
                Some(Fixture::Deprecated(tool)) => deprecated::call(tool, reply)?,
                None => {}
            },
            Some(Event::Responded(ticket)) => {
                mcp.resume(&SERVER, ticket)
                    .map_or(Ok(()), tasks::responded)?;
            }
            Some(Event::Cancelled(ticket)) => pump::stop(ticket),
            Some(Event::Read(reply)) => resources::read(reply)?,
            Some(Event::Prompt(reply)) => prompts::get(reply)?,
            Some(Event::Complete(reply)) => {
                reply.send(Suggestions::matching(&["paris", "park", "party"]))?;
            }
            _ => {}
        }
        last_turn = Instant::now();
    }
}
