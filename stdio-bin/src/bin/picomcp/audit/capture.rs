//! `picomcp audit FILE`: reads JSON Lines, event streams, or both in one file.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytes;
use picomcp::json::ErrorKind;
use picomcp::lifecycle::HTTP_SSE;

use super::Audit;
use super::lines::{Line, Lines, too_long};
use super::message::{self, Message};
use super::report::{Place, Usage};

pub fn read(capture: impl Read, max_frame: usize) -> io::Result<Audit> {
    let mut reader = Capture {
        audit: Audit::default(),
        max_frame,
        state: State::Messages,
    };
    // An event stream may also end its lines with a lone CR.
    let mut lone_crs = 0;
    let mut lines = Lines::new(max_frame, |line| {
        let Ok(text) = line.text else {
            let number = line.number + lone_crs;
            return reader.line(Line { number, ..line });
        };
        for (index, part) in text.split(|&byte| byte == b'\r').enumerate() {
            lone_crs += u64::from(index > 0);
            let (number, text) = (line.number + lone_crs, Ok(part.trim_ascii_end()));
            reader.line(Line { number, text });
        }
    });
    io::copy(&mut DecodeReaderBytes::new(capture), &mut lines)?;
    lines.finish();
    reader.enter(State::Messages);
    Ok(reader.audit)
}

struct Capture {
    audit: Audit,
    max_frame: usize,
    state: State,
}

enum State {
    Messages,
    /// In the head of an HTTP response, as `curl -i` saves it.
    Head,
    /// After the name of an event that holds no message.
    OtherEvent,
    /// In a message that takes several `data:` lines.
    Data(Place, Vec<u8>),
}

impl Capture {
    fn line(&mut self, line: Line<'_>) {
        let place = Place::new(None, line.number);
        let Ok(text) = line.text.as_ref().map(|text| text.trim_ascii()) else {
            self.enter(State::Messages);
            return self.audit.line(None, line);
        };
        let mut halves = text.splitn(2, |&byte| byte == b':');
        let (field, value) = (halves.next(), halves.next().map(<[u8]>::trim_ascii));
        match (field.unwrap_or_default(), value) {
            (b"data", value) => self.data(place, value.unwrap_or_default()),
            (b"event", Some(b"" | b"message")) if matches!(self.state, State::OtherEvent) => {
                self.enter(State::Messages);
            }
            (b"" | b"id" | b"retry", Some(_)) | (b"event", Some(b"" | b"message")) => {}
            (b"event", Some(name)) => {
                self.enter(State::OtherEvent);
                if name == b"endpoint" {
                    let evidence = "an endpoint event";
                    self.audit.add(place, &HTTP_SSE, Usage::Used, evidence);
                }
            }
            _ if text.starts_with(b"HTTP/") => self.enter(State::Head),
            ([b'A'..=b'Z' | b'a'..=b'z', ..], Some(_)) if matches!(self.state, State::Head) => {}
            _ => {
                self.enter(State::Messages);
                self.audit.line(None, line);
            }
        }
    }

    fn data(&mut self, place: Place, data: &[u8]) {
        match &mut self.state {
            // Without the blank lines, only its look tells the next message from this event's data.
            State::OtherEvent => match message::parse(data, &mut Vec::new()) {
                Ok(value) if Message::read(value).is_some() => {
                    self.state = State::Messages;
                    self.audit.value(place, value);
                }
                _ => {}
            },
            // Past the limit only the length matters.
            State::Data(_, text) if text.len() > self.max_frame => {}
            State::Data(_, text) => text.extend(b"\n".iter().chain(data)),
            _ if data.is_empty() => {}
            // A whole message needs no blank line after it, which `grep data:` would have dropped.
            _ => match message::parse(data, &mut Vec::new()) {
                Ok(value) => self.audit.value(place, value),
                Err(error) if error.kind() == ErrorKind::UnexpectedEnd => {
                    self.state = State::Data(place, data.into());
                }
                Err(_) => self.audit.text(place, data),
            },
        }
    }

    fn enter(&mut self, state: State) {
        match std::mem::replace(&mut self.state, state) {
            State::Data(place, text) if text.len() > self.max_frame => {
                self.audit.unreadable(place, too_long(self.max_frame));
            }
            State::Data(place, text) => self.audit.text(place, &text),
            _ => {}
        }
    }
}
