//! Where serialized JSON goes: a buffer that holds one window of it.
//!
//! serde cannot pause, so each window is a run from the start. A run steps over the elements and
//! members before its [`Mark`] without serializing them, and drops the bytes before its window.

use super::error::EncodeError;
use crate::json::search;

/// How many levels deep a run can step over parts. Deeper ones are serialized and dropped.
const LEVELS: usize = 8;

/// One token of the JSON, without the punctuation between them.
#[derive(Clone, Copy)]
pub(crate) enum Token<'a> {
    /// `[` or `{`.
    Open(u8),
    Close,
    /// A number, `true`, `false` or `null`.
    Literal(&'a [u8]),
    /// Some of a string or a key, without escapes. It may end inside a character.
    Text(&'a [u8]),
    EndOfText,
}

/// Hears each token of a run.
pub(crate) trait Observer {
    /// Returns whether to go on.
    fn token(&mut self, token: Token<'_>) -> bool;
}

/// The start of a part: an element, a member, or a piece of a long string.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    /// The number of the part at each level, from 1.
    path: [u32; LEVELS],
    /// How many levels are open.
    depth: usize,
    /// How many bytes came before.
    offset: usize,
    /// Whether a comma is due before the next value.
    comma: bool,
}

pub(super) struct Output<'b> {
    here: Mark,
    /// Whether the run is still on its way to `mark`, and so writes nothing.
    is_seeking: bool,
    /// Whether to fail when the window is full.
    stops: bool,
    window: &'b mut [u8],
    /// The offset of the window's first byte.
    start: usize,
    /// The last part that began no later than the window's end.
    mark: Option<&'b mut Mark>,
    observer: Option<&'b mut dyn Observer>,
}

impl<'b> Output<'b> {
    /// For JSON that must fit `buffer`.
    pub(super) fn bounded(buffer: &'b mut [u8]) -> Self {
        Self {
            here: Mark::default(),
            is_seeking: false,
            stops: true,
            window: buffer,
            start: 0,
            mark: None,
            observer: None,
        }
    }

    /// Keeps the first window, and runs on to the end.
    pub(super) fn first(window: &'b mut [u8], observer: Option<&'b mut dyn Observer>) -> Self {
        Self {
            stops: false,
            observer,
            ..Self::bounded(window)
        }
    }

    /// Keeps the window at `start`, and leaves in `mark` where the run for the next one begins.
    pub(super) fn resumed(window: &'b mut [u8], start: usize, mark: &'b mut Mark) -> Self {
        if mark.offset > start {
            *mark = Mark::default();
        }
        Self {
            is_seeking: mark.depth != 0,
            start,
            mark: Some(mark),
            ..Self::bounded(window)
        }
    }

    pub(super) fn length(&self) -> usize {
        self.here.offset
    }

    /// Sets whether a comma is due, and says whether one was.
    pub(super) fn replace_comma(&mut self, is_due: bool) -> bool {
        core::mem::replace(&mut self.here.comma, is_due)
    }

    /// Begins a part, unless an earlier window has all of it. Then [`leave`](Self::leave) it.
    pub(super) fn enter(&mut self) -> bool {
        let here = &mut self.here;
        if let Some(mark) = &mut self.mark
            && let Some([number, inner @ ..]) = here.path.get_mut(here.depth..)
        {
            *number += 1;
            if self.is_seeking
                && mark
                    .path
                    .get(here.depth)
                    .is_some_and(|wanted| *number < *wanted)
            {
                return false;
            }
            if let [next, ..] = inner {
                *next = 0;
            }
            here.depth += 1;
            if !self.is_seeking {
                **mark = *here;
            } else if here.depth == mark.depth {
                (*here, self.is_seeking) = (**mark, false);
            }
        } else {
            here.depth += 1;
        }
        true
    }

    pub(super) fn leave(&mut self) {
        self.here.depth -= 1;
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        if self.is_seeking {
            return Ok(());
        }
        let offset = self.here.offset;
        if let (Some(room), Some(kept)) = (
            self.window.get_mut(offset.saturating_sub(self.start)..),
            bytes.get(self.start.saturating_sub(offset)..),
        ) {
            search::copy(room, kept);
        }
        self.here.offset = offset.saturating_add(bytes.len());
        if self.stops && self.here.offset.saturating_sub(self.start) > self.window.len() {
            return Err(EncodeError::BufferTooSmall);
        }
        Ok(())
    }

    /// Writes `bytes`, which are `token`.
    pub(super) fn token(&mut self, token: Token<'_>, bytes: &[u8]) -> Result<(), EncodeError> {
        if self
            .observer
            .as_mut()
            .is_some_and(|observer| !observer.token(token))
        {
            return Err(EncodeError::Custom);
        }
        self.write(bytes)
    }

    /// Writes some of the inside of a string.
    pub(super) fn text(&mut self, text: &str) -> Result<(), EncodeError> {
        self.token(Token::Text(text.as_bytes()), b"")?;
        for piece in text.as_bytes().chunks(256) {
            if self.enter() {
                self.leave();
                self.escaped(piece)?;
            }
        }
        Ok(())
    }

    fn escaped(&mut self, mut text: &[u8]) -> Result<(), EncodeError> {
        while let Some((plain, [special, rest @ ..])) =
            text.split_at_checked(search::special(text, 0))
        {
            self.write(plain)?;
            let low = special & 0xf;
            let low = low + if low < 10 { b'0' } else { b'A' - 10 };
            let mut escape = [b'\\', b'u', b'0', b'0', b'0' + (special >> 4), low];
            // The short escapes of control characters begin at 8, and 11 has none.
            if let Some(&letter) = b"btnufr".get(usize::from(*special).wrapping_sub(8)) {
                escape[1] = letter;
            } else if *special >= b' ' {
                escape[1] = *special;
            }
            self.write(escape.split_at(if escape[1] == b'u' { 6 } else { 2 }).0)?;
            text = rest;
        }
        self.write(text)
    }
}
