//! Calls of legacy clients that wait for answers to the server's own requests.
//!
//! A call is parked as the very frame that a modern client would send on its retry, on a line of
//! its own. Each answer still to come is a hole in that frame: the question's number between two
//! zero bytes. When the last hole is filled, the line is served like any other frame.

use crate::json::writer::Cursor;
use crate::json::{self, Value, Writer, search};
use crate::rpc::refusal::{Builtin, Form};
use crate::server::reply::input::Ask;
use crate::server::request::{Request, same_id};
use crate::server::tables::Duty;
use crate::server::turn::{CLOSING, PendingReply};
use crate::wire::envelope::{Envelope, Member};
use core::ops::Range;

static FULL: Form =
    Form::internal("no room to park this call while the client is asked: the room in bytes is ");

/// Questions are numbered from here, far from clients' own ids: of a line that is too long, only
/// the id tells whether it was an answer.
const FIRST_QUESTION: usize = 1_000_000_001;
const HOLE: u8 = 0;
/// Stands in for an answer that is too long. A hole is never shorter, so it always fits.
const OVERSIZED: &[u8] = b"0";
const ID_START: usize = r#"{"id":"#.len();

/// Room for the calls of legacy clients that wait for an answer to a question.
///
/// A call takes its own length and that of its answers, and twice that while it asks again.
pub struct Parking<B> {
    buffer: B,
    state: State,
}

#[derive(Default)]
pub(crate) struct State {
    /// The bytes in use: first the line that was last replayed, then those that wait.
    replayed: usize,
    waiting: usize,
    /// How much of `waiting` was parked in the last turn.
    newest: usize,
    questions: usize,
    /// How many more lines are to get an error because the server is closing.
    closing: usize,
    /// The error for the replayed line, and where its id ends.
    refusal: PendingReply,
    refused_id: Range<usize>,
}

impl<B: AsRef<[u8]> + AsMut<[u8]>> Parking<B> {
    /// Parks in `buffer`, such as `[0; 1024]`.
    pub const fn new(buffer: B) -> Self {
        let refusal = PendingReply {
            standing: crate::server::turn::ReplyState::Settled,
            progress: None,
        };
        let state = State {
            replayed: 0,
            waiting: 0,
            newest: 0,
            questions: 0,
            closing: 0,
            refusal,
            refused_id: 0..0,
        };
        Self { buffer, state }
    }

    fn waiting(&self) -> &[u8] {
        self.buffer
            .as_ref()
            .get(self.state.replayed..self.state.replayed + self.state.waiting)
            .unwrap_or_default()
    }

    /// Drops the line that was last replayed, and moves the next one to the front.
    fn advance(&mut self, choose: impl Fn(&[u8]) -> Option<Range<usize>>) {
        let line = choose(self.waiting()).unwrap_or_default();
        let state = &mut self.state;
        search::move_down(
            self.buffer.as_mut(),
            state.replayed..state.replayed + state.waiting,
        );
        rotate_left(
            self.buffer.as_mut().get_mut(..line.end).unwrap_or_default(),
            line.start,
        );
        (state.replayed, state.newest) = (line.len(), 0);
        state.waiting -= line.len();
    }
}

/// The places of the lines, each with its newline.
fn lines(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    core::iter::from_fn(move || {
        let end = search::byte(bytes, start, b'\n') + 1;
        (end <= bytes.len()).then(|| core::mem::replace(&mut start, end)..end)
    })
}

fn complete_line(bytes: &[u8]) -> Option<Range<usize>> {
    lines(bytes).find(|line| {
        bytes
            .get(line.clone())
            .is_some_and(|line| !line.contains(&HOLE))
    })
}

/// `slice::rotate_left` would link a panic path.
fn rotate_left(bytes: &mut [u8], by: usize) {
    if by != 0
        && let Some((front, back)) = bytes.split_at_mut_checked(by)
    {
        front.reverse();
        back.reverse();
        bytes.reverse();
    }
}

/// [`Parking`] of any size.
pub(crate) trait Lot: Send {
    fn has_replay(&self) -> bool;
    /// Begins a turn: lends the room, and a line that has all its answers.
    fn open(&mut self) -> (Bay<'_>, Option<&mut [u8]>);
    /// Drops what the last turn parked, and returns the line that it replayed.
    fn abandon(&mut self) -> Option<&[u8]>;
    fn clear(&mut self);
    fn close(&mut self);
    fn has_duty(&self) -> bool;
    fn duty(&mut self) -> Option<Duty<'_>>;
}

impl<B: AsRef<[u8]> + AsMut<[u8]> + Send> Lot for Parking<B> {
    fn has_replay(&self) -> bool {
        complete_line(self.waiting()).is_some()
    }

    fn open(&mut self) -> (Bay<'_>, Option<&mut [u8]>) {
        self.advance(complete_line);
        let (replayed, room) = self
            .buffer
            .as_mut()
            .split_at_mut_checked(self.state.replayed)
            .unwrap_or_default();
        let bay = Bay {
            room,
            state: &mut self.state,
            code: &BayCode {
                answer: Bay::fill,
                cancel: Bay::remove_call,
            },
        };
        (bay, (!replayed.is_empty()).then_some(replayed))
    }

    fn abandon(&mut self) -> Option<&[u8]> {
        self.state.waiting -= core::mem::take(&mut self.state.newest);
        self.buffer
            .as_ref()
            .get(..self.state.replayed)
            .filter(|line| !line.is_empty())
    }

    fn clear(&mut self) {
        // The numbers go on, so that a late answer matches no new question.
        self.state = State {
            questions: self.state.questions,
            ..State::default()
        };
    }

    fn close(&mut self) {
        self.state.closing = lines(self.waiting()).count();
    }

    fn has_duty(&self) -> bool {
        self.state.closing != 0 || self.state.refusal.owed().is_some()
    }

    fn duty(&mut self) -> Option<Duty<'_>> {
        if self.state.refusal.owed().is_none() {
            self.state.closing = self.state.closing.checked_sub(1)?;
            self.advance(|waiting| lines(waiting).next());
            // Scanning stops at the first hole, well after the id.
            let mut envelope = Envelope::default();
            _ = envelope.scan(self.buffer.as_mut().get_mut(..self.state.replayed)?);
            self.state.refused_id = envelope.span(Member::Id);
            self.state.refusal = PendingReply::owing(&CLOSING);
        }
        let id = self
            .buffer
            .as_ref()
            .get(self.state.refused_id.clone())
            .and_then(search::text);
        Some((
            Value::scanned(id.unwrap_or_default()),
            CLOSING.plain(),
            &mut self.state.refusal,
        ))
    }
}

/// The waiting lines and the room after them, for one turn.
pub(crate) struct Bay<'a> {
    room: &'a mut [u8],
    state: &'a mut State,
    code: &'static BayCode,
}

/// Pointers, so that the engine does not link these by naming them.
struct BayCode {
    answer: fn(&mut Bay<'_>, Value<'_>, Value<'_>) -> bool,
    cancel: fn(&mut Bay<'_>, Option<Value<'_>>),
}

impl Bay<'_> {
    pub(crate) fn answer(&mut self, id: Value<'_>, result: Value<'_>) -> bool {
        (self.code.answer)(self, id, result)
    }

    pub(crate) fn cancel(&mut self, id: Option<Value<'_>>) {
        (self.code.cancel)(self, id);
    }

    /// Parks `request`, and returns the number of its first question.
    pub(crate) fn park(
        &mut self,
        request: &Request<'_>,
        ask: &Ask<'_>,
    ) -> Result<usize, Builtin<'static>> {
        let first = FIRST_QUESTION + self.state.questions;
        let length = self
            .draft(&|w| write_retry(request, ask, first, w))
            .ok_or(FULL.at(self.room.len()))?;
        self.state.waiting += length;
        self.state.newest = length;
        self.state.questions += ask.questions().len();
        Ok(first)
    }

    /// Writes after the waiting lines, and returns the length if it fits.
    fn draft(&mut self, write: &dyn Fn(&mut Writer<'_>)) -> Option<usize> {
        let mut cursor = Cursor::default();
        let mut writer = Writer::new(self.room.get_mut(self.state.waiting..)?, &mut cursor);
        write(&mut writer);
        let (length, finished) = writer.finish();
        finished.then_some(length)
    }

    fn remove(&mut self, span: Range<usize>) {
        let tail = self
            .room
            .get_mut(span.start..self.state.waiting)
            .unwrap_or_default();
        search::move_down(tail, span.len()..self.state.waiting - span.start);
        self.state.waiting -= span.len();
    }

    /// Fills the hole of the question `id`, and says whether there was one.
    fn fill(bay: &mut Bay<'_>, id: Value<'_>, result: Value<'_>) -> bool {
        let Some(hole) = id.as_number().and_then(|id| bay.hole(id.to_u64()?)) else {
            return false;
        };
        bay.remove(hole.clone());
        let length = bay
            .draft(&|w| w.value(result))
            .or_else(|| bay.draft(&|w| w.bytes(OVERSIZED)));
        let end = bay.state.waiting + length.unwrap_or_default();
        rotate_left(
            bay.room.get_mut(hole.start..end).unwrap_or_default(),
            bay.state.waiting - hole.start,
        );
        bay.state.waiting = end;
        true
    }

    fn hole(&self, question: u64) -> Option<Range<usize>> {
        let waiting = self.room.get(..self.state.waiting)?;
        let mut end = 0;
        loop {
            let start = search::byte(waiting, end, HOLE);
            end = search::byte(waiting, start + 1, HOLE) + 1;
            let digits = search::text(waiting.get(start + 1..end - 1)?)?;
            if Value::scanned(digits).as_number()?.to_u64() == Some(question) {
                return Some(start..end);
            }
        }
    }

    fn remove_call(bay: &mut Bay<'_>, id: Option<Value<'_>>) {
        let Some(id) = id else {
            bay.state.waiting = 0;
            return;
        };
        let waiting = bay.room.get(..bay.state.waiting).unwrap_or_default();
        let found = lines(waiting).find(|line| {
            waiting
                .get(line.start + ID_START..line.end)
                .is_some_and(|rest| begins_with_id(rest, id))
        });
        if let Some(line) = found {
            bay.remove(line);
        }
    }
}

/// Whether the JSON text `rest` begins with `id` and a comma.
fn begins_with_id(mut rest: &[u8], id: Value<'_>) -> bool {
    if id.as_number().is_some() {
        let number = rest
            .get(..search::byte(rest, 0, b','))
            .and_then(search::text)
            .map(Value::scanned);
        return number.is_some_and(|number| same_id(number, id));
    }
    let mut encoder = json::Encoder::new(&id);
    while let Ok(Some(chunk)) = encoder.next_chunk(&mut [0; 16]) {
        let Some(after) = rest.strip_prefix(chunk) else {
            return false;
        };
        rest = after;
    }
    rest.starts_with(b",")
}

fn write_retry(request: &Request<'_>, ask: &Ask<'_>, first: usize, w: &mut Writer<'_>) {
    w.raw(r#"{"id":"#);
    w.value(request.id());
    w.raw(r#","jsonrpc":"2.0","method":"#);
    w.value(request.member(Member::Method));
    w.raw(r#","params":{"#);
    for (name, value) in request.params().as_object().into_iter().flatten() {
        if !matches!(name, "inputResponses" | "requestState") {
            w.string(name);
            w.raw(":");
            w.value(value);
            w.raw(",");
        }
    }
    w.raw(r#""inputResponses":{"#);
    for (number, question) in (first..).zip(ask.questions()) {
        w.raw(if number == first { "" } else { "," });
        w.string(question.key);
        w.bytes(&[b':', HOLE]);
        w.unsigned(number as u64);
        w.bytes(&[HOLE]);
    }
    w.raw("}");
    ask.write_state(w);
    w.raw("}}\n");
}
