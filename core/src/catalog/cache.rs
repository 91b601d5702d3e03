//! How long a client may keep a result.

use crate::json::Writer;
use crate::wire::Revision;

/// A hint on how long, and by whom, a result may be kept. Only 2026-07-28 has these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Cache {
    ttl_ms: u32,
    /// As it is written, so that only the text in use is linked.
    scope: &'static str,
}

impl Cache {
    /// Stale at once. This is the default.
    pub const NONE: Self = Self::private(0);

    /// Fresh for `ttl_ms` milliseconds, for the caller alone.
    pub const fn private(ttl_ms: u32) -> Self {
        Self {
            ttl_ms,
            scope: r#","cacheScope":"private""#,
        }
    }

    /// Fresh for `ttl_ms` milliseconds, and a proxy may hand it to anyone.
    pub const fn public(ttl_ms: u32) -> Self {
        Self {
            ttl_ms,
            scope: r#","cacheScope":"public""#,
        }
    }

    pub(crate) fn write(&self, w: &mut Writer<'_>, revision: Revision) {
        if revision.knows(Revision::V2026_07_28) {
            w.raw(r#","ttlMs":"#);
            w.unsigned(self.ttl_ms.into());
            w.raw(self.scope);
        }
    }
}
