//! Lists, whole or in pages. A cursor is the place of a page's first entry.

use crate::json::Writer;
use crate::server::builtin::{Builtin, Form};
use crate::server::request::Request;
use crate::wire::Revision;
use crate::wire::envelope::Member;

static BAD_CURSOR: Form = Form::bad_params("unknown cursor");

/// The code for one way of listing. Only a server that pages links the code for it.
#[derive(Debug)]
pub(super) struct Pager {
    /// The place of the first entry that a cursor other than `""` stands for.
    start: fn(&Request<'_>) -> Option<usize>,
    /// Writes the cursor that stands for a place.
    write_cursor: fn(usize, &mut Writer<'_>),
}

pub(super) static WHOLE: Pager = Pager {
    start: |_| None,
    write_cursor: |_, _| {},
};

pub(super) static PAGED: Pager = Pager {
    start: |request| request.string(Member::Cursor).parse().ok(),
    write_cursor: |place, w| {
        w.raw(r#","nextCursor":""#);
        w.unsigned(place as u64);
        w.raw("\"");
    },
};

pub(crate) fn check(request: &Request<'_>, length: usize) -> Result<(), Builtin<'static>> {
    let cursor = request.member(Member::Cursor);
    let is_first = cursor.is_null() || cursor.as_str().is_some_and(str::is_empty);
    if is_first || (request.server.pager.start)(request).is_some_and(|start| start <= length) {
        return Ok(());
    }
    Err(BAD_CURSOR.plain())
}

/// Writes the members of a list's result. `opening` is such as `"tools":[`.
pub(crate) fn write<T>(
    request: &Request<'_>,
    w: &mut Writer<'_>,
    opening: &str,
    entries: &[T],
    write_entry: impl Fn(&T, &mut Writer<'_>, Revision),
) {
    let server = request.server;
    let start = (server.pager.start)(request).unwrap_or(0);
    w.raw(opening);
    w.walk(&mut |w, index| {
        let entry = entries
            .get(start + index)
            .filter(|_| index < server.page_size)?;
        if index > 0 {
            w.raw(",");
        }
        write_entry(entry, w, request.revision());
        Some(index + 1)
    });
    w.raw("]");
    if entries.len() - start > server.page_size {
        (server.pager.write_cursor)(start + server.page_size, w);
    }
    server.cache.write(request, w);
}
