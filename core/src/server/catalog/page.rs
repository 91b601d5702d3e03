//! Lists, whole or in pages. A cursor is the place of a page's first entry.

use crate::json::Writer;
use crate::server::builtin::{Builtin, Form};
use crate::server::request::Request;
use crate::wire::Revision;
use crate::wire::envelope::Member;
use core::ops::Range;

static BAD_CURSOR: Form = Form::bad_params("unknown cursor");

/// Which entries, of so many, a request gets. `None` if its cursor is unknown.
pub(super) type Pager = fn(&Request<'_>, usize) -> Option<Range<usize>>;

pub(super) fn whole(request: &Request<'_>, length: usize) -> Option<Range<usize>> {
    let cursor = request.member(Member::Cursor);
    (cursor.is_null() || cursor.as_str().is_some_and(str::is_empty)).then_some(0..length)
}

pub(super) fn paged(request: &Request<'_>, length: usize) -> Option<Range<usize>> {
    let start = match whole(request, length) {
        Some(_) => 0,
        None => request
            .string(Member::Cursor)
            .parse()
            .ok()
            .filter(|start| *start <= length)?,
    };
    Some(start..length.min(start.saturating_add(request.server.page_size)))
}

pub(crate) fn check(request: &Request<'_>, length: usize) -> Result<(), Builtin<'static>> {
    (request.server.pager)(request, length)
        .map(drop)
        .ok_or(BAD_CURSOR.plain())
}

/// Writes the members of a list's result.
pub(crate) fn write<T>(
    request: &Request<'_>,
    w: &mut Writer<'_>,
    name: &str,
    entries: &[T],
    write_entry: impl Fn(&T, &mut Writer<'_>, Revision),
) {
    let page = (request.server.pager)(request, entries.len()).unwrap_or_default();
    w.string(name);
    w.raw(":[");
    w.each(entries.get(page.clone()).unwrap_or_default(), |w, entry| {
        write_entry(entry, w, request.revision())
    });
    w.raw("]");
    if page.end < entries.len() {
        w.raw(r#","nextCursor":""#);
        w.unsigned(page.end as u64);
        w.raw("\"");
    }
    request.server.cache.write(request, w);
}
