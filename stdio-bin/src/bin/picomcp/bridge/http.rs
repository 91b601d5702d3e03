//! `bridge --http`: each request or legacy session is one of the bridge's hosts.

use std::io;
use std::process::ExitCode;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::Duration;

use picomcp_stdio::http::{Listener, Traffic};

use super::event_loop::EventLoop;
use super::hosts::Outbox;
use super::machine::host_lines::MAX_LINE;
use super::machine::{HostId, Input, STDIO};
use super::os::Signals;
use super::{Event, Events, Options, drive, log};

/// Later bridges count their ids up from 1.
const FIRST_HOST: HostId = 1 << 63;
/// Lets the responses go out that say why the port did not open.
const LINGER: Duration = Duration::from_millis(250);

/// Runs until a signal comes, or the port turns out not to open.
pub fn run(
    listener: Listener,
    options: Options,
    signals: Signals,
    events: Events,
    inbox: &Receiver<Event>,
) -> ExitCode {
    let from_clients = events.clone();
    let serving = listener.__start(MAX_LINE - "\n".len(), move |traffic| {
        let _ = from_clients.send(event_for(traffic, &from_clients));
    });
    let Ok(_serving) = serving.inspect_err(|error| log(&format!("cannot serve: {error}"))) else {
        return ExitCode::FAILURE;
    };
    // The bridge lasts as long as its first host, which here never speaks.
    let first = Outbox::new(STDIO, io::sink(), None, events.clone());
    let event_loop = EventLoop::new(options.bridge(), signals, first);
    let status = drive(event_loop, options, events, inbox);
    thread::sleep(LINGER);
    status
}

fn event_for(traffic: Traffic, events: &Events) -> Event {
    match traffic {
        Traffic::Opened(link, _, replies) => {
            let host = FIRST_HOST + link;
            Event::Joined(host, Outbox::new(host, replies, None, events.clone()))
        }
        Traffic::Line(link, line) => Event::Input(Input::Host(FIRST_HOST + link, line.bytes)),
        Traffic::Closed(link) => Event::Input(Input::Left(FIRST_HOST + link)),
    }
}
