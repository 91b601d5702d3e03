//! Judges a request by its `Mcp-` headers, once its body has been scanned.

use super::mirror::{self, Mirrored};
use super::split;
use crate::Server;
use crate::transport::Admission;
use crate::wire::envelope::{Envelope, Member};

/// `lines` are the header lines that the intake kept.
pub(super) fn admit<'a>(
    lines: &'a [u8],
    text: &'a str,
    envelope: &Envelope,
    server: &'a Server<'a>,
) -> Admission<'a> {
    let member = |member| envelope.get(text, member);
    let body = Mirrored {
        version: envelope
            .has(Member::Version)
            .then(|| member(Member::Version)),
        method: member(Member::Method),
        name: member(Member::Name),
        uri: member(Member::Uri),
        arguments: member(Member::Arguments),
    };
    let headers = |visit: &mut dyn FnMut(&[u8], &'a [u8])| {
        let mut rest = lines;
        while !rest.is_empty() {
            let line;
            (line, rest) = split(rest, b'\n');
            let (name, value) = split(line, b':');
            visit(name, value);
        }
    };
    mirror::check(&headers, &body, server)
}
