//! The layout of parked calls in one buffer, and the index that finds them.
//!
//! Records are appended, and marked dead in place. They are packed once a sixteenth of the bytes is
//! dead, so that each costs constant time on average. Two hash tables at the buffer's end, which
//! grow with the records, find one by its first question and by its call's id. A small buffer has
//! no index: it is searched from the start, and packed whenever a record is dead.

use crate::json::{Value, search};
use crate::tuning;
use core::ops::Range;

// A record's header is these words, and then comes its frame from the id on. A record is named by its offset.
const LENGTH: usize = 0;
/// The number of its first question, or [`DEAD`].
const QUESTION: usize = 4;
/// The links of its two chains: the offset of the next record plus one, or 0.
const LINKS: usize = 8;
const ID_HASH: usize = 16;
/// The last progress, and these bits.
const PROGRESS: usize = 20;
const FLAGS: usize = 24;
const HAS_PROGRESS: u8 = 1;
const IS_PRUNED: u8 = 2;
pub(super) const HEADER: usize = 26;
const DEAD: usize = 0;

/// The header but for its length makes way for this when the record is replayed.
const OPENING: &[u8; HEADER - QUESTION] = br#"{"jsonrpc":"2.0","id":"#;

/// The bytes of records for which each table has one bucket.
const BYTES_PER_BUCKET: usize = 1024;
/// A bucket holds the first link of a chain of each table.
const BUCKET: usize = 8;

/// Which of the two tables. It is the offset of its link, in a bucket and among a record's links.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Question = 0,
    Id = 4,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// Where the records end.
    pub(super) used: usize,
    dead: usize,
    /// A power of two, or 0 before the index is first built.
    buckets: usize,
}

impl Usage {
    pub(super) const EMPTY: Self = Self {
        used: 0,
        dead: 0,
        buckets: 0,
    };

    pub(super) fn has_live(&self) -> bool {
        self.used > self.dead
    }
}

/// All that is known of the records besides their bytes.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub(super) usage: Usage,
    /// The offset of the first record in reach. It is 0 unless an earlier one is lent out.
    pub(super) base: usize,
    /// Enters a new record in the index, under its call's id. See [`crate::hook`].
    pub(super) index: Option<fn(&mut Records<'_>, usize, Value<'_>)>,
    /// How many questions have been asked, and the most in one round.
    pub(super) asked: usize,
    pub(super) most: usize,
    /// The record that has all its responses. It is the last, and is not linked.
    pub(super) ready: Option<usize>,
    /// The record that was parked in this step.
    pub(super) newest: Option<usize>,
}

/// The records from [`State::base`] on.
pub(super) struct Records<'a> {
    pub(super) bytes: &'a mut [u8],
    pub(super) state: &'a mut State,
}

impl Records<'_> {
    pub(super) fn capacity(&self) -> usize {
        self.state.base + self.bytes.len()
    }

    #[tuning::for_size(inline(never))]
    pub(super) fn get(&mut self, span: Range<usize>) -> &mut [u8] {
        let base = self.state.base;
        let span = span.start.wrapping_sub(base)..span.end.wrapping_sub(base);
        search::within_mut(self.bytes, span)
    }

    #[tuning::for_size(inline(never))]
    fn word(&mut self, at: usize) -> usize {
        self.get(at..at + 4)
            .first_chunk()
            .map_or(0, |word| u32::from_le_bytes(*word) as usize)
    }

    #[tuning::for_size(inline(never))]
    fn set_word(&mut self, at: usize, value: usize) {
        if let Some(word) = self.get(at..at + 4).first_chunk_mut() {
            *word = (value as u32).to_le_bytes();
        }
    }

    /// The room after the records.
    #[tuning::for_size(inline(never))]
    pub(super) fn free(&mut self) -> &mut [u8] {
        let end = self
            .capacity()
            .saturating_sub(self.state.usage.buckets * BUCKET);
        self.get(self.state.usage.used..end)
    }

    #[tuning::for_size(inline(never))]
    pub(super) fn end(&mut self, record: usize) -> usize {
        record + self.word(record + LENGTH).max(HEADER)
    }

    /// The record's frame, from its id on.
    #[tuning::for_size(inline(never))]
    pub(super) fn text(&mut self, record: usize) -> &mut [u8] {
        let end = self.end(record);
        self.get(record + HEADER..end)
    }

    /// The number of the record's first question, unless it is dead.
    pub(super) fn question(&mut self, record: usize) -> Option<usize> {
        Some(self.word(record + QUESTION)).filter(|&number| number != DEAD)
    }

    /// Makes a record of the `length` bytes after the others, and returns it. It is not linked.
    pub(super) fn append(
        &mut self,
        length: usize,
        question: usize,
        progress: Option<u32>,
        is_pruned: bool,
    ) -> usize {
        let record = self.state.usage.used;
        self.set_word(record + QUESTION, question);
        self.set_word(record + PROGRESS, progress.unwrap_or_default() as usize);
        if let [flags, ..] = self.get(record + FLAGS..record + HEADER) {
            *flags =
                (u8::from(progress.is_some()) * HAS_PROGRESS) | (u8::from(is_pruned) * IS_PRUNED);
        }
        self.resize_last(record, length);
        record
    }

    #[tuning::for_size(inline(never))]
    pub(super) fn resize_last(&mut self, record: usize, length: usize) {
        self.set_word(record + LENGTH, length);
        self.state.usage.used = record + length;
    }

    /// The progress that the call had reported, and whether it had lost metadata to pruning. Ask
    /// before the record is opened.
    pub(super) fn history(&mut self, record: usize) -> (Option<u32>, bool) {
        let flags = self.word(record + FLAGS) as u8;
        let progress = self.word(record + PROGRESS) as u32;
        let progress = (flags & HAS_PROGRESS != 0).then_some(progress);
        (progress, flags & IS_PRUNED != 0)
    }

    /// Turns an unlinked record into a whole frame, and returns where that is.
    #[tuning::for_size(inline(never))]
    pub(super) fn open(&mut self, record: usize) -> Range<usize> {
        let frame = record + QUESTION..self.end(record);
        search::copy(self.get(frame.clone()), OPENING);
        frame
    }

    #[tuning::for_size(inline(never))]
    pub(super) fn kill(&mut self, record: usize) {
        self.set_word(record + QUESTION, DEAD);
        self.state.usage.dead += self.word(record + LENGTH);
    }

    /// Where the chain for `hash` begins.
    fn bucket(&self, key: Key, hash: usize) -> usize {
        let place = hash & self.state.usage.buckets.wrapping_sub(1);
        self.capacity().wrapping_sub((place + 1) * BUCKET) + key as usize
    }

    pub(super) fn set_id_hash(&mut self, record: usize, id_hash: usize) {
        self.set_word(record + ID_HASH, id_hash);
    }

    /// Enters a record in both tables.
    pub(super) fn link(&mut self, record: usize) {
        let question = self.word(record + QUESTION);
        let id = self.word(record + ID_HASH);
        for (key, hash) in [(Key::Question, question), (Key::Id, id)] {
            let bucket = self.bucket(key, hash);
            let next = self.word(bucket);
            self.set_word(record + LINKS + key as usize, next);
            self.set_word(bucket, record + 1);
        }
    }

    /// The newest live record with that `hash` that `is_wanted`. Dead ones are unlinked on the way.
    pub(super) fn find(
        &mut self,
        key: Key,
        hash: usize,
        is_wanted: &dyn Fn(&mut Self, usize) -> bool,
    ) -> Option<usize> {
        self.state.usage.has_live().then_some(())?;
        let mut link = self.bucket(key, hash);
        loop {
            let record = self.word(link).checked_sub(1)?;
            let next = record + LINKS + key as usize;
            if self.question(record).is_none() {
                let after = self.word(next);
                self.set_word(link, after);
            } else if is_wanted(self, record) {
                return Some(record);
            } else {
                link = next;
            }
        }
    }

    /// As [`find`](Self::find), without the index.
    pub(super) fn search(&mut self, is_wanted: impl Fn(&mut Self, usize) -> bool) -> Option<usize> {
        let (mut record, mut newest) = (0, None);
        while record < self.state.usage.used {
            if self.question(record).is_some() && is_wanted(self, record) {
                newest = Some(record);
            }
            record = self.end(record);
        }
        newest
    }

    /// Moves a record behind the others and out of the index, with as much room after it as can be
    /// had if `growth` bytes are not free. Returns it.
    #[inline(always)]
    pub(super) fn move_to_end(&mut self, record: usize, growth: usize, is_indexed: bool) -> usize {
        let (used, length) = (self.state.usage.used, self.word(record + LENGTH));
        if is_indexed && self.free().len() >= length.saturating_add(growth) {
            let both = self
                .get(record..used + length)
                .split_at_mut_checked(used - record);
            let (from, to) = both.unwrap_or_default();
            search::copy(to, from);
            self.kill(record);
            self.state.usage.used += length;
            return used;
        }
        rotate_left(self.get(record..used), length);
        self.repack(used - length, is_indexed)
    }

    /// Packs the records and grows the index, if that is worth it. `unlinked` is the last record if
    /// that is to stay out of the index. Returns where it is afterwards.
    #[inline(always)]
    pub(super) fn tidy(&mut self, unlinked: Option<usize>, is_indexed: bool) -> Option<usize> {
        let Usage {
            used,
            dead,
            buckets,
        } = self.state.usage;
        let grows = is_indexed
            && buckets * BYTES_PER_BUCKET <= used
            && self.free().len() >= buckets.max(1) * BUCKET;
        if grows {
            self.state.usage.buckets = (buckets * 2).max(1);
        } else if dead == 0 || is_indexed && dead < used / 16 {
            return unlinked;
        } else if is_indexed && buckets > 1 && (used - dead) * 4 < buckets * BYTES_PER_BUCKET {
            self.state.usage.buckets /= 2;
        }
        let last = self.repack(unlinked.unwrap_or(used), is_indexed);
        unlinked.map(|_| last)
    }

    /// `is_indexed` is a constant of the table's type, so only one of these is linked.
    #[inline(always)]
    fn repack(&mut self, last: usize, is_indexed: bool) -> usize {
        match is_indexed {
            true => self.pack::<true>(last),
            false => self.pack::<false>(last),
        }
    }

    /// Drops the dead records, and indexes those before `last`. Returns where `last` is afterwards.
    fn pack<const INDEXED: bool>(&mut self, last: usize) -> usize {
        for place in (0..self.state.usage.buckets).filter(|_| INDEXED) {
            for key in [Key::Question, Key::Id] {
                self.set_word(self.bucket(key, place), 0);
            }
        }
        let (mut from, mut to) = (0, 0);
        while from < last {
            let end = self.end(from);
            if self.question(from).is_some() {
                search::move_down(self.get(to..end), from - to..end - to);
                if INDEXED {
                    self.link(to);
                }
                to += end - from;
            }
            from = end;
        }
        let used = self.state.usage.used;
        search::move_down(self.get(to..used), last - to..used - to);
        (self.state.usage.used, self.state.usage.dead) = (used - (last - to), 0);
        to
    }
}

/// `slice::rotate_left` would link a panic path.
pub(super) fn rotate_left(bytes: &mut [u8], by: usize) {
    if by != 0
        && let Some((front, back)) = bytes.split_at_mut_checked(by)
    {
        reverse(front);
        reverse(back);
        reverse(bytes);
    }
}

#[tuning::for_size(inline(never))]
fn reverse(bytes: &mut [u8]) {
    bytes.reverse();
}
