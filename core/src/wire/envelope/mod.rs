//! Finds the members that dispatch needs while the frame is validated.

mod compact;

use crate::json::scan::{self, Observer, ROOT, Tag, UNKNOWN};
use crate::json::{Error, Value, search};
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

/// Where the members lie in one frame, which must be shorter than 4 GiB.
#[derive(Clone, Default)]
pub struct Envelope {
    /// The tag of a member that is given twice.
    duplicate: Tag,
    /// An absent member ends at 0.
    spans: [(u32, u32); MEMBERS],
}

/// A member that is given twice.
pub(crate) struct Duplicate {
    pub(crate) name: &'static str,
    pub(crate) is_in_params: bool,
}

impl Envelope {
    /// Validates all but the UTF-8 of `frame`, and captures its members. After an error, those before it are captured.
    #[tuning::for_speed(inline(never))]
    #[tuning::for_size(inline(always))]
    pub(crate) fn scan(&mut self, frame: &mut [u8]) -> Result<(), Error> {
        if tuning::FOR_SPEED {
            *self = Self::default();
            if compact::capture(frame, self) {
                return Ok(());
            }
        }
        self.scan_any(frame)
    }

    #[inline(never)]
    fn scan_any(&mut self, frame: &mut [u8]) -> Result<(), Error> {
        *self = Self::default();
        scan::scan(frame, self)
    }

    pub(crate) fn duplicate(&self) -> Option<Duplicate> {
        let index = index(self.duplicate);
        Some(Duplicate {
            name: NAMES.get(index)?,
            is_in_params: index >= TOP.end,
        })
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

    /// The member's value in the scanned `text`. An absent one reads as `null`.
    #[inline]
    pub(crate) fn get<'a>(&self, text: &'a str, member: Member) -> Value<'a> {
        Value::within(text, self.span(member))
    }
}

const PARAMS: Tag = tag(Member::Params as usize);
const META: Tag = tag(Member::Meta as usize);

const fn tag(index: usize) -> Tag {
    index as Tag + UNKNOWN + 1
}

/// The place of the member with that tag. Any other tag has a place past them all.
fn index(tag: Tag) -> usize {
    usize::from(tag).wrapping_sub(usize::from(UNKNOWN) + 1)
}

/// The place and the length of the name among `candidates` that `rest` begins with.
#[inline(always)]
fn find(candidates: Range<usize>, rest: &[u8], closer: u8) -> Option<(usize, usize)> {
    for index in candidates {
        let name = NAMES.get(index)?.as_bytes();
        if rest.get(name.len()) == Some(&closer) && search::starts_with(rest, name) {
            return Some((index, name.len()));
        }
    }
    None
}

impl Observer for Envelope {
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
            // Neither value can be trusted, least of all as the id.
            span.0 = span.1;
            self.duplicate = tag(index);
            return Some((UNKNOWN, length));
        }
        Some((tag(index), length))
    }

    fn start(&mut self, tag: Tag, start: usize) {
        if let Some(span) = self.spans.get_mut(index(tag)) {
            span.0 = start as u32;
        }
    }

    fn end(&mut self, tag: Tag, end: usize) {
        if let Some(span) = self.spans.get_mut(index(tag)) {
            span.1 = end as u32;
        }
    }
}
