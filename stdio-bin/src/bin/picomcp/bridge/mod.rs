//! `picomcp bridge`: stdio on one side, a board on the other.

mod link;
mod machine;
mod open;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::terminal;
use link::Writer;
use machine::{Bridge, FIRST_IDS, Input, Output, Settings};
use open::Level;

/// A start bit, eight data bits and a stop bit.
const BITS_PER_BYTE: u32 = 10;
const MAX_NOISE_SHOWN: usize = 4096;
const CHUNK: usize = 8192;

/// Connect an MCP host on stdio to a board on a serial port or a socket
#[derive(Clone, clap::Args)]
pub struct Args {
    /// The serial port, such as /dev/ttyACM0 or COM3 (see `picomcp ports`)
    #[arg(required_unless_present = "tcp")]
    port: Option<String>,
    /// Use a TCP socket instead of a serial port
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["port", "baud", "dtr", "rts"])]
    tcp: Option<String>,
    /// The serial port's speed
    #[arg(long, default_value_t = 115_200, value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
    /// What to do with DTR on opening
    #[arg(long, value_enum, default_value = "on")]
    dtr: Level,
    /// What to do with RTS on opening
    #[arg(long, value_enum, default_value = "on")]
    rts: Level,
    /// Fail a request after this long without a reply, progress or a frame arriving
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = positive_seconds)]
    timeout: Duration,
    /// How long to wait at the start for a port that is busy or missing
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = seconds)]
    wait: Duration,
    /// How often to make sure that a quiet board still has its subscriptions; 0 for never
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    keepalive: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds @ 0.0..=1e6) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected seconds from 0 to 1000000, such as 30 or 0.5"),
    }
}

fn positive_seconds(text: &str) -> Result<Duration, &'static str> {
    let time = Some(seconds(text)?).filter(|time| !time.is_zero());
    time.ok_or("expected more than 0 seconds")
}

enum Event {
    Input(Input),
    Opened(Writer),
}

pub fn run(args: Args) -> ExitCode {
    let random = RandomState::new().hash_one(std::process::id());
    let mut bridge = Bridge::new(Settings {
        timeout: args.timeout,
        keepalive: Some(args.keepalive).filter(|period| !period.is_zero()),
        byte_time: match args.tcp {
            Some(_) => Duration::ZERO,
            None => Duration::from_secs(1) * BITS_PER_BYTE / args.baud,
        },
        first_id: FIRST_IDS.start + random % (FIRST_IDS.end - FIRST_IDS.start),
    });
    let (events, inbox) = mpsc::sync_channel(64);
    let from_host = events.clone();
    thread::spawn(move || read_host(&from_host));
    thread::spawn(move || link::maintain(&args, &events));

    let mut status = ExitCode::SUCCESS;
    let mut writer = None;
    let mut epoch = Instant::now();
    while !bridge.is_finished() {
        let wait =
            (bridge.wake_at()).map_or(Duration::MAX, |at| at.saturating_sub(epoch.elapsed()));
        let input = match inbox.recv_timeout(wait) {
            Ok(Event::Input(input)) => input,
            Ok(Event::Opened(opened)) => {
                writer = Some(opened);
                Input::Opened
            }
            Err(RecvTimeoutError::Timeout) => Input::Tick,
            Err(RecvTimeoutError::Disconnected) => return ExitCode::FAILURE,
        };
        match &input {
            // The port stays locked until its writer is gone.
            Input::Closed(_) => writer = None,
            Input::Abandoned(_) => status = ExitCode::FAILURE,
            _ => {}
        }
        let outputs = bridge.handle(epoch.elapsed(), input);
        let writing = Instant::now();
        match deliver(outputs, writer.as_ref()) {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            Err(error) => {
                log(&format!("cannot write to stdout: {error}"));
                return ExitCode::FAILURE;
            }
        }
        // The clock stops while a slow host holds us up, since the board cannot be heard then.
        epoch += writing.elapsed();
    }
    if let Some(writer) = writer {
        writer.finish();
    }
    status
}

fn read_host(events: &SyncSender<Event>) {
    let mut buffer = [0; CHUNK];
    loop {
        let input = match io::stdin().read(&mut buffer) {
            Ok(0) => break,
            Ok(length) => Input::Host(buffer[..length].to_vec()),
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => break log(&format!("cannot read stdin: {error}")),
        };
        let _ = events.send(Event::Input(input));
    }
    let _ = events.send(Event::Input(Input::HostClosed));
}

fn deliver(outputs: Vec<Output>, writer: Option<&Writer>) -> io::Result<()> {
    for output in outputs {
        match output {
            Output::Host(message) => io::stdout().write_all((message + "\n").as_bytes())?,
            Output::Board(bytes) => {
                if let Some(writer) = writer {
                    writer.send(bytes);
                }
            }
            Output::Noise(bytes) => {
                let (shown, rest) = bytes.split_at(bytes.len().min(MAX_NOISE_SHOWN));
                let shown = terminal::escape(shown);
                terminal::note(match rest.len() {
                    0 => format!("board: {shown}"),
                    more => format!("board: {shown}... ({more} more bytes)"),
                });
            }
            Output::Log(text) => log(&text),
        }
    }
    Ok(())
}

fn log(text: &str) {
    let text = terminal::escape(text.as_bytes());
    terminal::note(format_args!("picomcp bridge: {text}"));
}
