//! The server's fast path: finds the members that dispatch needs while the frame is validated.

use crate::json::scan::{self, Observer};
use crate::json::{Error, Value};
use core::ops::Range;

/// A member that is captured. Those of one object stand together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    "method",
    "params",
    "jsonrpc",
    "result",
    "error",
    "name",
    "arguments",
    "_meta",
    "uri",
    "cursor",
    "io.modelcontextprotocol/protocolVersion",
    "io.modelcontextprotocol/clientCapabilities",
    "progressToken",
];

const TOP: Range<usize> = 0..Member::Name as usize;
const IN_PARAMS: Range<usize> = TOP.end..Member::Version as usize;
const IN_META: Range<usize> = IN_PARAMS.end..MEMBERS;

/// Where the members lie in one frame, which must be shorter than 4 GiB.
#[derive(Clone, Default)]
#[repr(C)] // Small offsets make short instructions.
pub struct Envelope {
    /// For each of the first three depths: the member that is being scanned, counted from 1.
    open: [u8; 3],
    /// A member that stands twice, counted from 1.
    duplicate: u8,
    /// An absent member ends at 0.
    spans: [(u32, u32); MEMBERS],
}

/// A member that stands twice.
pub(crate) struct Duplicate {
    pub(crate) name: &'static str,
    pub(crate) is_in_params: bool,
}

impl Envelope {
    /// Validates all but the UTF-8 of `frame`, and captures its members. After an error, those before it are captured.
    #[inline(never)]
    pub(crate) fn scan(&mut self, frame: &mut [u8]) -> Result<(), Error> {
        *self = Self::default();
        scan::scan(frame, self)
    }

    pub(crate) fn duplicate(&self) -> Option<Duplicate> {
        let index = usize::from(self.duplicate).wrapping_sub(1);
        Some(Duplicate {
            name: NAMES.get(index)?,
            is_in_params: index >= TOP.end,
        })
    }

    /// Makes a member read as `null`, though it is still there.
    pub(crate) fn spoil(&mut self, member: Member) {
        if let Some(span) = self.spans.get_mut(member as usize) {
            span.0 = span.1;
        }
    }

    #[cfg_attr(target_pointer_width = "64", inline)]
    pub(crate) fn span(&self, member: Member) -> Range<usize> {
        let (start, end) = self.spans.get(member as usize).copied().unwrap_or_default();
        start as usize..end as usize
    }

    pub(crate) fn set(&mut self, member: Member, span: Range<usize>) {
        if let Some(slot) = self.spans.get_mut(member as usize) {
            *slot = (span.start as u32, span.end as u32);
        }
    }

    #[cfg_attr(target_pointer_width = "64", inline)]
    pub(crate) fn has(&self, member: Member) -> bool {
        self.span(member).end != 0
    }

    /// The first byte of the member's value in the scanned `text`, or `n` as of `null`.
    #[cfg_attr(target_pointer_width = "64", inline)]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub(crate) fn initial(&self, text: &str, member: Member) -> u8 {
        match text.as_bytes().get(self.span(member)) {
            Some(&[initial, ..]) => initial,
            _ => b'n',
        }
    }

    /// The member's value in the scanned `text`. An absent one reads as `null`.
    #[cfg_attr(target_pointer_width = "64", inline)]
    pub(crate) fn get<'a>(&self, text: &'a str, member: Member) -> Value<'a> {
        Value::within(text, self.span(member))
    }

    /// Notes that the member at `index` has been named.
    #[inline(always)]
    fn open(&mut self, depth: usize, index: usize) {
        let Some((span, open)) = self.spans.get_mut(index).zip(self.open.get_mut(depth - 1)) else {
            return;
        };
        if span.1 == 0 {
            *open = index as u8 + 1;
        } else {
            // Neither value can be trusted, least of all as the id.
            span.0 = span.1;
            self.duplicate = index as u8 + 1;
        }
    }

    #[inline(always)]
    fn open_span(&mut self, depth: usize) -> Option<&mut (u32, u32)> {
        let open = *self.open.get(depth.wrapping_sub(1))?;
        self.spans.get_mut(usize::from(open).wrapping_sub(1))
    }
}

/// The place and the length of the name among `candidates` that `rest` begins with.
#[inline(always)]
fn find(candidates: Range<usize>, rest: &[u8], closer: u8) -> Option<(usize, usize)> {
    for index in candidates {
        let name = NAMES.get(index)?.as_bytes();
        if rest.get(name.len()) == Some(&closer) && rest.starts_with(name) {
            return Some((index, name.len()));
        }
    }
    None
}

impl Observer for Envelope {
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn name(&mut self, depth: usize, rest: &[u8], closer: u8) -> Option<usize> {
        let [top, in_params, _] = self.open;
        let candidates = match depth {
            1 => TOP,
            2 if top == Member::Params as u8 + 1 => IN_PARAMS,
            3 if in_params == Member::Meta as u8 + 1 => IN_META,
            _ => return None,
        };
        let (index, length) = match candidates {
            // Each of these unrolls into comparisons with constants.
            TOP if cfg!(target_pointer_width = "64") => find(TOP, rest, closer),
            IN_PARAMS if cfg!(target_pointer_width = "64") => find(IN_PARAMS, rest, closer),
            _ if cfg!(target_pointer_width = "64") => find(IN_META, rest, closer),
            _ => find(candidates, rest, closer),
        }?;
        self.open(depth, index);
        Some(length)
    }

    #[inline(always)]
    fn start(&mut self, depth: usize, start: usize) {
        if let Some(span) = self.open_span(depth) {
            span.0 = start as u32;
        }
    }

    #[inline(always)]
    fn end(&mut self, depth: usize, end: usize) {
        if let Some(span) = self.open_span(depth) {
            span.1 = end as u32;
            if let Some(open) = self.open.get_mut(depth - 1) {
                *open = 0;
            }
        }
    }
}
