//! The gate before Roots, Sampling and Logging, and those features where they are compiled in.

#![allow(deprecated)]

#[cfg(feature = "deprecated-logging")]
pub(crate) mod logging;
#[cfg(feature = "deprecated-roots")]
mod roots;
#[cfg(feature = "deprecated-sampling")]
mod sampling;

use super::builtin::Form;
use super::frame::Purpose;
use crate::lifecycle::{Deprecation, LOGGING, ROOTS, SAMPLING};
use crate::wire::ErrorCode;

/// A method, and those parts of its feature's row that the refusal needs: the rest stays unlinked.
struct Gated {
    method: &'static str,
    feature: &'static str,
    earliest_removal: &'static str,
    migration: &'static str,
}

const fn gated(method: &'static str, row: &Deprecation) -> Gated {
    Gated {
        method,
        feature: row.feature(),
        earliest_removal: row.earliest_removal(),
        migration: row.migration(),
    }
}

static GATED: [Gated; 3] = [
    gated("roots/list", &ROOTS),
    gated("sampling/createMessage", &SAMPLING),
    gated("logging/setLevel", &LOGGING),
];

static REFUSAL: Form = Form::new(
    Purpose::Error(ErrorCode::METHOD_NOT_FOUND),
    "deprecated and not served: ",
    |builtin, _, w| {
        let Some(row) = find(builtin.subject()) else {
            return;
        };
        for text in [
            builtin.text(),
            row.method,
            ". ",
            row.migration,
            r#"","data":{"feature":""#,
            row.feature,
            r#"","earliestRemoval":""#,
            row.earliest_removal,
            r#"","migration":""#,
            row.migration,
            "\"}",
        ] {
            w.raw(text);
        }
    },
);

fn find(method: &str) -> Option<&'static Gated> {
    GATED.iter().find(|row| row.method == method)
}

/// The refusal of a method that is not served, if it belongs to a deprecated feature.
pub(crate) fn refusal(method: &str) -> Option<&'static Form> {
    find(method).map(|_| &REFUSAL)
}

/// Has the engine warn of `feature`, unless it already has.
#[cfg(any(
    feature = "deprecated-logging",
    feature = "deprecated-roots",
    feature = "deprecated-sampling"
))]
pub(crate) fn note_use(request: &super::request::Request<'_>, feature: &Deprecation) {
    let rows = crate::lifecycle::COMPILED_IN.iter();
    if let Some(index) = rows
        .map(Deprecation::feature)
        .position(|name| name == feature.feature())
    {
        request
            .head
            .deprecated_used
            .update(|used| used | 1 << index);
    }
}
