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
/// From this depth on, all that nests in a value is kept or dropped with it.
const DEEPEST_RULE: usize = 6;

// What the grammar expects next. None of them is set at the start, which the scanner will judge.
// Each that an array has is followed by its like in an object.
const ELEMENT: u8 = 1;
const NAME: u8 = 2;
const ELEMENT_OR_END: u8 = 4;
const NAME_OR_END: u8 = 8;
const AFTER_ELEMENT: u8 = 16;
const AFTER_MEMBER: u8 = 32;
const COLON: u8 = 64;
const MEMBER_VALUE: u8 = 128;
const ANY_VALUE: u8 = ELEMENT_OR_END | ELEMENT | MEMBER_VALUE;
const ANY_NAME: u8 = NAME_OR_END | NAME;

/// The bytes that are no part of a number or a word. A byte's class is its place here.
const DELIMITERS: &[u8] = b" \t\r\n}],:{[\"";
const CLOSE_OBJECT: u8 = 4;
const COMMA: u8 = 6;
const OPEN_OBJECT: u8 = 8;
const STRING: u8 = 10;
const SCALAR: u8 = 11;

/// For each class after white space: where it may stand, and what follows it in an array.
const GRAMMAR: [[u8; 2]; 8] = [
    [NAME_OR_END | AFTER_MEMBER, AFTER_ELEMENT],
    [ELEMENT_OR_END | AFTER_ELEMENT, AFTER_ELEMENT],
    [AFTER_ELEMENT | AFTER_MEMBER, ELEMENT],
    [COLON, MEMBER_VALUE >> 1],
    [ANY_VALUE, ELEMENT_OR_END],
    [ANY_VALUE, ELEMENT_OR_END],
    [ANY_VALUE | ANY_NAME, AFTER_ELEMENT],
    [ANY_VALUE, AFTER_ELEMENT],
];

#[derive(Default)]
#[repr(C)] // Small offsets make short instructions.
pub(crate) struct Pruner {
    /// The rule for the container at each depth. At 0, that is the rule for the frame.
    rules: [Rule; DEEPEST_RULE + 1],
    /// The rule for the member or the element that is passing.
    rule: Rule,
    only_id: bool,
    expected: u8,
    /// That of the token that is passing.
    class: u8,
    /// How many bytes of an escape may still follow, and whether this string has had a `\u`.
    escape: u8,
    has_escape: bool,
    has_dropped: bool,
    /// Without this, the struct could not be cleared in one go.
    padding: u16,
    /// The last four bytes, the latest lowest.
    recent: u32,
    depth: usize,
    /// Where the kept text ends, and where in it the last token and top-level member begin.
    length: usize,
    token: usize,
    member: usize,
    fault: Option<&'static ErrorTemplate>,
    /// How many bytes came before the fault.
    offset: usize,
    /// A bit for each open container that is an object, the innermost lowest. As a `u64` it would
    /// raise the alignment, and link a second routine to clear memory.
    objects: [u32; 2],
}

impl Pruner {
    /// Prepares for a frame.
    #[inline(never)]
    pub(crate) fn restart(&mut self, only_id: bool) {
        *self = Self::default();
        self.only_id = only_id;
        self.rules[0] = if only_id { Rule::OnlyId } else { Rule::Frame };
    }

    /// How many bytes at the front of the buffer hold what is kept.
    pub(crate) fn length(&self) -> usize {
        self.length
    }

    pub(crate) fn has_dropped(&self) -> bool {
        self.has_dropped
    }

    pub(crate) fn keeps_only_id(&self) -> bool {
        self.only_id
    }

    /// Why the frame that has passed cannot be served from a buffer of `limit` bytes, if it cannot.
    pub(crate) fn refusal(&self, limit: usize) -> Option<Refusal<'static>> {
        match self.only_id {
            true => Some(TOO_LONG.at(limit)),
            false => Some(self.fault?.at(self.offset)),
        }
    }

    /// Takes the frame's next byte. It writes no further into `buffer` than the bytes taken so far,
    /// so those may come from `buffer` itself.
    #[inline(never)]
    pub(crate) fn push(&mut self, buffer: &mut [u8], byte: u8) {
        // An id leaves half of the buffer for reading the rest.
        let limit = buffer.len() >> u8::from(self.only_id);
        if self.length >= limit && (self.class == STRING || byte > b' ') {
            if self.only_id {
                self.drop_member();
            } else {
                self.keep_only_id(buffer);
            }
        }
        self.step(buffer, byte);
    }

    /// Gives up on all of the frame but its id, which may have passed or be still to come.
    #[inline(never)]
    pub(crate) fn keep_only_id(&mut self, buffer: &mut [u8]) {
        let (length, depth) = (self.length, self.depth);
        self.restart(true);
        for at in 0..length {
            self.step(buffer, search::byte_at(buffer, at));
        }
        // The brackets of a dropped member were not kept. Those that follow are only counted.
        self.depth = depth;
    }

    /// Cuts `span` out of a string that was kept, or is being kept.
    pub(crate) fn remove(&mut self, buffer: &mut [u8], span: core::ops::Range<usize>) {
        let tail = search::within_mut(buffer, span.start..self.length);
        search::move_down(tail, span.len()..tail.len());
        for place in [&mut self.length, &mut self.token, &mut self.member] {
            if *place >= span.end {
                *place -= span.len();
            }
        }
    }

    fn drop_member(&mut self) {
        (self.length, self.token, self.rule) = (self.member, self.member, Rule::Drop);
    }

    #[inline(never)]
    fn step(&mut self, buffer: &mut [u8], byte: u8) {
        let is_token = if self.class == STRING {
            self.string_byte(buffer, byte)
        } else {
            self.other_byte(buffer, byte)
        };
        if is_token {
            self.put(buffer, byte);
        }
        self.recent = self.recent << 8 | u32::from(byte);
        self.offset = self.offset.wrapping_add(self.fault.is_none().into());
    }

    /// Says whether `byte` is part of a token.
    fn other_byte(&mut self, buffer: &mut [u8], byte: u8) -> bool {
        let class = search::byte(DELIMITERS, 0, byte) as u8;
        if self.class == SCALAR {
            if class == SCALAR {
                return true;
            }
            self.end_token(buffer);
        }
        self.class = class;
        self.begin_token(search::byte_at(buffer, self.length.wrapping_sub(1)))
    }

    /// Follows the grammar over the first byte of a token, which comes after the `last` one kept.
    /// `false` for white space.
    #[inline(never)]
    fn begin_token(&mut self, last: u8) -> bool {
        let (class, expected) = (self.class, self.expected);
        let row = usize::from(class).wrapping_sub(CLOSE_OBJECT.into());
        let Some(&[allowed, next]) = GRAMMAR.get(row) else {
            return false;
        };
        if expected & !allowed != 0 {
            self.fail(ErrorKind::UnexpectedByte);
        }
        self.expected = next;
        if class < COMMA {
            self.rule = *self.container();
            self.depth = self.depth.wrapping_sub(1);
            self.set_objects(self.objects() >> 1);
            // The last member may have been dropped.
            if self.rule != Rule::Drop && last == b',' {
                self.length -= 1;
            }
        } else if class >= OPEN_OBJECT {
            (self.token, self.has_escape) = (self.length, false);
            if expected != MEMBER_VALUE {
                self.rule = *self.container();
            }
            if expected & ANY_NAME != 0 {
                self.expected = COLON >> 1;
                if self.depth == 1 {
                    self.member = self.length;
                }
            }
            if class < STRING {
                self.open(class == OPEN_OBJECT);
            }
        }
        // Deep nesting pushes the outer bits out, and the id must still be found after it.
        self.expected <<= self.objects[0] as u8 & 1 | u8::from(self.only_id);
        true
    }

    #[expect(
        clippy::indexing_slicing,
        reason = "the index is limited to the last place"
    )]
    fn container(&mut self) -> &mut Rule {
        &mut self.rules[self.depth.min(DEEPEST_RULE)]
    }

    fn objects(&self) -> u64 {
        u64::from(self.objects[1]) << 32 | u64::from(self.objects[0])
    }

    fn set_objects(&mut self, bits: u64) {
        self.objects = [bits as u32, (bits >> 32) as u32];
    }

    #[inline(never)]
    fn open(&mut self, is_object: bool) {
        if self.only_id && self.depth != 0 {
            self.drop_member();
        }
        self.depth = self.depth.wrapping_add(1);
        self.set_objects(self.objects() << 1 | u64::from(is_object));
        self.expected = ELEMENT_OR_END;
        let has_rules = is_object && self.depth < DEEPEST_RULE;
        *self.container() = if has_rules {
            self.rule
        } else {
            self.rule.for_all()
        };
        if self.depth > MAX_DEPTH {
            self.fail(ErrorKind::TooDeep);
        }
    }

    /// Says whether `byte` is part of the string's content.
    fn string_byte(&mut self, buffer: &mut [u8], byte: u8) -> bool {
        let escape = self.escape;
        self.escape = 0;
        if escape == 5 {
            if byte == b'u' {
                (self.escape, self.has_escape) = (4, true);
            } else if byte == b'/' && self.length > self.token {
                // PHP writes `\/`, in names too.
                self.length -= 1;
            }
        } else if byte == b'"' {
            self.end_token(buffer);
            self.class = 0;
            return false;
        } else if escape != 0 {
            self.escape = escape - 1;
        } else {
            let mut is_boundary = byte & 0xc0 != 0x80;
            if byte == b'\\' {
                self.escape = 5;
                // The first half of a surrogate pair is from `d800` to `dbff`.
                let (first, last) = (u16::from_be_bytes(*b"d8"), u16::from_be_bytes(*b"db"));
                is_boundary = !(first..=last).contains(&((self.recent >> 16) as u16 | 0x2020));
            }
            if is_boundary && self.rule == Rule::Drop && self.length - self.token >= PIECE {
                self.end_token(buffer);
                self.put(buffer, b'"');
            }
        }
        true
    }

    /// Ends a string, a number or a word: finds the rule for a name, and checks what is dropped.
    #[inline(never)]
    fn end_token(&mut self, buffer: &mut [u8]) {
        if self.class == STRING {
            self.put(buffer, b'"');
        }
        let token = search::within_mut(buffer, self.token..self.length);
        if self.expected == COLON && self.rule != Rule::Drop {
            // A name with an escape is left for the scanner to read.
            self.rule = if self.has_escape {
                Rule::Keep
            } else {
                self.rule.for_member(token)
            };
        }
        if self.rule == Rule::Drop {
            (self.length, self.has_dropped) = (self.token, true);
            if !self.only_id && scan_alone(token).is_none() {
                self.fail(ErrorKind::UnexpectedByte);
            }
        }
    }

    #[inline(always)]
    fn fail(&mut self, fault: ErrorKind) {
        self.fault.get_or_insert(syntax_error(fault));
    }

    #[inline(never)]
    fn put(&mut self, buffer: &mut [u8], byte: u8) {
        // A string or a scalar stays until it has been checked, unless the frame is refused anyway.
        if (self.rule != Rule::Drop || self.class >= STRING && !self.only_id)
            && let Some(slot) = buffer.get_mut(self.length)
        {
            *slot = byte;
            self.length += 1;
        }
    }
}
