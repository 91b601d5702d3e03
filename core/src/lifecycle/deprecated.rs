//! The rows of the specification's registry of deprecated features.

use core::fmt;

/// A feature that MCP 2026-07-28 still has, but has scheduled for removal.
///
/// It displays as a one-line warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Deprecation {
    feature: &'static str,
    title: &'static str,
    proposal: &'static str,
    deprecated_in: &'static str,
    earliest_removal: &'static str,
    dated: bool,
    migration: &'static str,
    compiled_in: bool,
}

impl Deprecation {
    /// The stable name for machines, such as `"roots"`.
    pub const fn feature(&self) -> &'static str {
        self.feature
    }

    /// The name for people, such as `"Roots"`.
    pub const fn title(&self) -> &'static str {
        self.title
    }

    /// The proposal that deprecated it, such as `"SEP-2577"`.
    pub const fn proposal(&self) -> &'static str {
        self.proposal
    }

    /// The revision that deprecated it.
    pub const fn deprecated_in(&self) -> &'static str {
        self.deprecated_in
    }

    /// When it may go: a date, or else a phrase such as `"together with Sampling"`.
    pub const fn earliest_removal(&self) -> &'static str {
        self.earliest_removal
    }

    /// [`earliest_removal`](Self::earliest_removal) if that is a date, as `YYYY-MM-DD`. The first
    /// revision released on or after that day may drop the feature.
    pub const fn earliest_removal_date(&self) -> Option<&'static str> {
        if self.dated {
            Some(self.earliest_removal)
        } else {
            None
        }
    }

    /// What to do instead. The text needs no escaping in JSON.
    pub const fn migration(&self) -> &'static str {
        self.migration
    }

    /// Whether this row is in [`COMPILED_IN`](super::COMPILED_IN). Only Roots, Sampling and Logging
    /// have Cargo features, so only they can be.
    pub const fn is_compiled_in(&self) -> bool {
        self.compiled_in
    }
}

impl fmt::Display for Deprecation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [
            self.title,
            " is deprecated since MCP ",
            self.deprecated_in,
            " (",
            self.proposal,
            ") and may be removed ",
            if self.dated { "from " } else { "" },
            self.earliest_removal,
            ". ",
            self.migration,
            ".",
        ]
        .into_iter()
        .try_for_each(|part| f.write_str(part))
    }
}

/// Roots: the client names the directories and files that a server may work in.
pub const ROOTS: Deprecation = Deprecation {
    feature: "roots",
    title: "Roots",
    proposal: "SEP-2577",
    deprecated_in: "2026-07-28",
    earliest_removal: "2027-07-28",
    dated: true,
    migration: "Take paths from tool arguments, resource URIs or configuration",
    compiled_in: cfg!(feature = "deprecated-roots"),
};

/// Sampling: a server has the client's model write a message.
pub const SAMPLING: Deprecation = Deprecation {
    feature: "sampling",
    title: "Sampling",
    migration: "Call a model provider's API yourself",
    compiled_in: cfg!(feature = "deprecated-sampling"),
    ..ROOTS
};

/// Logging: a server sends its log to the client as notifications.
pub const LOGGING: Deprecation = Deprecation {
    feature: "logging",
    title: "Logging",
    migration: "Log to stderr, or use OpenTelemetry",
    compiled_in: cfg!(feature = "deprecated-logging"),
    ..ROOTS
};

/// OAuth Dynamic Client Registration (RFC 7591).
pub const DYNAMIC_CLIENT_REGISTRATION: Deprecation = Deprecation {
    feature: "dynamic-client-registration",
    title: "Dynamic Client Registration",
    proposal: "PR #2858",
    migration: "Identify the client by a Client ID Metadata Document",
    compiled_in: false,
    ..ROOTS
};

/// The values `thisServer` and `allServers` of a sampling request's `includeContext`.
pub const INCLUDE_CONTEXT: Deprecation = Deprecation {
    feature: "include-context",
    title: "includeContext thisServer or allServers",
    proposal: "SEP-2596",
    deprecated_in: "2025-11-25",
    earliest_removal: "together with Sampling",
    dated: false,
    migration: "Leave includeContext out, or set it to none",
    compiled_in: false,
};

/// The HTTP+SSE transport of revision 2024-11-05.
pub const HTTP_SSE: Deprecation = Deprecation {
    feature: "http-sse",
    title: "HTTP+SSE transport",
    proposal: "SEP-2596",
    deprecated_in: "2025-03-26",
    earliest_removal: "three months after SEP-2596 is Final",
    dated: false,
    migration: "Move to Streamable HTTP",
    compiled_in: false,
};

/// Every deprecated feature, in the registry's order.
pub const DEPRECATED: &[Deprecation] = &[
    ROOTS,
    SAMPLING,
    LOGGING,
    DYNAMIC_CLIENT_REGISTRATION,
    INCLUDE_CONTEXT,
    HTTP_SSE,
];
