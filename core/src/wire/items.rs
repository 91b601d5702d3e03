//! Writes the items of a parsed array or object, resuming in place.

use super::object::write_key;
use crate::json::reader::Reader;
use crate::json::{Kind, Value, Writer};

/// An item is read again for each buffer that it fills, so a longer one is copied instead.
const LONGEST_REREAD: usize = 2048;

// A place in the walk is an offset into the source, above these two flags.
const NEEDS_COMMA: usize = 1;
const IS_LONG: usize = 2;
const FLAG_BITS: u32 = 2;

/// Writes, without brackets, the items of `source` whose key is to be kept.
pub(super) fn write_items<'a>(
    w: &mut Writer<'_>,
    source: Value<'a>,
    follows_others: bool,
    keep: &dyn Fn(&str) -> bool,
    write: fn(Value<'a>, &mut Writer<'_>),
) {
    let read = |start| {
        let mut reader = Reader::new(source);
        reader.at = start;
        let key = (source.kind() == Kind::Object).then(|| reader.string());
        (key, reader.value(), reader.at)
    };
    w.walk(&mut |w, place| {
        let mut reader = Reader::new(source);
        // Place 0 stands for the byte after the opening bracket.
        reader.at = (place >> FLAG_BITS).max(1);
        if reader.at_close() {
            return None;
        }
        let start = reader.at;
        let comma = follows_others || place & NEEDS_COMMA != 0;
        if place & IS_LONG != 0 {
            w.raw(if comma { "," } else { "" });
            let end = copy(w, source, start, &|| read(start).2);
            return Some(end << FLAG_BITS | NEEDS_COMMA);
        }
        let (key, value, end) = read(start);
        if !key.is_none_or(keep) {
            return Some(end << FLAG_BITS | usize::from(comma));
        }
        if end.saturating_sub(start) > LONGEST_REREAD {
            return Some(start << FLAG_BITS | IS_LONG | usize::from(comma));
        }
        match key {
            Some(key) => write_key(w, comma, key),
            None => w.raw(if comma { "," } else { "" }),
        }
        write(value, w);
        Some(end << FLAG_BITS | NEEDS_COMMA)
    });
}

/// Copies the item at `start` and returns its end, which is found once and kept as a walk's place.
fn copy(
    w: &mut Writer<'_>,
    source: Value<'_>,
    start: usize,
    find_end: &dyn Fn() -> usize,
) -> usize {
    let mut end = start;
    w.walk(&mut |w, place| {
        if place == 0 {
            return Some(find_end());
        }
        end = place;
        w.value(Value::scanned(source.source().get(start..end)?));
        None
    });
    end
}
