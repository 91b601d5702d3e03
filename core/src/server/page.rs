//! Lists, whole or in pages. A cursor is the place of a page's first entry.

use super::request::Request;
use crate::catalog::PagingHooks;
use crate::json::Writer;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::wire::Revision;
use crate::wire::envelope::Member;

static BAD_CURSOR: ErrorTemplate = ErrorTemplate::bad_params("unknown cursor");

pub(super) static HOOKS: PagingHooks = PagingHooks {
    parse_cursor: |cursor| cursor.parse().ok(),
    write_cursor: |place, w| {
        w.raw(r#","nextCursor":""#);
        w.unsigned(place as u64);
        w.raw("\"");
    },
};

/// Refuses a cursor that stands for no place in a list of that `length`.
pub(crate) fn check(request: &Request<'_>, length: usize) -> Result<(), Refusal<'static>> {
    match start(request) {
        Some(start) if start <= length => Ok(()),
        _ => check_first(request),
    }
}

/// Refuses a cursor for any page but the first.
pub(super) fn check_first(request: &Request<'_>) -> Result<(), Refusal<'static>> {
    if request.initial(Member::Cursor) == b'n'
        || request.text(Member::Cursor).is_some_and(str::is_empty)
    {
        return Ok(());
    }
    Err(BAD_CURSOR.plain())
}

fn start(request: &Request<'_>) -> Option<usize> {
    (request.catalog.paging.get()?.parse_cursor)(request.string(Member::Cursor))
}

/// Writes the members of a list's result. `opening` is such as `"tools":[`.
pub(crate) fn write<T>(
    request: &Request<'_>,
    w: &mut Writer<'_>,
    opening: &str,
    entries: &[T],
    write_entry: impl Fn(&T, &mut Writer<'_>, Revision),
) {
    let catalog = request.catalog;
    let start = start(request).unwrap_or(0);
    w.raw(opening);
    w.walk(&mut |w, index| {
        let entry = entries
            .get(start + index)
            .filter(|_| index < catalog.page_size)?;
        if index > 0 {
            w.raw(",");
        }
        write_entry(entry, w, request.revision());
        Some(index + 1)
    });
    w.raw("]");
    if let Some(paging) = catalog.paging.get()
        && entries.len() - start > catalog.page_size
    {
        (paging.write_cursor)(start + catalog.page_size, w);
    }
    catalog.cache.write(w, request.revision());
}
