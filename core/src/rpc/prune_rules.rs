//! Which members of a frame can be dropped when it is too long.

use crate::json::search;
use crate::texts::inside;

/// What becomes of a value. From `OnlyId` on, a rule names an object whose members have their own.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    // In these, a member that is not listed is dropped.
    #[default]
    Drop,
    /// A frame of which nothing else fits.
    OnlyId,
    /// `_meta`, and the `extensions` of a client's capabilities.
    Meta,
    ClientInfo,
    Capabilities,

    // In these it is kept.
    Keep,
    Frame,
    Params,
    /// The members of `Meta` under the protocol's own prefix.
    Reserved,
}

const RESERVED: &str = inside(
    "io.modelcontextprotocol/protocolVersion",
    "io.modelcontextprotocol/",
);

/// An object, the name of a member, and the rule for that member.
const MEMBERS: &[(Rule, &str, Rule)] = {
    use Rule::*;
    &[
        (OnlyId, "id", Keep),
        (Frame, "params", Params),
        (Params, "_meta", Meta),
        (Params, "clientInfo", ClientInfo),
        (Params, "capabilities", Capabilities),
        (Meta, "progressToken", Keep),
        (Meta, "traceparent", Keep),
        (Meta, "tracestate", Keep),
        (Meta, "baggage", Keep),
        (Reserved, "clientInfo", ClientInfo),
        (Reserved, "clientCapabilities", Capabilities),
        (ClientInfo, "name", Keep),
        (ClientInfo, "version", Keep),
        (Capabilities, "elicitation", Keep),
        (Capabilities, "roots", Keep),
        (Capabilities, "sampling", Keep),
        (Capabilities, "extensions", Meta),
    ]
};

/// [`MEMBERS`] in a third of the flash: a byte for the rules, one for the length, and the name.
#[expect(clippy::indexing_slicing, reason = "it is evaluated at compile time")]
static PACKED: [u8; 183] = {
    let (mut packed, mut at, mut row) = ([0; _], 0, 0);
    while row < MEMBERS.len() {
        let (object, name, rule) = MEMBERS[row];
        (packed[at], packed[at + 1]) = ((object as u8) << 4 | rule as u8, name.len() as u8);
        let end = at + 2 + name.len();
        packed
            .split_at_mut(end)
            .0
            .split_at_mut(at + 2)
            .1
            .copy_from_slice(name.as_bytes());
        (at, row) = (end, row + 1);
    }
    assert!(at == packed.len());
    packed
};

impl Rule {
    const ALL: [Self; 8] = [
        Self::Drop,
        Self::OnlyId,
        Self::Meta,
        Self::ClientInfo,
        Self::Capabilities,
        Self::Keep,
        Self::Frame,
        Self::Params,
    ];

    /// The rule for a member of this object. `name` is as it is written, with its quotes.
    #[inline(never)]
    pub(super) fn for_member(mut self, name: &[u8]) -> Self {
        let mut name = search::within(name, 1..name.len().wrapping_sub(1));
        if self == Self::Meta
            && let Some((prefix, rest)) = name.split_at_checked(RESERVED.len())
            && search::same(prefix, RESERVED.as_bytes())
        {
            (self, name) = (Self::Reserved, rest);
        }
        let mut rows = PACKED.as_slice();
        while let [rules, length, rest @ ..] = rows
            && let Some((listed, later)) = rest.split_at_checked(usize::from(*length))
        {
            if rules >> 4 == self as u8 && search::same(name, listed) {
                return Self::ALL
                    .get(usize::from(rules & 7))
                    .copied()
                    .unwrap_or(Self::Keep);
            }
            rows = later;
        }
        if self >= Self::Keep {
            Self::Keep
        } else {
            Self::Drop
        }
    }

    /// The rule for all that is in a container whose members are not told apart.
    pub(super) fn for_all(self) -> Self {
        if self <= Self::OnlyId {
            Self::Drop
        } else {
            Self::Keep
        }
    }
}
