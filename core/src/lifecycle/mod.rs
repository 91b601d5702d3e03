//! The table of deprecated and removed features.
//!
//! A [`Deprecation`] is still part of MCP 2026-07-28 but is due to go. A [`Removal`] is gone from
//! it already, and works only with clients of earlier revisions.
//!
//! ```
//! use picomcp::lifecycle::{HTTP_SSE, LOGGING};
//!
//! // Reading a row in a const links that text alone, not the table.
//! const ADVICE: &str = LOGGING.migration();
//! assert!(ADVICE.contains("stderr"));
//! assert_eq!(LOGGING.earliest_removal_date(), Some("2027-07-28"));
//! assert_eq!(HTTP_SSE.earliest_removal_date(), None);
//! ```

mod deprecated;
mod removed;

pub use deprecated::*;
pub use removed::*;

/// The deprecated features that this build contains, because a `deprecated-*` Cargo feature is on.
pub const COMPILED_IN: &[Deprecation] = &[
    #[cfg(feature = "deprecated-roots")]
    ROOTS,
    #[cfg(feature = "deprecated-sampling")]
    SAMPLING,
    #[cfg(feature = "deprecated-logging")]
    LOGGING,
];

/// Fails the build if any `deprecated-*` feature of this crate is on.
///
/// Cargo unites features, so any dependency can switch one on. The error names each that is on,
/// and the command that shows who asked for it. Put this line in an application, not in a library:
///
#[cfg_attr(
    any(
        feature = "deprecated-roots",
        feature = "deprecated-sampling",
        feature = "deprecated-logging"
    ),
    doc = "```compile_fail,E0080"
)]
#[cfg_attr(
    not(any(
        feature = "deprecated-roots",
        feature = "deprecated-sampling",
        feature = "deprecated-logging"
    )),
    doc = "```"
)]
/// picomcp::forbid_deprecated!();
/// ```
#[macro_export]
macro_rules! forbid_deprecated {
    () => {
        $crate::forbid_deprecated!(@row ROOTS "deprecated-roots");
        $crate::forbid_deprecated!(@row SAMPLING "deprecated-sampling");
        $crate::forbid_deprecated!(@row LOGGING "deprecated-logging");
    };
    (@row $row:ident $feature:literal) => {
        const _: () = ::core::assert!(
            !$crate::lifecycle::$row.is_compiled_in(),
            ::core::concat!(
                "picomcp's feature `",
                $feature,
                "` is on; `cargo tree -e features -i picomcp` shows which crate enabled it"
            )
        );
    };
}
