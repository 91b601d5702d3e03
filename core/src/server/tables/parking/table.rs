//! Matches responses and cancellations to parked calls, and replays those that are complete.

use super::records::{HEADER, Key, Records, State, Usage, rotate_left};
use super::space::{HOLE, Lent, ParkingSpace, draft, id_hash, index};
use crate::json::writer::Drain;
use crate::json::{Value, Writer, search};
use crate::rpc::same_id;
use crate::server::outcome::Outcome;
use crate::server::pending::{CLOSING, PendingReply};
use crate::server::tables::table::{Due, Table};
use crate::transport::{Incoming, IncomingKind, clamp};
use crate::tuning;
use crate::wire::envelope::{Envelope, Member};
use core::ops::Range;

/// Stands in for a response that is too long. A hole is never shorter, so it always fits.
const OVERSIZED: &[u8] = b"0";
/// The most bytes that one byte of a decoded string takes when it is written again.
const LONGEST_ESCAPE: usize = 6;

/// Room for the calls of legacy clients that wait for an answer to a question.
///
/// A call takes its own length and that of its answers, and twice that while it asks again.
#[repr(C)] // Small offsets make short instructions.
pub struct Parking<B> {
    state: State,
    /// The record that was replayed in the last step, and its frame.
    replayed: Option<(usize, Range<usize>)>,
    /// While the server closes, the next record to refuse.
    closing: Option<usize>,
    /// The refusal that is being sent, and where its id is.
    refusal: PendingReply,
    refused_id: Range<usize>,
    buffer: B,
}

impl<B: AsRef<[u8]> + AsMut<[u8]>> Parking<B> {
    /// An array of a few KB holds too few calls to pay for the index's flash. What is smaller than
    /// any call is a pointer, to a buffer of any size.
    const IS_INDEXED: bool = !matches!(size_of::<B>(), 64..=4096);

    /// Parks in `buffer`, such as `[0; 1024]`.
    pub const fn new(buffer: B) -> Self {
        Self {
            buffer,
            state: State {
                usage: Usage::EMPTY,
                base: 0,
                index: if Self::IS_INDEXED { Some(index) } else { None },
                asked: 0,
                most: 0,
                ready: None,
                newest: None,
            },
            replayed: None,
            closing: None,
            refusal: PendingReply::NONE,
            refused_id: 0..0,
        }
    }

    fn records(&mut self) -> Records<'_> {
        self.state.base = 0;
        Records {
            bytes: clamp(self.buffer.as_mut()),
            state: &mut self.state,
        }
    }

    /// The newest live record that `is_wanted`. All such have that `hash`.
    fn find(
        &mut self,
        key: Key,
        hash: impl FnOnce() -> usize,
        is_wanted: impl Fn(&mut Records<'_>, usize) -> bool,
    ) -> Option<usize> {
        match Self::IS_INDEXED {
            true => self.records().find(key, hash(), &is_wanted),
            false => self.records().search(is_wanted),
        }
    }

    /// The questions' numbers go on, so that a late response matches no new one.
    #[tuning::for_size(inline(never))]
    fn clear(&mut self) {
        (self.state.usage, self.replayed, self.closing) = (Usage::EMPTY, None, None);
        (self.state.ready, self.state.newest) = (None, None);
    }

    #[tuning::for_size(inline(never))]
    fn release_replayed(&mut self) {
        if let Some((record, _)) = self.replayed.take() {
            self.records().kill(record);
        }
    }

    /// The record that waits for the response to `question`, and the hole for it in its text.
    fn find_hole(&mut self, question: usize) -> Option<(usize, Range<usize>)> {
        let (record, place) = (0..self.state.most).find_map(|place| {
            let first = question.checked_sub(place)?;
            let is_wanted =
                |records: &mut Records<'_>, record| records.question(record) == Some(first);
            Some((self.find(Key::Question, || first, is_wanted)?, place))
        })?;
        let mut records = self.records();
        let (text, mut end) = (records.text(record), 0);
        loop {
            let start = search::byte(text, end, HOLE);
            end = search::byte(text, start + 1, HOLE) + 1;
            let digits = search::text(text.get(start + 1..end - 1)?)?;
            if Value::scanned(digits).to_narrow() == Some(place as i64) {
                return Some((record, start..end));
            }
        }
    }

    fn fill(&mut self, record: usize, hole: Range<usize>, result: Value<'_>) {
        let mut records = self.records();
        let growth = result.source().len().saturating_mul(LONGEST_ESCAPE);
        let record = records.move_to_end(record, growth, Self::IS_INDEXED);
        let (start, end) = (record + HEADER + hole.start, records.state.usage.used);
        search::move_down(records.get(start..end), hole.len()..end - start);
        let end = end - hole.len();
        records.state.usage.used = end;
        let length = draft(records.free(), |w| w.value(result));
        let length = length.unwrap_or_else(|| search::copy(records.free(), OVERSIZED));
        rotate_left(records.get(start..end + length), end - start);
        records.resize_last(record, end + length - record);
        let text = records.text(record);
        if search::byte(text, 0, HOLE) == text.len() {
            self.state.ready = Some(record);
        } else if Self::IS_INDEXED {
            records.link(record);
        }
    }

    /// Makes the refusal of the next live record pending, if there is one.
    fn refuse_next(&mut self) -> Option<()> {
        let mut next = self.closing?;
        let mut records = self.records();
        while next < records.state.usage.used {
            let record = next;
            next = records.end(record);
            if records.question(record).is_some() {
                let frame = records.open(record);
                // Scanning stops at the first hole, well after the id.
                let mut envelope = Envelope::default();
                _ = envelope.scan(records.get(frame.clone()));
                let id = envelope.span(Member::Id);
                self.refused_id = frame.start + id.start..frame.start + id.end;
                (self.refusal, self.closing) = (PendingReply::failing(&CLOSING), Some(next));
                return Some(());
            }
        }
        self.clear();
        None
    }
}

impl<B: AsRef<[u8]> + AsMut<[u8]> + Send> Table for Parking<B> {
    fn has_due(&self) -> bool {
        self.closing.is_some()
    }

    fn due(&mut self) -> Option<Due<'_>> {
        if self.refusal.error().is_none() {
            self.refuse_next()?;
        }
        let id = search::text_within(self.buffer.as_ref(), self.refused_id.clone());
        Some(Due {
            id: Value::scanned(id),
            outcome: Outcome::Refuse(CLOSING.plain()),
            pending: &mut self.refusal,
        })
    }

    fn cancel(&mut self, id: Option<Value<'_>>) {
        let Some(id) = id else {
            self.refusal = PendingReply::NONE;
            return self.clear();
        };
        let is_wanted =
            |records: &mut Records<'_>, record| begins_with_id(records.text(record), id);
        if let Some(record) = self.find(Key::Id, || id_hash(id), is_wanted) {
            self.records().kill(record);
        }
    }

    fn close(&mut self) {
        self.release_replayed();
        if self.state.usage.has_live() {
            (self.closing, self.state.ready) = (self.closing.or(Some(0)), None);
        }
    }

    fn has_event(&self) -> bool {
        self.state.ready.is_some()
    }

    fn begin_step(&mut self) {
        self.release_replayed();
        let ready = self.state.ready;
        (self.state.ready, self.state.newest) =
            (self.records().tidy(ready, Self::IS_INDEXED), None);
    }

    fn take_response(&mut self, id: Value<'_>, result: Value<'_>) -> bool {
        let question = id.to_narrow().and_then(|id| id.try_into().ok());
        let Some((record, hole)) = question.and_then(|question| self.find_hole(question)) else {
            return false;
        };
        self.fill(record, hole, result);
        true
    }

    fn lend(&mut self, replays: bool) -> Option<Lent<'_>> {
        let (mut frame, mut progress, mut is_pruned) = (0..0, None, false);
        if let Some(record) = self.state.ready.take_if(|_| replays) {
            let mut records = self.records();
            (progress, is_pruned) = records.history(record);
            frame = records.open(record);
            self.replayed = Some((record, frame.clone()));
        }
        let (earlier, bytes) = clamp(self.buffer.as_mut()).split_at_mut_checked(frame.end)?;
        self.state.base = frame.end;
        let state = &mut self.state;
        Some(Lent {
            space: ParkingSpace {
                records: Records { bytes, state },
            },
            replay: Incoming {
                is_pruned,
                ..Incoming::new(IncomingKind::Message, earlier.get_mut(frame)?)
            },
            progress,
        })
    }

    fn abandon(&mut self) -> Option<&[u8]> {
        if let Some(record) = self.state.newest.take() {
            self.state.ready = None;
            self.records().kill(record);
        }
        let (_, frame) = self.replayed.clone()?;
        self.buffer.as_ref().get(frame)
    }
}

/// Whether the JSON text `rest` begins with `id` and a comma.
fn begins_with_id(rest: &[u8], id: Value<'_>) -> bool {
    if id.as_number().is_some() {
        let number = search::text_within(rest, 0..search::byte(rest, 0, b','));
        return same_id(Value::scanned(number), id);
    }
    let (mut buffer, mut expected) = ([0; 16], Expected(rest));
    let mut writer = Writer::once(&mut buffer, 0, Some(&mut expected));
    writer.value(id);
    writer.byte(b',');
    let (length, is_finished) = writer.finish();
    is_finished && expected.take(search::within(&buffer, 0..length))
}

/// Takes only the bytes that it goes on with.
struct Expected<'a>(&'a [u8]);

impl Drain for Expected<'_> {
    #[inline(never)]
    fn take(&mut self, bytes: &[u8]) -> bool {
        let start;
        (start, self.0) = self.0.split_at_checked(bytes.len()).unwrap_or_default();
        search::same(start, bytes)
    }
}
