//! Where the pages of a list end. A cursor is the place of a page's first entry.

use super::{Cache, Prompt, Resource, Template, Tool};
use crate::json::writer::Cursor;
use crate::json::{Encode, Writer};
use crate::wire::Revision;

/// What a list holds.
pub(crate) trait Entry {
    /// The result's member, up to its first entry.
    const OPENING: &'static str;

    fn write(&self, w: &mut Writer<'_>, revision: Revision);
}

macro_rules! entries {
    ($($entry:ident in $member:literal),*) => {$(
        impl Entry for $entry<'_> {
            const OPENING: &'static str = concat!('"', $member, "\":[");

            fn write(&self, w: &mut Writer<'_>, revision: Revision) {
                $entry::write(self, w, revision);
            }
        }
    )*};
}

entries!(Tool in "tools", Prompt in "prompts", Resource in "resources", Template in "resourceTemplates");

/// A slice of any [`Entry`], so that all lists share their code.
pub(crate) trait List {
    fn count(&self) -> usize;
    fn opening(&self) -> &'static str;
    fn write_entry(&self, place: usize, w: &mut Writer<'_>, revision: Revision);
}

impl<T: Entry> List for &[T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn opening(&self) -> &'static str {
        T::OPENING
    }

    fn write_entry(&self, place: usize, w: &mut Writer<'_>, revision: Revision) {
        if let Some(entry) = self.get(place) {
            entry.write(w, revision);
        }
    }
}

/// A page whose end is to be found.
pub(crate) struct Page<'a> {
    pub(crate) list: &'a dyn List,
    pub(crate) start: usize,
    pub(crate) max_entries: usize,
    pub(crate) max_bytes: u16,
    pub(crate) revision: Revision,
    pub(crate) cache: &'a Cache,
    /// The frame that will hold the page, with none of the list's members in it.
    pub(crate) wrapping: &'a dyn Encode,
}

/// The code for cursors.
pub(crate) struct PagingHooks {
    /// The place of the first entry that a cursor stands for.
    pub(crate) parse_cursor: fn(&str) -> Option<usize>,
    /// Writes the `nextCursor` that stands for a place.
    pub(crate) write_cursor: fn(usize, &mut Writer<'_>),
    /// The place after a page's last entry.
    pub(crate) end: fn(&Page<'_>) -> usize,
}

pub(crate) static BY_COUNT: PagingHooks = PagingHooks {
    parse_cursor: |cursor| cursor.parse().ok(),
    write_cursor,
    end: end_by_count,
};

pub(crate) static BY_COUNT_AND_BYTES: PagingHooks = PagingHooks {
    end: end_by_bytes,
    ..BY_COUNT
};

fn write_cursor(place: usize, w: &mut Writer<'_>) {
    w.raw(r#","nextCursor":""#);
    w.unsigned(place as u64);
    w.raw("\"");
}

fn end_by_count(page: &Page<'_>) -> usize {
    let end = page.start.saturating_add(page.max_entries);
    end.min(page.list.count())
}

fn end_by_bytes(page: &Page<'_>) -> usize {
    let Page { list, start, .. } = *page;
    // Each entry is counted with the comma or the bracket that follows it.
    let mut used = list.opening().len()
        + length(&|w| page.wrapping.encode(w))
        + length(&|w| page.cache.write(w, page.revision));
    let limit = end_by_count(page);
    for place in start..limit {
        used += length(&|w| list.write_entry(place, w, page.revision)) + 1;
        let cursor = match place + 1 < list.count() {
            true => length(&|w| write_cursor(place + 1, w)),
            false => 0,
        };
        if used + cursor > page.max_bytes.into() {
            return place.max(start + 1);
        }
    }
    limit
}

/// How many bytes `write` makes.
fn length(write: &dyn Fn(&mut Writer<'_>)) -> usize {
    let (mut buffer, mut cursor, mut total) = ([0; 64], Cursor::default(), 0);
    loop {
        let mut w = Writer::new(&mut buffer, &mut cursor);
        write(&mut w);
        let (len, is_finished) = w.finish();
        total += len;
        if is_finished {
            return total;
        }
    }
}
