//! Matches responses and cancellations to parked calls, and replays those that are complete.

use super::records::{HEADER, Key, Records, Usage, rotate_left};
use super::space::{HOLE, Lent, ParkingSpace, Rounds, draft, id_hash};
use crate::json::{self, Value, search};
use crate::rpc::same_id;
use crate::server::outcome::Outcome;
use crate::server::pending::{CLOSING, PendingReply};
use crate::server::tables::table::{Due, Table};
use crate::transport::{Incoming, IncomingKind, clamp};
use crate::wire::envelope::{Envelope, Member};
use core::ops::Range;

/// Stands in for a response that is too long. A hole is never shorter, so it always fits.
const OVERSIZED: &[u8] = b"0";
/// The most bytes that one byte of a decoded string takes when it is written again.
const LONGEST_ESCAPE: usize = 6;

/// Room for the calls of legacy clients that wait for an answer to a question.
///
/// A call takes its own length and that of its answers, and twice that while it asks again.
pub struct Parking<B> {
    buffer: B,
    usage: Usage,
    rounds: Rounds,
    /// The record that was replayed in the last step, and its frame.
    replayed: Option<(usize, Range<usize>)>,
    /// While the server closes, the next record to refuse.
    closing: Option<usize>,
    /// The refusal that is being sent, and where its id is.
    refusal: PendingReply,
    refused_id: Range<usize>,
}

impl<B: AsRef<[u8]> + AsMut<[u8]>> Parking<B> {
    /// Parks in `buffer`, such as `[0; 1024]`.
    pub const fn new(buffer: B) -> Self {
        Self {
            buffer,
            usage: Usage::EMPTY,
            rounds: Rounds {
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
        Records {
            bytes: clamp(self.buffer.as_mut()),
            base: 0,
            usage: &mut self.usage,
        }
    }

    /// The questions' numbers go on, so that a late response matches no new one.
    fn clear(&mut self) {
        (self.usage, self.replayed, self.closing) = (Usage::EMPTY, None, None);
        (self.rounds.ready, self.rounds.newest) = (None, None);
    }

    fn release_replayed(&mut self) {
        if let Some((record, _)) = self.replayed.take() {
            self.records().kill(record);
        }
    }

    /// The record that waits for the response to `question`, and the hole for it in its text.
    fn find_hole(&mut self, question: usize) -> Option<(usize, Range<usize>)> {
        let most = self.rounds.most;
        let mut records = self.records();
        let (record, place) = (0..most).find_map(|place| {
            let first = question.checked_sub(place)?;
            let is_wanted =
                |records: &mut Records<'_>, record| records.question(record) == Some(first);
            Some((records.find(Key::Question, first, &is_wanted)?, place))
        })?;
        let (text, mut end) = (records.text(record), 0);
        loop {
            let start = search::byte(text, end, HOLE);
            end = search::byte(text, start + 1, HOLE) + 1;
            let digits = search::text(text.get(start + 1..end - 1)?)?;
            if Value::scanned(digits).as_number()?.to_u64() == Some(place as u64) {
                return Some((record, start..end));
            }
        }
    }

    fn fill(&mut self, record: usize, hole: Range<usize>, result: Value<'_>) {
        let mut records = self.records();
        let record =
            records.move_to_end(record, result.source().len().saturating_mul(LONGEST_ESCAPE));
        let (start, end) = (record + HEADER + hole.start, records.usage.used);
        search::move_down(records.get(start..end), hole.len()..end - start);
        let end = end - hole.len();
        records.usage.used = end;
        let length = draft(records.free(), &|w| w.value(result));
        let length = length.unwrap_or_else(|| search::copy(records.free(), OVERSIZED));
        rotate_left(records.get(start..end + length), end - start);
        records.resize_last(record, end + length - record);
        if records.text(record).contains(&HOLE) {
            records.link(record);
        } else {
            self.rounds.ready = Some(record);
        }
    }

    /// Makes the refusal of the next live record pending, if there is one.
    fn refuse_next(&mut self) -> Option<()> {
        let mut next = self.closing?;
        let mut records = self.records();
        while next < records.usage.used {
            let record = next;
            next = records.end(record).max(record + HEADER);
            if records.question(record).is_some() {
                let (frame, _) = records.open(record);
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
        let id = search::text(search::within(
            self.buffer.as_ref(),
            self.refused_id.clone(),
        ));
        Some(Due {
            id: Value::scanned(id.unwrap_or_default()),
            outcome: Outcome::Refuse(CLOSING.plain()),
            pending: &mut self.refusal,
        })
    }

    fn cancel(&mut self, id: Option<Value<'_>>) {
        let Some(id) = id else {
            self.refusal = PendingReply::NONE;
            return self.clear();
        };
        let mut records = self.records();
        let is_wanted =
            |records: &mut Records<'_>, record| begins_with_id(records.text(record), id);
        if let Some(record) = records.find(Key::Id, id_hash(id), &is_wanted) {
            records.kill(record);
        }
    }

    fn close(&mut self) {
        self.release_replayed();
        if self.usage.has_live() {
            (self.closing, self.rounds.ready) = (self.closing.or(Some(0)), None);
        }
    }

    fn has_event(&self) -> bool {
        self.rounds.ready.is_some()
    }

    fn begin_step(&mut self) {
        self.release_replayed();
        let ready = self.rounds.ready;
        (self.rounds.ready, self.rounds.newest) = (self.records().tidy(ready), None);
    }

    fn take_response(&mut self, id: Value<'_>, result: Value<'_>) -> bool {
        let question = id.as_number().and_then(|id| id.to_u64()?.try_into().ok());
        let Some((record, hole)) = question.and_then(|question| self.find_hole(question)) else {
            return false;
        };
        self.fill(record, hole, result);
        true
    }

    fn lend(&mut self, replays: bool) -> Option<Lent<'_>> {
        let (mut frame, mut progress, mut is_pruned) = (0..0, None, false);
        if let Some(record) = self.rounds.ready.take_if(|_| replays) {
            is_pruned = self.records().is_pruned(record);
            (frame, progress) = self.records().open(record);
            self.replayed = Some((record, frame.clone()));
        }
        let (earlier, bytes) = clamp(self.buffer.as_mut()).split_at_mut_checked(frame.end)?;
        let records = Records {
            bytes,
            base: frame.end,
            usage: &mut self.usage,
        };
        Some(Lent {
            space: ParkingSpace {
                records,
                rounds: &mut self.rounds,
            },
            replay: Incoming {
                is_pruned,
                ..Incoming::new(IncomingKind::Message, earlier.get_mut(frame)?)
            },
            progress,
        })
    }

    fn abandon(&mut self) -> Option<&[u8]> {
        if let Some(record) = self.rounds.newest.take() {
            self.rounds.ready = None;
            self.records().kill(record);
        }
        let (_, frame) = self.replayed.clone()?;
        self.buffer.as_ref().get(frame)
    }
}

/// Whether the JSON text `rest` begins with `id` and a comma.
fn begins_with_id(mut rest: &[u8], id: Value<'_>) -> bool {
    if id.as_number().is_some() {
        let number = rest
            .get(..search::byte(rest, 0, b','))
            .and_then(search::text);
        return number.is_some_and(|number| same_id(Value::scanned(number), id));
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
