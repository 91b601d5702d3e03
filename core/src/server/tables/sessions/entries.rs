//! A list of texts in the bytes of one row.

use crate::json::search;

/// What goes before each text: three bytes of length, and a mark.
const HEADER: usize = 4;

/// An entry is named by its offset. The first is at 0.
pub(super) struct Entries<'a> {
    pub(super) bytes: &'a mut [u8],
    pub(super) used: &'a mut usize,
}

impl Entries<'_> {
    /// Whether `text` fits in an empty row of that `width`.
    pub(super) fn fits(text: &str, width: usize) -> bool {
        text.len() < 1 << 24 && HEADER + text.len() <= width
    }

    /// Appends `text`, if it fits.
    pub(super) fn push(&mut self, text: &str) -> bool {
        let free = self.bytes.get_mut(*self.used..).unwrap_or_default();
        let fits = Self::fits(text, free.len());
        if fits && let Some((header, rest)) = free.split_first_chunk_mut() {
            *header = (text.len() as u32).to_le_bytes();
            *self.used += HEADER + search::copy(rest, text.as_bytes());
        }
        fits
    }

    fn end(&self, entry: usize) -> usize {
        let length = match search::within(self.bytes, entry..entry + HEADER) {
            &[a, b, c, _] => u32::from_le_bytes([a, b, c, 0]),
            _ => 0,
        };
        entry + HEADER + length as usize
    }

    pub(super) fn after(&self, entry: usize) -> Option<usize> {
        Some(self.end(entry)).filter(|next| next < self.used)
    }

    pub(super) fn text(&self, entry: usize) -> &str {
        search::text_within(self.bytes, entry + HEADER..self.end(entry))
    }

    /// The earliest entry after the first that `is_wanted`.
    pub(super) fn find(&self, is_wanted: &dyn Fn(usize) -> bool) -> Option<usize> {
        core::iter::successors(self.after(0), |&entry| self.after(entry))
            .find(|&entry| is_wanted(entry))
    }

    pub(super) fn is_marked(&self, entry: usize) -> bool {
        search::byte_at(self.bytes, entry + HEADER - 1) != 0
    }

    pub(super) fn set_mark(&mut self, entry: usize, is_marked: bool) {
        if let Some(mark) = self.bytes.get_mut(entry + HEADER - 1) {
            *mark = is_marked.into();
        }
    }

    pub(super) fn remove(&mut self, entry: usize) {
        let length = self.end(entry) - entry;
        let rest = self.bytes.get_mut(entry..*self.used).unwrap_or_default();
        search::move_down(rest, length..rest.len());
        *self.used = self.used.saturating_sub(length);
    }
}
