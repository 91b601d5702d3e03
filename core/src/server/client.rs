//! What is known of the client that sent a request.

// Derives name the deprecated variants and fields too.
#![cfg_attr(
    any(
        feature = "deprecated-logging",
        feature = "deprecated-roots",
        feature = "deprecated-sampling"
    ),
    allow(deprecated)
)]

use crate::json::Value;
use crate::wire::Revision;

/// Something that a client may declare it can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Capability {
    /// Show its user a form.
    Form = FORM as isize,
    /// Send its user to a URL.
    Url = URL as isize,
    /// Poll for the result of a task.
    #[cfg(feature = "tasks")]
    Tasks = TASKS as isize,
    /// List its roots.
    #[cfg(feature = "deprecated-roots")]
    #[deprecated(
        note = "Roots is deprecated (earliest removal 2027-07-28). Take paths from tool arguments, resource URIs or configuration"
    )]
    Roots = ROOTS as isize,
    /// Sample its model.
    #[cfg(feature = "deprecated-sampling")]
    #[deprecated(
        note = "Sampling is deprecated (earliest removal 2027-07-28). Call a model provider's API yourself"
    )]
    Sampling = SAMPLING as isize,
}

/// A set of the capabilities below.
pub(crate) type CapabilitySet = u8;

pub(crate) const FORM: CapabilitySet = 1;
pub(crate) const URL: CapabilitySet = 2;
pub(crate) const ROOTS: CapabilitySet = 4;
pub(crate) const SAMPLING: CapabilitySet = 8;
pub(crate) const SAMPLING_TOOLS: CapabilitySet = 16;
pub(crate) const SAMPLING_CONTEXT: CapabilitySet = 32;
#[cfg(feature = "tasks")]
pub(crate) const TASKS: CapabilitySet = 64;
/// No capability: it marks the request of a task that was resumed.
pub(crate) const IN_TASK: CapabilitySet = 128;

#[derive(Clone, Copy)]
#[repr(align(4))] // One word is quicker to copy than its bytes.
pub(crate) struct Client {
    pub(crate) revision: Revision,
    /// `None` while they are still in the request's `_meta`, where few handlers will need them.
    pub(crate) capabilities: Option<CapabilitySet>,
    #[cfg(feature = "deprecated-logging")]
    pub(crate) log_level: Option<crate::wire::LoggingLevel>,
}

impl Default for Client {
    fn default() -> Self {
        Self::MODERN
    }
}

impl Client {
    pub(crate) const MODERN: Self = Self::new(Revision::V2026_07_28, None);

    pub(crate) const fn new(revision: Revision, capabilities: Option<CapabilitySet>) -> Self {
        Self {
            revision,
            capabilities,
            #[cfg(feature = "deprecated-logging")]
            log_level: None,
        }
    }

    #[cfg(feature = "legacy")]
    #[cfg_attr(not(feature = "deprecated-logging"), expect(unused_variables))]
    pub(crate) fn legacy(
        catalog: &crate::catalog::Catalog<'_>,
        revision: Revision,
        capabilities: CapabilitySet,
    ) -> Self {
        Self {
            revision,
            capabilities: Some(capabilities),
            #[cfg(feature = "deprecated-logging")]
            log_level: Some(catalog.log_level),
        }
    }
}

/// Whether a capability with this value is there. Some clients write `true` or `false` for one.
fn is_declared(value: Value<'_>) -> bool {
    !matches!(value.source().as_bytes(), [] | [b'n' | b'f', ..])
}

/// Reads a `ClientCapabilities` object.
pub(crate) fn capabilities(declared: Value<'_>, revision: Revision) -> CapabilitySet {
    let mut found = 0;
    let if_has = |object: Value<'_>, name, capability| {
        if object.member(name).is_object_like() {
            capability
        } else {
            0
        }
    };
    let detailed = revision.knows(Revision::V2025_11_25);
    let modes = declared.member("elicitation");
    if revision.knows(Revision::V2025_06_18) && is_declared(modes) {
        let url = if detailed {
            if_has(modes, "url", URL)
        } else {
            0
        };
        // A client that names no mode has forms.
        found |= url
            | if url == 0 {
                FORM
            } else {
                if_has(modes, "form", FORM)
            };
    }
    #[cfg(feature = "tasks")]
    if !revision.is_legacy() {
        found |= if_has(
            declared.member("extensions"),
            crate::wire::TASKS_EXTENSION,
            TASKS,
        );
    }
    if cfg!(feature = "deprecated-roots") {
        found |= if_has(declared, "roots", ROOTS);
    }
    if cfg!(feature = "deprecated-sampling")
        && let Some(sampling) = declared.get("sampling")
        && is_declared(sampling)
    {
        found |= SAMPLING;
        found |= if detailed {
            if_has(sampling, "tools", SAMPLING_TOOLS)
                | if_has(sampling, "context", SAMPLING_CONTEXT)
        } else {
            SAMPLING_CONTEXT
        };
    }
    found
}
