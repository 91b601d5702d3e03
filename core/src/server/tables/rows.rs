//! The memory of a table: slots, each with the same number of bytes for its text.

use crate::json::search;

pub(super) trait Rows: Send {
    type Slot;

    fn parts(&self) -> (&[Self::Slot], &[u8]);
    fn parts_mut(&mut self) -> (&mut [Self::Slot], &mut [u8]);
    /// The bytes of text that each slot has.
    fn width(&self) -> usize;

    fn slots(&self) -> &[Self::Slot] {
        self.parts().0
    }

    fn slots_mut(&mut self) -> &mut [Self::Slot] {
        self.parts_mut().0
    }

    fn get(&self, place: usize) -> Option<(&Self::Slot, &[u8])> {
        let (start, (slots, text)) = (place * self.width(), self.parts());
        Some((slots.get(place)?, text.get(start..start + self.width())?))
    }

    fn get_mut(&mut self, place: usize) -> Option<(&mut Self::Slot, &mut [u8])> {
        let span = place * self.width()..(place + 1) * self.width();
        let (slots, text) = self.parts_mut();
        Some((slots.get_mut(place)?, text.get_mut(span)?))
    }
}

/// Rows that are sized by const generics.
pub(super) struct Inline<Slot, const ROWS: usize, const WIDTH: usize> {
    slots: [Slot; ROWS],
    text: [[u8; WIDTH]; ROWS],
}

impl<Slot, const ROWS: usize, const WIDTH: usize> Inline<Slot, ROWS, WIDTH> {
    pub(super) const fn new(slots: [Slot; ROWS]) -> Self {
        let text = [[0; WIDTH]; ROWS];
        Self { slots, text }
    }
}

impl<Slot: Send, const ROWS: usize, const WIDTH: usize> Rows for Inline<Slot, ROWS, WIDTH> {
    type Slot = Slot;

    fn parts(&self) -> (&[Slot], &[u8]) {
        (&self.slots, self.text.as_flattened())
    }

    fn parts_mut(&mut self) -> (&mut [Slot], &mut [u8]) {
        (&mut self.slots, self.text.as_flattened_mut())
    }

    fn width(&self) -> usize {
        WIDTH
    }
}

/// Rows in slices of the application's.
pub(super) struct Borrowed<'a, Slot> {
    slots: &'a mut [Slot],
    text: &'a mut [u8],
    width: usize,
}

impl<'a, Slot> Borrowed<'a, Slot> {
    /// Shares `text` evenly among `slots`.
    pub(super) fn new(slots: &'a mut [Slot], text: &'a mut [u8]) -> Self {
        let width = text.len().checked_div(slots.len()).unwrap_or(0);
        Self { slots, text, width }
    }
}

impl<Slot: Send> Rows for Borrowed<'_, Slot> {
    type Slot = Slot;

    fn parts(&self) -> (&[Slot], &[u8]) {
        (self.slots, self.text)
    }

    fn parts_mut(&mut self) -> (&mut [Slot], &mut [u8]) {
        (self.slots, self.text)
    }

    fn width(&self) -> usize {
        self.width
    }
}

/// Copies as much of `part` as fits into a row's `text` at `start`, and returns where it ends there.
pub(super) fn store(text: &mut [u8], start: usize, part: &str) -> usize {
    start + search::copy(text.get_mut(start..).unwrap_or_default(), part.as_bytes())
}

/// The first `length` bytes of a row's `text`.
pub(super) fn stored(text: &[u8], length: usize) -> &str {
    search::text_within(text, 0..length)
}
