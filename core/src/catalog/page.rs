//! Lists, whole or in pages. A cursor is the place of a page's first entry.

use crate::json::Writer;
use crate::rpc::refusal::{Builtin, Form};
use crate::server::request::Request;
use crate::wire::Revision;
use crate::wire::envelope::Member;

static BAD_CURSOR: Form = Form::bad_params("unknown cursor");

/// The code for cursors. Only a server that pages links it.
#[derive(Debug)]
pub(super) struct Pager {
    /// The place of the first entry that a cursor other than `""` stands for.
    start: fn(&Request<'_>) -> Option<usize>,
    /// Writes the cursor that stands for a place.
    write_cursor: fn(usize, &mut Writer<'_>),
}

pub(super) static PAGED: Pager = Pager {
    start: |request| request.string(Member::Cursor).parse().ok(),
    write_cursor: |place, w| {
        w.raw(r#","nextCursor":""#);
        w.unsigned(place as u64);
        w.raw("\"");
    },
};

/// Refuses a cursor that stands for no place in a list of that `length`.
pub(crate) fn check(request: &Request<'_>, length: usize) -> Result<(), Builtin<'static>> {
    match start(request) {
        Some(start) if start <= length => Ok(()),
        _ => check_first(request),
    }
}

/// Refuses a cursor for any page but the first.
pub(super) fn check_first(request: &Request<'_>) -> Result<(), Builtin<'static>> {
    if request.initial(Member::Cursor) == b'n'
        || request.text(Member::Cursor).is_some_and(str::is_empty)
    {
        return Ok(());
    }
    Err(BAD_CURSOR.plain())
}

fn start(request: &Request<'_>) -> Option<usize> {
    (request.server.pager?.start)(request)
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
    let start = start(request).unwrap_or(0);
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
    if let Some(pager) = server.pager
        && entries.len() - start > server.page_size
    {
        (pager.write_cursor)(start + server.page_size, w);
    }
    server.cache.write(request, w);
}
