//! Parks a call as the frame that a modern client would send on its retry.
//!
//! Each response that is still to come is a hole in that frame: the question's place in its round,
//! between two zero bytes.

use super::records::{HEADER, Records};
use crate::json::{Value, Writer, same};
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::server::request::Request;
use crate::server::tables::hub::hash;
use crate::transport::Incoming;
use crate::wire::envelope::Member;

static FULL: ErrorTemplate = ErrorTemplate::internal(
    "no room to park this call while the client is asked: the room in bytes is ",
);

/// Questions are numbered from here, far from clients' own ids: of a message that is too long, only
/// the id tells whether it was a response.
pub(crate) const FIRST_QUESTION: usize = 1_000_000_001;
const QUESTION_NUMBERS: usize = 1_000_000_000;
pub(super) const HOLE: u8 = 0;

/// The room for parking, lent for one step.
pub(crate) struct ParkingSpace<'a> {
    pub(super) records: Records<'a>,
}

/// What a parking table lends for one step.
pub(crate) struct Lent<'a> {
    pub(crate) space: ParkingSpace<'a>,
    /// The frame to run again, if any, and the progress that its call has reported.
    pub(crate) replay: Incoming<'a>,
    pub(crate) progress: Option<u32>,
}

impl ParkingSpace<'_> {
    /// Has the next question take that `number`.
    #[cfg(feature = "http")]
    pub(crate) fn number_from(self, number: usize) {
        self.records.state.asked = number - FIRST_QUESTION;
    }

    /// Parks `request` until the questions with those `keys` are answered, and returns the id of
    /// the first. `write_state` writes any `requestState`, after a comma.
    pub(crate) fn park<'k>(
        mut self,
        request: &Request<'_>,
        progress: Option<u32>,
        keys: impl ExactSizeIterator<Item = &'k str> + Clone,
        write_state: impl Fn(&mut Writer<'_>),
    ) -> Result<usize, Refusal<'static>> {
        let (first, count) = (FIRST_QUESTION + self.records.state.asked, keys.len());
        let full = FULL.at(self.records.bytes.len());
        let room = self.records.free().get_mut(HEADER..).ok_or(full)?;
        let length = draft(room, |w| {
            write_request(request, w);
            for (place, key) in keys.clone().enumerate() {
                if place != 0 {
                    w.byte(b',');
                }
                w.string(key);
                w.bytes(&[b':', HOLE]);
                w.unsigned(place as u64);
                w.byte(HOLE);
            }
            w.raw("}");
            write_state(w);
            w.raw("}}");
        });
        let length = HEADER + length.ok_or(full)?;
        let record = self
            .records
            .append(length, first, progress, request.is_pruned());
        if count == 0 {
            self.records.state.ready = Some(record);
        }
        if let Some(index) = self.records.state.index {
            index(&mut self.records, record, request.id());
        }
        self.records.state.newest = Some(record);
        let asked = self.records.state.asked + count;
        self.records.state.asked = asked.checked_sub(QUESTION_NUMBERS).unwrap_or(asked);
        self.records.state.most = self.records.state.most.max(count);
        Ok(first)
    }
}

/// Writes a request from its id up to the inside of its `inputResponses`.
fn write_request(request: &Request<'_>, w: &mut Writer<'_>) {
    w.value(request.id());
    w.raw(r#","method":"#);
    w.value(request.member(Member::Method));
    w.raw(r#","params":{"#);
    let mut members = request.params().as_object();
    while let Some((name, value)) = members.as_mut().and_then(Iterator::next) {
        if !same(name, "inputResponses") && !same(name, "requestState") {
            w.string(name);
            w.raw(":");
            w.value(value);
            w.raw(",");
        }
    }
    w.raw(r#""inputResponses":{"#);
}

/// Writes into `room`, and returns the length if it all fits.
#[inline(always)]
pub(super) fn draft(room: &mut [u8], write: impl FnOnce(&mut Writer<'_>)) -> Option<usize> {
    let mut writer = Writer::once(room, 0, None);
    write(&mut writer);
    let (length, finished) = writer.finish();
    finished.then_some(length)
}

/// Enters a record that was just parked in the index.
pub(super) fn index(records: &mut Records<'_>, record: usize, id: Value<'_>) {
    records.set_id_hash(record, id_hash(id));
    if records.state.ready != Some(record) {
        records.link(record);
    }
}

/// A hash that is the same for every spelling of an id.
pub(super) fn id_hash(id: Value<'_>) -> usize {
    match id.as_number().and_then(|number| number.to_i64()) {
        // Ids often differ only in their high bits, and buckets are chosen by the low ones.
        Some(number) => {
            (((number ^ number >> 32) as u32).wrapping_mul(0x9e37_79b9)).reverse_bits() as usize
        }
        None => hash(id.as_str().unwrap_or(id.source())) as usize,
    }
}
