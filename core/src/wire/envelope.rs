//! Finds the members that dispatch needs while the frame is validated.

use crate::json::index::{Entry, Indexed, Span};
use crate::json::scan::{self, Observer, ROOT, Tag, UNKNOWN};
use crate::json::{Error, Value, edit, search};
use crate::texts::inside;
use crate::tuning;
use core::ops::Range;

/// A member that is captured. Those of one object are consecutive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(usize)] // It serves as an index.
pub(crate) enum Member {
    Id,
    Method,
    Params,
    JsonRpc,
    Result,
    Error,

    Name,
    Arguments,
    Meta,
    Uri,
    Cursor,

    Version,
    Capabilities,
    ProgressToken,
}

const MEMBERS: usize = Member::ProgressToken as usize + 1;

const NAMES: [&str; MEMBERS] = [
    "id",
    inside("unknown method: ", "method"),
    "params",
    inside("`jsonrpc` must be \"2.0\"", "jsonrpc"),
    inside(r#","result":{"#, "result"),
    inside(r#","error":{"code":"#, "error"),
    inside(r#"{"name":""#, "name"),
    "arguments",
    inside(r#""_meta":{"io.modelcontextprotocol/serverInfo":"#, "_meta"),
    "uri",
    inside("unknown cursor", "cursor"),
    "io.modelcontextprotocol/protocolVersion",
    "io.modelcontextprotocol/clientCapabilities",
    "progressToken",
];

const TOP: Range<usize> = 0..Member::Name as usize;
const IN_PARAMS: Range<usize> = TOP.end..Member::Version as usize;
const IN_META: Range<usize> = IN_PARAMS.end..MEMBERS;

/// Hosts also note where the names and values in `arguments` lie, unless there are more than this.
const MAX_ARGUMENTS: usize = (UNKNOWN - MEMBERS) / 2;
/// On hosts even what is unknown has a span, which is never read, so that storing one takes no test.
const SPANS: usize = if tuning::FOR_SPEED {
    UNKNOWN + 1
} else {
    MEMBERS
};

/// Where the members lie in one frame, which must be shorter than 4 GiB.
#[derive(Clone)]
pub struct Envelope {
    /// One more than the tag of a member that is given twice.
    duplicate: u8,
    /// More than [`MAX_ARGUMENTS`] if their spans are not known.
    argument_count: u8,
    /// Those of the members, and then an [`Entry`] for each argument. An absent member ends at 0.
    spans: [Span; SPANS],
}

impl Default for Envelope {
    #[inline(always)]
    fn default() -> Self {
        Self {
            duplicate: 0,
            argument_count: 0,
            spans: [(0, 0); SPANS],
        }
    }
}

/// A member that is given twice.
pub(crate) struct Duplicate {
    pub(crate) name: &'static str,
    pub(crate) is_in_params: bool,
}

impl Envelope {
    /// Validates all but the UTF-8 of `frame`, and captures its members. After an error, those before it are captured.
    #[inline(never)]
    pub(crate) fn scan(&mut self, frame: &mut [u8]) -> Result<(), Error> {
        if tuning::FOR_SPEED {
            (self.duplicate, self.argument_count) = (0, 0);
            self.spans[..MEMBERS].fill((0, 0));
        } else {
            *self = Self::default();
        }
        scan::scan(frame, self)
    }

    pub(crate) fn duplicate(&self) -> Option<Duplicate> {
        let index = usize::from(self.duplicate).wrapping_sub(1);
        Some(Duplicate {
            name: NAMES.get(index)?,
            is_in_params: index >= TOP.end,
        })
    }

    #[inline(always)]
    fn entries(&self) -> Option<&[Entry]> {
        tuning::FOR_SPEED.then_some(())?;
        let entries = self.spans.get(MEMBERS..)?.as_chunks().0;
        entries.get(..self.argument_count.into())
    }

    /// The members of the `arguments` of the scanned `text`, if their spans are known.
    #[inline(always)]
    pub(crate) fn indexed<'a>(&'a self, text: &'a str, arguments: Value<'a>) -> Indexed<'a> {
        Indexed::new(text, arguments, self.entries())
    }

    /// Whether it is plain, without a walk, that no argument in `frame` could be rewritten.
    #[inline(always)]
    pub(crate) fn are_arguments_settled(&self, frame: &[u8]) -> bool {
        let Some(entries) = self.entries() else {
            return false;
        };
        for &[_, (start, end)] in entries {
            if !edit::is_settled(search::within(frame, start as usize..end as usize)) {
                return false;
            }
        }
        true
    }

    /// Call this when the text of the arguments is changed.
    #[inline(always)]
    pub(crate) fn forget_arguments(&mut self) {
        if tuning::FOR_SPEED {
            self.argument_count = u8::MAX;
        }
    }

    /// Makes a member read as `null`. [`has`](Self::has) stays true of it.
    pub(crate) fn set_null(&mut self, member: Member) {
        if let Some(span) = self.spans.get_mut(member as usize) {
            span.0 = span.1;
        }
    }

    #[inline]
    pub(crate) fn span(&self, member: Member) -> Range<usize> {
        let (start, end) = self.spans.get(member as usize).copied().unwrap_or_default();
        start as usize..end as usize
    }

    pub(crate) fn set(&mut self, member: Member, span: Range<usize>) {
        if let Some(slot) = self.spans.get_mut(member as usize) {
            *slot = (span.start as u32, span.end as u32);
        }
    }

    #[inline]
    pub(crate) fn has(&self, member: Member) -> bool {
        self.span(member).end != 0
    }

    /// The first byte of the member's value in the scanned `text`, or `n` as of `null`.
    #[inline]
    pub(crate) fn initial(&self, text: &str, member: Member) -> u8 {
        match text.as_bytes().get(self.span(member)) {
            Some(&[initial, ..]) => initial,
            _ => b'n',
        }
    }

    /// The member's text in the scanned `text`, if it is a string.
    #[inline]
    pub(crate) fn text<'a>(&self, text: &'a str, member: Member) -> Option<&'a str> {
        Value::text_within(text, self.span(member))
    }

    /// As [`text`](Self::text), before the UTF-8 of `frame` is checked.
    #[inline(always)]
    pub(crate) fn bytes<'a>(&self, frame: &'a [u8], member: Member) -> Option<&'a [u8]> {
        edit::content(frame.get(self.span(member))?)
    }

    /// Whether the member is the string `expected` in the scanned `text`.
    #[inline(always)]
    pub(crate) fn is(&self, text: &str, member: Member, expected: &str) -> bool {
        // Slicing bytes is quicker, as it takes no check for the boundaries of characters.
        let found = match tuning::FOR_SPEED {
            true => self.bytes(text.as_bytes(), member),
            false => self.text(text, member).map(str::as_bytes),
        };
        found.is_some_and(|found| search::same(found, expected.as_bytes()))
    }

    /// The member's value in the scanned `text`. An absent one reads as `null`.
    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline)]
    pub(crate) fn get<'a>(&self, text: &'a str, member: Member) -> Value<'a> {
        Value::within(text, self.span(member))
    }
}

// A member's tag is the place of its span.
const PARAMS: Tag = Member::Params as Tag;
const ARGUMENTS: Tag = Member::Arguments as Tag;
const META: Tag = Member::Meta as Tag;

/// The place and the length of the name among `candidates` that `rest` begins with.
#[inline(always)]
fn find(candidates: Range<usize>, rest: &[u8], closer: u8) -> Option<(usize, usize)> {
    let front = if tuning::FOR_SPEED { word(rest) } else { 0 };
    for index in candidates {
        let name = NAMES.get(index)?.as_bytes();
        let is_found = if tuning::FOR_SPEED && name.len() < 8 {
            // One comparison takes a short name and its closer.
            let bits = 8 * name.len();
            front << (56 - bits) == (word(name) | u64::from(closer) << bits) << (56 - bits)
        } else {
            rest.get(name.len()) == Some(&closer) && search::starts_with(rest, name)
        };
        if is_found {
            return Some((index, name.len()));
        }
    }
    None
}

/// The first eight bytes, with zeros for any that are missing.
#[inline(always)]
fn word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&front) => u64::from_le_bytes(front),
        None => {
            core::hint::cold_path();
            let backwards = bytes.iter().rev();
            backwards.fold(0, |word, &byte| word << 8 | u64::from(byte))
        }
    }
}

impl Observer for Envelope {
    const PARENTS: Option<(Tag, [Tag; 2])> = Some((PARAMS, [ARGUMENTS, META]));

    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline(never))]
    fn name(&mut self, parent: Tag, rest: &[u8], closer: u8) -> Option<(Tag, usize)> {
        let candidates = match parent {
            ROOT => TOP,
            PARAMS => IN_PARAMS,
            META => IN_META,
            _ => return None,
        };
        let (index, length) = match parent {
            _ if !tuning::FOR_SPEED => find(candidates, rest, closer),
            // Each of these unrolls into comparisons with constants.
            ROOT => find(TOP, rest, closer),
            PARAMS => find(IN_PARAMS, rest, closer),
            _ => find(IN_META, rest, closer),
        }?;
        let span = self.spans.get_mut(index)?;
        if span.1 != 0 {
            core::hint::cold_path();
            // Neither value can be trusted, least of all as the id.
            span.0 = span.1;
            self.duplicate = index as u8 + 1;
            return Some((UNKNOWN, length));
        }
        Some((index, length))
    }

    fn start(&mut self, tag: Tag, start: usize) {
        if let Some(span) = self.spans.get_mut(tag) {
            span.0 = start as u32;
        }
    }

    fn end(&mut self, tag: Tag, end: usize) {
        if let Some(span) = self.spans.get_mut(tag) {
            span.1 = end as u32;
        }
    }

    #[inline(always)]
    fn other_name(&mut self, parent: Tag, name: Range<usize>) -> Tag {
        if !tuning::FOR_SPEED || parent != ARGUMENTS {
            return UNKNOWN;
        }
        let place = MEMBERS + 2 * usize::from(self.argument_count);
        let Some(span) = self
            .spans
            .get_mut(place)
            .filter(|_| place < MEMBERS + 2 * MAX_ARGUMENTS)
        else {
            self.forget_arguments();
            return UNKNOWN;
        };
        *span = (name.start as u32, name.end as u32);
        self.argument_count += 1;
        place + 1
    }
}
