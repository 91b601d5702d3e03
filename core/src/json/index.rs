//! An object whose members the scanner has found, so that nothing walks its text again.

use super::search;
use super::value::Value;
use crate::tuning;

/// Where something begins and ends in a text.
pub(crate) type Span = (u32, u32);
/// Where a member's name lies, without its quotes, and where its value does.
pub(crate) type Entry = [Span; 2];

/// At most one object and its members. Tuned for size, this is empty.
#[derive(Clone, Copy)]
pub struct Indexed<'a>([Option<Members<'a>>; tuning::FOR_SPEED as usize]);

#[derive(Clone, Copy)]
struct Members<'a> {
    text: &'a str,
    /// The object's address.
    object: usize,
    entries: &'a [Entry],
}

impl<'a> Indexed<'a> {
    /// No object.
    pub const NONE: Self = Self([None; _]);

    /// `entries` are all the members of `object`, as spans of `text`.
    #[inline(always)]
    pub(crate) fn new(text: &'a str, object: Value<'a>, entries: Option<&'a [Entry]>) -> Self {
        let members = entries.map(|entries| Members {
            text,
            object: object.source().as_ptr().addr(),
            entries,
        });
        Self([members; _])
    }

    /// The names and values of the members of `object`, if it is that object.
    #[inline(always)]
    pub(crate) fn members(
        &self,
        object: Value<'a>,
    ) -> Option<impl Iterator<Item = (&'a [u8], Value<'a>)> + use<'a>> {
        let known = (*self.0.first()?)?;
        let range = |(start, end): Span| start as usize..end as usize;
        (known.object == object.source().as_ptr().addr()).then_some(())?;
        Some(known.entries.iter().map(
            #[inline(always)]
            move |&[name, value]| {
                (
                    search::within(known.text.as_bytes(), range(name)),
                    Value::within(known.text, range(value)),
                )
            },
        ))
    }
}
