//! Lists, whole or in pages. Without `PAGED`, none of the code for pages is linked.

use super::frame::{Frame, members};
use super::request::Request;
use crate::catalog::paging::{List, Page};
use crate::json::Writer;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::wire::envelope::Member;

static BAD_CURSOR: ErrorTemplate = ErrorTemplate::bad_params("unknown cursor");

/// Refuses a cursor that stands for no place in `list`, and otherwise notes where its page ends.
/// That may take measuring, which [`write`] would repeat for each output buffer.
pub(crate) fn select<const PAGED: bool>(
    request: &Request<'_>,
    list: &impl List,
) -> Result<(), Refusal<'static>> {
    match PAGED {
        true => select_page(request, list),
        false => check_first(request),
    }
}

fn select_page(request: &Request<'_>, list: &dyn List) -> Result<(), Refusal<'static>> {
    let (catalog, start) = (request.catalog, start(request));
    if start.is_none_or(|start| start > list.count()) {
        check_first(request)?;
    }
    let end = match catalog.paging.get() {
        Some(paging) => (paging.end)(&Page {
            list,
            start: start.unwrap_or(0),
            max_entries: catalog.page_size,
            max_bytes: catalog.page_bytes,
            revision: request.revision(),
            cache: &catalog.cache,
            wrapping: &Frame::whole(request, &members(Purpose::Result, |_, _| {})),
        }),
        None => list.count(),
    };
    request.info.entry.set(Some(end));
    Ok(())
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

/// Writes the members of the result for the page that was [selected](select).
pub(crate) fn write<const PAGED: bool>(
    request: &Request<'_>,
    w: &mut Writer<'_>,
    list: &impl List,
) {
    let catalog = request.catalog;
    let (start, end) = match PAGED {
        true => (
            start(request).unwrap_or(0),
            request.info.entry.get().unwrap_or(0),
        ),
        false => (0, list.count()),
    };
    w.raw(list.opening());
    w.walk(&mut |w, index| {
        let place = Some(start + index).filter(|&place| place < end)?;
        if index > 0 {
            w.raw(",");
        }
        list.write_entry(place, w, request.revision());
        Some(index + 1)
    });
    w.raw("]");
    if PAGED
        && let Some(paging) = catalog.paging.get()
        && end < list.count()
    {
        (paging.write_cursor)(end, w);
    }
    catalog.cache.write(w, request.revision());
}
