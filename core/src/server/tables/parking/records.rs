//! The layout of parked calls in one buffer, and the index that finds them.
//!
//! Records are appended, and marked dead in place. They are packed once a sixteenth of the bytes is
//! dead, so that each costs constant time on average. Two hash tables at the buffer's end, which
//! grow with the records, find one by its first question and by its call's id.

use crate::json::search;
use core::ops::Range;

// A record's header is these words, and then comes its frame from the id on. A record is named by its offset.
const LENGTH: usize = 0;
/// The number of its first question, or [`DEAD`].
const QUESTION: usize = 4;
/// The links of its two chains: the offset of the next record plus one, or 0.
const LINKS: usize = 8;
const ID_HASH: usize = 16;
/// The last progress, and a byte that says whether there was any.
const PROGRESS: usize = 20;
const HAS_PROGRESS: usize = 24;
const IS_PRUNED: usize = 25;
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

/// The records, or only those from `base` on while an earlier one is lent out.
pub(super) struct Records<'a> {
    pub(super) bytes: &'a mut [u8],
    pub(super) base: usize,
    pub(super) usage: &'a mut Usage,
}

impl Records<'_> {
    pub(super) fn capacity(&self) -> usize {
        self.base + self.bytes.len()
    }

    pub(super) fn get(&mut self, span: Range<usize>) -> &mut [u8] {
        let span = span.start.wrapping_sub(self.base)..span.end.wrapping_sub(self.base);
        self.bytes.get_mut(span).unwrap_or_default()
    }

    fn word(&mut self, at: usize) -> usize {
        self.get(at..at + 4)
            .first_chunk()
            .map_or(0, |word| u32::from_le_bytes(*word) as usize)
    }

    fn set_word(&mut self, at: usize, value: usize) {
        search::copy(self.get(at..at + 4), &(value as u32).to_le_bytes());
    }

    /// The room after the records.
    pub(super) fn free(&mut self) -> &mut [u8] {
        let end = self.capacity().saturating_sub(self.usage.buckets * BUCKET);
        self.get(self.usage.used..end)
    }

    pub(super) fn end(&mut self, record: usize) -> usize {
        record + self.word(record + LENGTH)
    }

    /// The record's frame, from its id on.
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
        id_hash: usize,
        progress: Option<u32>,
        is_pruned: bool,
    ) -> usize {
        let record = self.usage.used;
        self.set_word(record + QUESTION, question);
        self.set_word(record + ID_HASH, id_hash);
        self.set_word(record + PROGRESS, progress.unwrap_or_default() as usize);
        search::copy(
            self.get(record + HAS_PROGRESS..record + HEADER),
            &[progress.is_some().into(), is_pruned.into()],
        );
        self.resize_last(record, length);
        record
    }

    pub(super) fn resize_last(&mut self, record: usize, length: usize) {
        self.set_word(record + LENGTH, length);
        self.usage.used = record + length;
    }

    /// Turns an unlinked record into a whole frame, and returns where that is and its progress.
    pub(super) fn open(&mut self, record: usize) -> (Range<usize>, Option<u32>) {
        let has_progress = matches!(self.get(record + HAS_PROGRESS..record + HEADER), [1, _]);
        let progress = has_progress.then(|| self.word(record + PROGRESS) as u32);
        let frame = record + QUESTION..self.end(record);
        search::copy(self.get(frame.clone()), OPENING);
        (frame, progress)
    }

    /// Whether the call had lost metadata to pruning. Ask before the record is opened.
    pub(super) fn is_pruned(&mut self, record: usize) -> bool {
        self.get(record + IS_PRUNED..record + HEADER) == [1]
    }

    pub(super) fn kill(&mut self, record: usize) {
        self.set_word(record + QUESTION, DEAD);
        self.usage.dead += self.word(record + LENGTH);
    }

    /// Where the chain for `hash` begins.
    fn bucket(&self, key: Key, hash: usize) -> usize {
        let place = hash & self.usage.buckets.wrapping_sub(1);
        self.capacity().wrapping_sub((place + 1) * BUCKET) + key as usize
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
        self.usage.has_live().then_some(())?;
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

    /// Moves a record behind the others and out of the index, with as much room after it as can be
    /// had if `growth` bytes are not free. Returns it.
    pub(super) fn move_to_end(&mut self, record: usize, growth: usize) -> usize {
        let (used, length) = (self.usage.used, self.word(record + LENGTH));
        if self.free().len() >= length.saturating_add(growth) {
            let both = self
                .get(record..used + length)
                .split_at_mut_checked(used - record);
            let (from, to) = both.unwrap_or_default();
            search::copy(to, from);
            self.kill(record);
            self.usage.used += length;
            return used;
        }
        rotate_left(self.get(record..used), length);
        self.pack(used - length)
    }

    /// Packs the records and grows the index, if that is worth it. `unlinked` is the last record if
    /// that is to stay out of the index. Returns where it is afterwards.
    pub(super) fn tidy(&mut self, unlinked: Option<usize>) -> Option<usize> {
        let Usage {
            used,
            dead,
            buckets,
        } = *self.usage;
        let grows =
            buckets * BYTES_PER_BUCKET <= used && self.free().len() >= buckets.max(1) * BUCKET;
        if grows {
            self.usage.buckets = (buckets * 2).max(1);
        } else if dead == 0 || dead < used / 16 {
            return unlinked;
        } else if buckets > 1 && (used - dead) * 4 < buckets * BYTES_PER_BUCKET {
            self.usage.buckets /= 2;
        }
        let last = self.pack(unlinked.unwrap_or(used));
        unlinked.map(|_| last)
    }

    /// Drops the dead records, and indexes those before `last`. Returns where `last` is afterwards.
    fn pack(&mut self, last: usize) -> usize {
        for place in 0..self.usage.buckets {
            for key in [Key::Question, Key::Id] {
                self.set_word(self.bucket(key, place), 0);
            }
        }
        let (mut from, mut to) = (0, 0);
        while from < last {
            let end = self.end(from).max(from + HEADER);
            if self.question(from).is_some() {
                search::move_down(self.get(to..end), from - to..end - to);
                self.link(to);
                to += end - from;
            }
            from = end;
        }
        let used = self.usage.used;
        search::move_down(self.get(to..used), last - to..used - to);
        (self.usage.used, self.usage.dead) = (used - (last - to), 0);
        to
    }
}

/// `slice::rotate_left` would link a panic path.
pub(super) fn rotate_left(bytes: &mut [u8], by: usize) {
    if by != 0
        && let Some((front, back)) = bytes.split_at_mut_checked(by)
    {
        front.reverse();
        back.reverse();
        bytes.reverse();
    }
}
