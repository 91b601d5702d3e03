//! The revisions of the protocol.

use crate::texts::inside;
use crate::tuning;

/// A revision of MCP. Later ones compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Revision {
    V2024_11_05,
    V2025_03_26,
    V2025_06_18,
    V2025_11_25,
    V2026_07_28,
}

impl Revision {
    /// Every name as a JSON array, the latest first.
    pub(crate) const ALL_NAMES: &str =
        r#"["2026-07-28","2025-11-25","2025-06-18","2025-03-26","2024-11-05"]"#;

    /// The name on the wire, such as `2026-07-28`.
    #[tuning::for_size(inline(never))]
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::V2024_11_05 => const { inside(Self::ALL_NAMES, "2024-11-05") },
            Self::V2025_03_26 => const { inside(Self::ALL_NAMES, "2025-03-26") },
            Self::V2025_06_18 => const { inside(Self::ALL_NAMES, "2025-06-18") },
            Self::V2025_11_25 => const { inside(Self::ALL_NAMES, "2025-11-25") },
            Self::V2026_07_28 => const { inside(Self::ALL_NAMES, "2026-07-28") },
        }
    }

    /// The revision of that name.
    pub fn from_name(name: &str) -> Option<Self> {
        let all = &[
            Self::V2026_07_28,
            Self::V2025_11_25,
            Self::V2025_06_18,
            Self::V2025_03_26,
            Self::V2024_11_05,
        ];
        all.iter()
            .copied()
            .find(|revision| crate::json::same(revision.as_str(), name))
    }

    /// Whether clients of this revision open with `initialize`.
    pub const fn is_legacy(self) -> bool {
        (self as u8) < Self::V2026_07_28 as u8
    }

    /// Whether a client that is being served knows what `since` introduced.
    pub(crate) fn knows(self, since: Self) -> bool {
        !cfg!(feature = "legacy") || self >= since
    }
}
