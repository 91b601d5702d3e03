//! The server's fast path: finds the members that dispatch needs while the frame is validated.

use crate::json::scan::{Scan, Scanner};
use crate::json::{Error, ErrorKind, Value};

/// A member that is captured, in the order of [`LEVELS`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Member {
    Params,
    Id,
    Method,
    JsonRpc,
    Result,
    Error,

    Meta,
    Name,
    Arguments,
    Uri,
    Cursor,

    Version,
    Capabilities,
    ProgressToken,
}

const MEMBERS: usize = Member::ProgressToken as usize + 1;

/// The names at each depth, and the member that the first one is. That one holds the next level.
const LEVELS: [(Member, &[&str]); 3] = [
    (
        Member::Params,
        &["params", "id", "method", "jsonrpc", "result", "error"],
    ),
    (
        Member::Meta,
        &["_meta", "name", "arguments", "uri", "cursor"],
    ),
    (
        Member::Version,
        &[
            "io.modelcontextprotocol/protocolVersion",
            "io.modelcontextprotocol/clientCapabilities",
            "progressToken",
        ],
    ),
];

/// Where the members lie in one frame, which must be shorter than 4 GiB.
#[derive(Clone, Default)]
pub struct Envelope {
    /// An absent member ends at 0.
    spans: [(u32, u32); MEMBERS],
    /// A member that stands twice, and whether that is inside `params`.
    pub(crate) duplicate: Option<(&'static str, bool)>,
    /// Whether `id` stands twice.
    pub(crate) id_is_ambiguous: bool,
}

impl Envelope {
    /// Validates `frame` and captures its members. After an error, those before it are captured.
    pub(crate) fn scan<'a>(&mut self, frame: &'a mut [u8]) -> (&'a [u8], Result<&'a str, Error>) {
        *self = Self::default();
        let mut scanner = Scanner::new(frame);
        let outcome = if scanner.token() == b'{' {
            self.object(&mut scanner, 0)
        } else {
            scanner.value(0).map(drop)
        };
        scanner.finish(outcome)
    }

    /// Scans the object at one of the three levels, so it recurses twice at most.
    fn object(&mut self, scanner: &mut Scanner<'_>, depth: usize) -> Scan {
        let &(first, names) = LEVELS.get(depth).ok_or(ErrorKind::TooDeep)?;
        scanner.at += 1;
        if scanner.eat(b'}') {
            return Ok(());
        }
        loop {
            let key = scanner.key()?;
            let key = scanner.bytes.get(key).unwrap_or_default();
            let known = names
                .iter()
                .enumerate()
                .find(|(_, name)| name.as_bytes() == key);
            let holds_next_level = matches!(known, Some((0, _))) && depth + 1 < LEVELS.len();
            let span = if holds_next_level && scanner.token() == b'{' {
                let start = scanner.at;
                self.object(scanner, depth + 1)?;
                start..scanner.at
            } else {
                scanner.value(depth + 1)?
            };
            // Only what follows shows that a number was not cut short.
            let has_more = scanner.eat(b',');
            if !has_more && !scanner.eat(b'}') {
                return Err(ErrorKind::UnexpectedByte);
            }
            if let Some((index, name)) = known
                && let Some(slot) = self.spans.get_mut(first as usize + index)
            {
                if slot.1 == 0 {
                    *slot = (span.start as u32, span.end as u32);
                } else {
                    self.duplicate = Some((name, depth > 0));
                    self.id_is_ambiguous |= first as usize + index == Member::Id as usize;
                }
            }
            if !has_more {
                return Ok(());
            }
        }
    }

    pub(crate) fn span(&self, member: Member) -> core::ops::Range<usize> {
        let (start, end) = self.spans.get(member as usize).copied().unwrap_or_default();
        start as usize..end as usize
    }

    pub(crate) fn set(&mut self, member: Member, span: core::ops::Range<usize>) {
        if let Some(slot) = self.spans.get_mut(member as usize) {
            *slot = (span.start as u32, span.end as u32);
        }
    }

    pub(crate) fn has(&self, member: Member) -> bool {
        self.span(member).end != 0
    }

    /// The member's value in the scanned `text`. An absent one reads as `null`.
    pub(crate) fn get<'a>(&self, text: &'a str, member: Member) -> Value<'a> {
        Value::scanned(text.get(self.span(member)).unwrap_or_default())
    }
}
