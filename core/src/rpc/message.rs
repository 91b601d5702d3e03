//! The envelope's rules, for a program that is not the engine.

use super::envelope::{self, Kind};
use super::frame::Purpose;
use super::is_id;
use super::pruner::Pruner;
use super::refusal::Refusal;
use crate::json::{Value, search};
use crate::wire::ErrorCode;
use crate::wire::envelope::{Envelope, Member};
use core::fmt;

/// A frame whose envelope the engine accepts.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Message<'a> {
    /// What it is.
    pub kind: Kind,
    /// Its id, if it has a valid one.
    pub id: Option<Value<'a>>,
    /// Its method, or `""` in a response.
    pub method: &'a str,
    /// All of it.
    pub value: Value<'a>,
}

/// A frame that the engine refuses. It displays as the message of that error.
#[derive(Clone, Copy)]
pub struct Invalid<'a> {
    id: Option<Value<'a>>,
    refusal: Refusal<'static>,
}

/// Checks `frame` as the engine does before it looks at the method. Like
/// [`json::parse`](crate::json::parse), it decodes escapes in place.
pub fn parse(frame: &mut [u8]) -> Result<Message<'_>, Invalid<'_>> {
    let mut members = Envelope::default();
    let scanned = members.scan(frame);
    let id = valid_id(frame, &members);
    let invalid = |refusal| Invalid { id, refusal };
    let text = envelope::text(frame, scanned).map_err(invalid)?;
    let (kind, method) = envelope::classify(text, &members, id.is_some()).map_err(invalid)?;
    Ok(Message {
        kind,
        id,
        method,
        value: Value::scanned(text.trim_ascii()),
    })
}

fn valid_id<'a>(frame: &'a [u8], members: &Envelope) -> Option<Value<'a>> {
    let id = search::text(search::within(frame, members.span(Member::Id)))?;
    Some(Value::scanned(id)).filter(|id| is_id(*id))
}

impl<'a> Invalid<'a> {
    /// The id to answer with, if one could be read.
    pub fn id(&self) -> Option<Value<'a>> {
        self.id
    }

    /// The code to answer with.
    pub fn code(&self) -> ErrorCode {
        match self.refusal.purpose() {
            Purpose::Error(code) => code,
            _ => ErrorCode::INVALID_REQUEST,
        }
    }
}

impl fmt::Display for Invalid<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.refusal.fmt(f)
    }
}

impl fmt::Debug for Invalid<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Invalid({self})")
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Invalid<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{}", defmt::Display2Format(self));
    }
}

impl core::error::Error for Invalid<'_> {}

/// Finds the id of a frame that is too long to keep, or cut short, as its bytes pass.
///
/// ```
/// let mut finder = picomcp::rpc::IdFinder::new([0; 256]);
/// finder.push(br#"{"params":{"id":1,"text":"#);
/// finder.push(br#""..."},"id":7}"#);
/// assert_eq!(finder.finish().unwrap().to_string(), "7");
/// ```
pub struct IdFinder<B> {
    buffer: B,
    pruner: Pruner,
}

impl<B: AsMut<[u8]>> IdFinder<B> {
    /// A finder for ids that are somewhat under half as long as `buffer`.
    pub fn new(buffer: B) -> Self {
        let mut pruner = Pruner::default();
        pruner.restart(true);
        Self { buffer, pruner }
    }

    /// Takes the frame's next bytes.
    pub fn push(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.pruner.push(self.buffer.as_mut(), byte);
        }
    }

    /// The id, if a valid one has passed. The finder then starts over, for another frame.
    pub fn finish(&mut self) -> Option<Value<'_>> {
        let length = self.pruner.length();
        self.pruner.restart(true);
        let kept = self.buffer.as_mut().get_mut(..length)?;
        let mut members = Envelope::default();
        _ = members.scan(kept);
        valid_id(kept, &members)
    }
}
