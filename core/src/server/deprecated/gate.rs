//! Refuses the methods of deprecated features, and notes the use of those that are compiled in.

use crate::lifecycle::{Deprecation, LOGGING, ROOTS, SAMPLING};
use crate::rpc::refusal::ErrorTemplate;
use crate::texts::inside;
use crate::wire::ErrorCode;

/// A method, and those parts of its feature's row that the refusal needs: the rest stays unlinked.
type Gated = [&'static str; 4];

const fn gated(method: &'static str, row: &Deprecation) -> Gated {
    [
        method,
        inside(method, row.feature()),
        row.earliest_removal(),
        row.migration(),
    ]
}

static GATED: [Gated; 3] = [
    gated("roots/list", &ROOTS),
    gated("sampling/createMessage", &SAMPLING),
    gated("logging/setLevel", &LOGGING),
];

/// A digit stands for that part of the row.
const TEXT: &str =
    r#"0 is deprecated. 3","data":{"feature":"1","earliestRemoval":"2","migration":"3"}"#;

static REFUSAL: ErrorTemplate = ErrorTemplate::custom(
    ErrorCode::METHOD_NOT_FOUND,
    // Only the log uses this text.
    if cfg!(feature = "defmt") {
        "deprecated: "
    } else {
        ""
    },
    |refusal, w| {
        let Some(row) = find(refusal.subject()) else {
            return;
        };
        for byte in TEXT.as_bytes() {
            let part = row.get(usize::from(byte.wrapping_sub(b'0')));
            w.bytes(part.map_or(core::slice::from_ref(byte), |part| part.as_bytes()));
        }
    },
);

#[inline(never)]
fn find(method: &str) -> Option<&'static Gated> {
    // An iterator's loop would be unrolled, and larger.
    let mut rows = GATED.as_slice();
    while let [row, rest @ ..] = rows {
        if crate::json::same(row[0], method) {
            return Some(row);
        }
        rows = rest;
    }
    None
}

/// The refusal of a method that is not served, if it belongs to a deprecated feature.
pub(crate) fn refusal(method: &str) -> Option<&'static ErrorTemplate> {
    find(method).map(|_| &REFUSAL)
}

/// Has the engine warn of `feature`, unless it already has.
#[cfg(any(
    feature = "deprecated-logging",
    feature = "deprecated-roots",
    feature = "deprecated-sampling"
))]
pub(crate) fn note_use(request: &crate::server::request::Request<'_>, feature: &Deprecation) {
    let rows = crate::lifecycle::COMPILED_IN.iter();
    if let Some(index) = rows
        .map(Deprecation::feature)
        .position(|name| name == feature.feature())
    {
        request
            .info
            .deprecated_used
            .update(|used| used | 1 << index);
    }
}
