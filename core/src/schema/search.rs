//! Finds an object's properties by name, in time that grows with the number of members.
//!
//! The forced inlining here and in the walks that call it saves a host about 110 instructions on a
//! call with two arguments.

use super::Property;
use crate::json::same;
use crate::tuning;

/// Whether an object's members are all found in one walk, as on hosts. A microcontroller walks once
/// for each property instead, and links nothing of this module.
pub(super) const WALKS_ONCE: bool = tuning::FOR_SPEED;

/// Lasts for one walk over the members of one object.
pub(super) trait Search {
    /// The property named `key`, and its place.
    fn find<'a>(
        &mut self,
        properties: &'a [Property<'a>],
        key: &str,
    ) -> Option<(usize, &'a Property<'a>)>;

    /// Notes that the property at `index` was given, and says whether it may have been before.
    fn may_repeat(&mut self, index: usize) -> bool;
}

/// Each search begins after the last match, so it suits members in their declared order.
#[derive(Default)]
pub(super) struct InOrder {
    next: usize,
    /// Properties share these bits, so a set one is only a suspicion.
    seen: usize,
    /// None from here on has come.
    unseen: usize,
}

impl Search for InOrder {
    #[inline(always)]
    fn find<'a>(
        &mut self,
        properties: &'a [Property<'a>],
        key: &str,
    ) -> Option<(usize, &'a Property<'a>)> {
        for _ in properties {
            let index = if self.next < properties.len() {
                self.next
            } else {
                0
            };
            self.next = index + 1;
            let property = properties.get(index)?;
            if same(property.name, key) {
                return Some((index, property));
            }
        }
        None
    }

    #[inline(always)]
    fn may_repeat(&mut self, index: usize) -> bool {
        let bit = 1 << (index % usize::BITS as usize);
        let is_suspect = index < self.unseen && self.seen & bit != 0;
        self.seen |= bit;
        self.unseen = self.unseen.max(index + 1);
        is_suspect
    }
}

const SLOTS: usize = 4096;

/// A table on the stack, for large objects on hosts, whose members may come in any order.
pub(super) struct Hashed {
    /// The places of properties, counted from 1.
    slots: [u16; SLOTS],
    seen: [bool; SLOTS / 2],
}

impl Hashed {
    #[inline(always)]
    pub(super) fn suits(properties: &[Property<'_>]) -> bool {
        (32..=SLOTS / 2).contains(&properties.len())
    }

    /// Out of line, so that only large objects take the table's 10 KB of stack.
    #[inline(never)]
    pub(super) fn lend<T>(properties: &[Property<'_>], walk: impl FnOnce(&mut Self) -> T) -> T {
        let mut table = Self {
            slots: [0; SLOTS],
            seen: [false; SLOTS / 2],
        };
        for (place, property) in (1..).zip(properties) {
            let free = probes(property.name).find(|&at| table.slots.get(at) == Some(&0));
            if let Some(slot) = free.and_then(|at| table.slots.get_mut(at)) {
                *slot = place;
            }
        }
        walk(&mut table)
    }
}

impl Search for Hashed {
    fn find<'a>(
        &mut self,
        properties: &'a [Property<'a>],
        key: &str,
    ) -> Option<(usize, &'a Property<'a>)> {
        probes(key)
            .map_while(|at| usize::from(*self.slots.get(at)?).checked_sub(1))
            .filter_map(|index| Some((index, properties.get(index)?)))
            .find(|(_, property)| property.name == key)
    }

    fn may_repeat(&mut self, index: usize) -> bool {
        self.seen
            .get_mut(index)
            .is_none_or(|seen| core::mem::replace(seen, true))
    }
}

/// The slots in which `name` may lie, in order.
fn probes(name: &str) -> impl Iterator<Item = usize> {
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9e37_79b1);
    let first = (name.bytes().fold(0, mix) >> (u32::BITS - SLOTS.ilog2())) as usize;
    (first..first + SLOTS).map(|at| at % SLOTS)
}
