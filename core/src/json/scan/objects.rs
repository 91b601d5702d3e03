//! Tuned for speed, the scanner's loop is unrolled over the outer objects of a text.
//!
//! A frame is mostly objects within objects. With a copy of the loop for each depth, the parent and
//! the depth are constants, and known names are compared as such. The steps are those of
//! [`Scanner::value`], which takes over at an array or a deeper object.

use super::{Observer, ROOT, Scanner, State, Tag, UNKNOWN, number, scalar, skip_whitespace};
use crate::json::search;

/// The depth of the innermost members that are scanned here. It bounds the stack.
const UNROLLED: usize = 8;

impl Scanner<'_> {
    /// Scans the whole text.
    #[inline(always)]
    pub(super) fn unrolled(&mut self, observer: &mut impl Observer) -> Option<()> {
        self.member_value::<0, _>(ROOT, 0, observer)?;
        if self.at < self.bytes.len() {
            (self.at, _) = skip_whitespace(self.bytes, self.at);
        }
        Some(())
    }

    /// Scans a value with that `tag`. `COPY` is its `depth`, or 3 if that is less.
    #[inline(always)]
    fn member_value<const COPY: usize, O: Observer>(
        &mut self,
        tag: Tag,
        depth: usize,
        observer: &mut O,
    ) -> Option<()> {
        let first = self.token();
        let start = self.at;
        observer.start(tag, start);
        let scanned = if first == b'"' {
            return self.string().map(drop);
        } else if first == b'{' && depth < UNROLLED {
            self.at += 1;
            if self.token() == b'}' {
                self.at += 1;
                return Some(());
            }
            match (COPY, O::PARENTS) {
                (0, Some(_)) => return self.members::<1, O>(ROOT, 1, observer),
                (1, Some((outer, _))) if tag == outer => {
                    return self.members::<2, O>(outer, 2, observer);
                }
                (2, Some((_, [inner, _]))) if tag == inner => {
                    return self.members::<3, O>(inner, 3, observer);
                }
                (2, Some((_, [_, inner]))) if tag == inner => {
                    return self.members::<3, O>(inner, 3, observer);
                }
                _ => {}
            }
            other_members(self.bytes, self.at, depth + 1, self.state)
        } else if first <= b'9' {
            number(self.bytes, start)
        } else {
            other_value(self.bytes, start, depth, self.state)
        };
        self.go_to(scanned)
    }

    /// Scans from an object's first name to after its closing brace.
    #[inline(always)]
    fn members<const COPY: usize, O: Observer>(
        &mut self,
        parent: Tag,
        depth: usize,
        observer: &mut O,
    ) -> Option<()> {
        loop {
            let tag = self.name(parent, observer)?;
            self.member_value::<COPY, O>(tag, depth, observer)?;
            let end = self.at;
            let mut next = search::byte_at(self.bytes, end);
            if next != b',' && next != b'}' {
                next = self.after_whitespace();
                (next == b',' || next == b'}').then_some(())?;
            }
            observer.end(tag, end);
            self.at += 1;
            if next == b'}' {
                return Some(());
            }
        }
    }
}

/// [`Scanner::members`] of an object that is not observed. Gives its end, or else the byte to blame.
#[inline(never)]
fn other_members(
    bytes: &mut [u8],
    at: usize,
    depth: usize,
    state: &mut State,
) -> Result<usize, usize> {
    let mut scanner = Scanner { bytes, at, state };
    match scanner.members::<3, _>(UNKNOWN, depth, &mut ()) {
        Some(()) => Ok(scanner.at),
        None => Err(scanner.at),
    }
}

/// The end of the word, array or deep object at `at`, or else the byte to blame.
#[inline(never)]
fn other_value(
    bytes: &mut [u8],
    at: usize,
    depth: usize,
    state: &mut State,
) -> Result<usize, usize> {
    if let Some(&first @ (b't' | b'f' | b'n')) = bytes.get(at) {
        return scalar(bytes, at, first);
    }
    let mut scanner = Scanner { bytes, at, state };
    scanner.value(depth, &mut ()).ok_or(scanner.at)
}
