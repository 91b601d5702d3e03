//! `picomcp bridge`: stdio on one side, a board on the other.

#[allow(
    dead_code,
    reason = "only some features run a bridge in their own process"
)]
pub mod embedded;
mod event_loop;
mod hosts;
#[cfg(feature = "http")]
mod http;
mod machine;
mod open;
mod os;
mod port;
mod usb;

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use crate::{listen, terminal};
use event_loop::EventLoop;
use hosts::Outbox;
use machine::{Bridge, HostId, Input, Peer, STDIO, Settings};
use open::Level;
use os::{Sharing, Signals};
use usb::UsbId;

/// A start bit, eight data bits and a stop bit.
const BITS_PER_BYTE: u32 = 10;
const CHUNK: usize = 8192;
/// How many events may wait for the main thread.
const EVENTS: usize = 64;

/// Connect an MCP host, on stdio or over HTTP, to a board on a serial port or a socket
#[derive(Clone, clap::Args)]
pub struct Args {
    /// The serial port, such as /dev/ttyACM0 or COM3 (see `picomcp ports`) [default: the only USB one]
    port: Option<String>,
    #[command(flatten)]
    options: Options,
    /// How often to make sure that a quiet board still has its subscriptions; 0 for never
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    keepalive: Duration,
    #[command(flatten)]
    listen: listen::Args,
}

impl Args {
    fn into_parts(mut self) -> (Options, listen::Args) {
        if self.port.is_none() && self.options.usb.is_none() && self.options.tcp.is_none() {
            self.port = self.listen.take_serial_port();
        }
        let options = Options {
            port: self.port,
            keepalive: self.keepalive,
            ..self.options
        };
        (options, self.listen)
    }
}

// How to reach a board. A command that takes these has an argument of its own with the id `port`.
#[derive(Clone, clap::Args)]
pub struct Options {
    #[arg(skip)]
    pub port: Option<String>,
    #[arg(skip)]
    pub keepalive: Duration,
    /// Find the serial port by its USB ids, under whatever name it has
    #[arg(long, value_name = "VID:PID[:SERIAL]", conflicts_with = "port")]
    pub usb: Option<UsbId>,
    /// Use a TCP socket instead of a serial port
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["port", "usb", "baud", "dtr", "rts"])]
    pub tcp: Option<String>,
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
    pub timeout: Duration,
    /// How long to wait at the start for a port that is busy or missing
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = seconds)]
    wait: Duration,
    /// Refuse a board that has no checked link
    #[arg(long)]
    require_checked: bool,
}

impl Options {
    fn bridge(&self) -> Bridge {
        Bridge::new(Settings {
            timeout: self.timeout,
            keepalive: Some(self.keepalive).filter(|period| !period.is_zero()),
            byte_time: match self.tcp {
                Some(_) => Duration::ZERO,
                None => Duration::from_secs(1) * BITS_PER_BYTE / self.baud,
            },
            seed: RandomState::new().hash_one(std::process::id()),
            requires_checked: self.require_checked,
        })
    }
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

/// What the other threads tell the main one.
enum Event {
    Input(Input),
    Opened(port::Writer, Peer),
    /// The connection with this number has taken its last piece.
    Written(u64),
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix shares a port"))]
    Joined(HostId, Outbox),
    Unwritable(HostId, io::Error),
}

type Events = SyncSender<Event>;

pub fn run(args: Args) -> ExitCode {
    let (events, inbox) = mpsc::sync_channel(EVENTS);
    let signals = match Signals::watch(&events) {
        Ok(signals) => signals,
        Err(error) => {
            log(&format!("cannot watch for signals: {error}"));
            return ExitCode::FAILURE;
        }
    };
    let (options, listen) = args.into_parts();
    match listen.bind() {
        #[cfg(feature = "http")]
        Ok(Some(listener)) => return http::run(listener, options, signals, events, &inbox),
        Ok(None) => {}
        Err(cause) => {
            terminal::note(format_args!("picomcp bridge: {cause}"));
            return ExitCode::from(2);
        }
    }
    Signals::watch_stdout(&events);
    let from_host = events.clone();
    thread::spawn(move || {
        if let Err(error) = hosts::read(STDIO, io::stdin(), &from_host) {
            log(&format!("cannot read stdin: {error}"));
        }
        let _ = from_host.send(Event::Input(Input::StdinClosed));
    });
    let stdout = Outbox::new(STDIO, io::stdout(), None, events.clone());
    let event_loop = EventLoop::new(options.bridge(), signals, stdout);
    drive(event_loop, options, events, &inbox)
}

/// Opens the port, and runs the bridge until it is done with the board.
fn drive(
    mut event_loop: EventLoop,
    options: Options,
    events: Events,
    inbox: &Receiver<Event>,
) -> ExitCode {
    let sharing = Arc::new(Sharing::new(events.clone()));
    let shared = Arc::clone(&sharing);
    thread::spawn(move || port::maintain(&options, &shared, &events));
    event_loop.serve(inbox);
    sharing.release();
    event_loop.finish(inbox)
}

/// Takes the bridge's log and the board's in place of stderr, once it is set. The lines are escaped.
pub static NOTES: OnceLock<fn(String)> = OnceLock::new();

fn note(line: String) {
    match NOTES.get() {
        Some(take) => take(line),
        None => terminal::note(line),
    }
}

fn log(text: &str) {
    let text = terminal::escape(text.as_bytes());
    note(format!("picomcp bridge: {text}"));
}
