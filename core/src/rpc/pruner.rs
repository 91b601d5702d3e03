//! Shortens a frame that is too long for its buffer as its bytes pass, in constant memory.
//!
//! It keeps the frame as compact JSON, less the members that [`Rule`] drops. The grammar of the
//! whole is checked here, and each dropped string or number by the scanner, a piece at a time. If
//! the rest still does not fit, only the id is kept, so that the refusal can name it.

use super::envelope::{scan_alone, syntax_error};
use super::prune_rules::Rule;
use super::refusal::{ErrorTemplate, Refusal};
use crate::json::{ErrorKind, MAX_DEPTH, search};

pub(crate) static TOO_LONG: ErrorTemplate =
    ErrorTemplate::bad_request("frame too long: the limit in bytes is ");

/// A dropped string is checked once this much of it is in hand. It needs 13 bytes more at most.
const PIECE: usize = 16;

#[repr(C)] // Small offsets make short instructions.
pub(crate) struct Pruner {
    state: State,
    /// For each open container, the rule for it and whether it is an array.
    containers: [(Rule, bool); MAX_DEPTH],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct State {
    only_id: bool,
    previous: Token,
    /// The rule for the member or the element that is passing.
    rule: Rule,
    in_string: bool,
    in_scalar: bool,
    /// How many bytes of an escape may still follow, and whether this string has had any.
    escape: u8,
    has_escape: bool,
    has_dropped: bool,
    fault: Option<ErrorKind>,
    /// How many bytes came before the fault.
    offset: usize,
    depth: usize,
    /// Where the kept text ends, and where in it the last token and top-level member begin.
    length: usize,
    token: usize,
    member: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Token {
    /// An opening bracket, or the start of the frame.
    #[default]
    Open,
    Comma,
    Colon,
    Name,
    Value,
}

impl Default for Pruner {
    fn default() -> Self {
        Self {
            state: State::default(),
            containers: [(Rule::Drop, false); MAX_DEPTH],
        }
    }
}

impl Pruner {
    /// Prepares for another frame.
    pub(crate) fn restart(&mut self) {
        self.state = State::default();
    }

    /// How many bytes at the front of the buffer hold what is kept.
    pub(crate) fn length(&self) -> usize {
        self.state.length
    }

    pub(crate) fn has_dropped(&self) -> bool {
        self.state.has_dropped
    }

    pub(crate) fn keeps_only_id(&self) -> bool {
        self.state.only_id
    }

    /// Why the frame that has passed cannot be served from a buffer of `limit` bytes, if it cannot.
    pub(crate) fn refusal(&self, limit: usize) -> Option<Refusal<'static>> {
        match self.state.only_id {
            true => Some(TOO_LONG.at(limit)),
            false => Some(syntax_error(self.state.fault?).at(self.state.offset)),
        }
    }

    /// Takes the frame's next byte. It writes no further into `buffer` than the bytes taken so far,
    /// so those may come from `buffer` itself.
    #[inline(never)]
    pub(crate) fn push(&mut self, buffer: &mut [u8], byte: u8) {
        // An id leaves half of the buffer for reading the rest.
        let limit = buffer.len() >> u8::from(self.state.only_id);
        if self.state.length >= limit && (self.state.in_string || byte > b' ') {
            if self.state.only_id {
                self.drop_member();
            } else {
                self.keep_only_id(buffer);
            }
        }
        self.step(buffer, byte);
    }

    /// Gives up on all of the frame but its id, which may have passed or be still to come.
    pub(crate) fn keep_only_id(&mut self, buffer: &mut [u8]) {
        let State { length, depth, .. } = self.state;
        self.restart();
        self.state.only_id = true;
        for at in 0..length {
            self.step(buffer, search::byte_at(buffer, at));
        }
        // The brackets of a dropped member were not kept.
        self.state.depth = depth;
    }

    /// Cuts `span` out of a string that was kept, or is being kept.
    pub(crate) fn remove(&mut self, buffer: &mut [u8], span: core::ops::Range<usize>) {
        let state = &mut self.state;
        let tail = buffer.get_mut(span.start..state.length).unwrap_or_default();
        search::move_down(tail, span.len()..tail.len());
        for place in [&mut state.length, &mut state.token, &mut state.member] {
            if *place >= span.end {
                *place -= span.len();
            }
        }
    }

    fn drop_member(&mut self) {
        let state = &mut self.state;
        (state.length, state.token, state.rule) = (state.member, state.member, Rule::Drop);
    }

    #[inline(never)]
    fn step(&mut self, buffer: &mut [u8], byte: u8) {
        self.state.offset += usize::from(self.state.fault.is_none());
        if self.state.in_string {
            return self.string_byte(buffer, byte);
        }
        let is_space = matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
        let (is_opener, is_closer) = (byte | 0x20 == b'{', byte | 0x20 == b'}');
        let is_scalar = !(is_space || is_opener || is_closer || matches!(byte, b'"' | b',' | b':'));
        if core::mem::replace(&mut self.state.in_scalar, is_scalar) {
            if is_scalar {
                return self.put_token_byte(buffer, byte);
            }
            self.end_token(buffer);
        }
        if is_space {
            return;
        }
        let (container, is_array) = self.container();
        let state = &mut self.state;
        let previous = core::mem::replace(&mut state.previous, Token::Value);
        let is_valid;
        if is_closer {
            is_valid = state.depth != 0
                && is_array == (byte == b']')
                && matches!(previous, Token::Open | Token::Value);
            (state.depth, state.rule) = (state.depth.saturating_sub(1), container);
            // The last member may have been dropped.
            if container != Rule::Drop && self.last(buffer, 1) == b',' {
                self.state.length -= 1;
            }
        } else if byte == b',' {
            is_valid = state.depth != 0 && previous == Token::Value;
            state.previous = Token::Comma;
        } else if byte == b':' {
            is_valid = previous == Token::Name;
            state.previous = Token::Colon;
        } else {
            (state.token, state.in_string, state.has_escape) = (state.length, byte == b'"', false);
            let is_name = !is_array && previous != Token::Colon;
            is_valid = previous <= Token::Colon && (state.in_string || !is_name);
            if previous != Token::Colon {
                state.rule = container;
            }
            if is_name {
                state.previous = Token::Name;
                if state.depth == 1 {
                    state.member = state.length;
                }
            }
            if !is_opener {
                self.check(is_valid, ErrorKind::UnexpectedByte);
                return self.put_token_byte(buffer, byte);
            }
            self.open(byte == b'[');
        }
        self.check(is_valid, ErrorKind::UnexpectedByte);
        if self.state.rule != Rule::Drop {
            self.put(buffer, byte);
        }
    }

    /// The innermost open container. The frame itself counts as an array of one value.
    fn container(&self) -> (Rule, bool) {
        match self.state.depth.checked_sub(1) {
            Some(place) => self
                .containers
                .get(place)
                .copied()
                .unwrap_or((Rule::Drop, true)),
            None if self.state.only_id => (Rule::OnlyId, true),
            None => (Rule::Frame, true),
        }
    }

    fn open(&mut self, is_array: bool) {
        if self.state.only_id && self.state.depth != 0 {
            self.drop_member();
        }
        let state = &mut self.state;
        let rule = if is_array {
            state.rule.for_elements()
        } else {
            state.rule
        };
        let slot = self.containers.get_mut(state.depth);
        (state.depth, state.previous) = (state.depth.wrapping_add(1), Token::Open);
        match slot {
            Some(slot) => *slot = (rule, is_array),
            None => self.check(false, ErrorKind::TooDeep),
        }
    }

    fn string_byte(&mut self, buffer: &mut [u8], byte: u8) {
        let state = &mut self.state;
        match (state.escape, byte) {
            (5, b'u') => (state.escape, state.has_escape) = (4, true),
            (5, _) => {
                state.escape = 0;
                // PHP writes `\/`, in names too.
                if byte == b'/' && state.length > state.token {
                    state.length -= 1;
                }
            }
            (_, b'"') => {
                (state.in_string, state.escape) = (false, 0);
                self.put_token_byte(buffer, byte);
                return self.end_token(buffer);
            }
            (0, _) => {
                if byte == b'\\' {
                    state.escape = 5;
                }
                let is_long = state.rule == Rule::Drop && state.length - state.token >= PIECE;
                if is_long && self.is_boundary(buffer, byte) {
                    self.put(buffer, b'"');
                    self.end_token(buffer);
                    self.put(buffer, b'"');
                }
            }
            _ => state.escape -= 1,
        }
        self.put_token_byte(buffer, byte);
    }

    /// Whether a string can be divided before `next`: not inside a character or a surrogate pair.
    /// Valid text has a boundary at least every twelve bytes.
    fn is_boundary(&self, buffer: &[u8], next: u8) -> bool {
        let is_high_half = self.last(buffer, 5) == b'u'
            && self.last(buffer, 4) | 0x20 == b'd'
            && self.last(buffer, 3) | 0x20 < b'c';
        self.state.length - self.state.token >= PIECE + 12
            || next & 0xc0 != 0x80 && !(next == b'\\' && is_high_half)
    }

    /// Ends a string, a number or a word: finds the rule for a name, and checks what is dropped.
    #[inline(never)]
    fn end_token(&mut self, buffer: &mut [u8]) {
        let state = &mut self.state;
        let token = buffer
            .get_mut(state.token..state.length)
            .unwrap_or_default();
        if state.previous == Token::Name && state.rule != Rule::Drop {
            // A name with an escape is left for the scanner to read.
            state.rule = if state.has_escape {
                Rule::Keep
            } else {
                state.rule.for_member(token)
            };
        }
        if state.rule == Rule::Drop {
            (state.length, state.has_dropped) = (state.token, true);
            if !state.only_id {
                self.check(scan_alone(token).is_some(), ErrorKind::UnexpectedByte);
            }
        }
    }

    fn check(&mut self, holds: bool, fault: ErrorKind) {
        if !holds && self.state.fault.is_none() {
            (self.state.fault, self.state.offset) = (Some(fault), self.state.offset - 1);
        }
    }

    /// The kept byte that is `distance` before the end.
    fn last(&self, buffer: &[u8], distance: usize) -> u8 {
        search::byte_at(buffer, self.state.length.wrapping_sub(distance))
    }

    /// Keeps a byte of a token. That of a dropped one stays only until it is checked.
    fn put_token_byte(&mut self, buffer: &mut [u8], byte: u8) {
        if !self.state.only_id || self.state.rule != Rule::Drop {
            self.put(buffer, byte);
        }
    }

    #[inline(never)]
    fn put(&mut self, buffer: &mut [u8], byte: u8) {
        if let Some(slot) = buffer.get_mut(self.state.length) {
            *slot = byte;
            self.state.length += 1;
        }
    }
}
