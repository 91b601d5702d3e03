//! Checks and joins the tools of `derive(Tools)` at compile time. It is no part of the public API.

use crate::schema::const_for::const_for;
use crate::schema::derived::fail;
use crate::schema::{Defect, Describe};
use crate::texts::same;
use crate::{RawObject, Tool};

/// Passes on a tool that is fit to be listed.
pub const fn checked(tool: Tool<'static>) -> Tool<'static> {
    let mut portable = matches!(tool.name().len(), 1..=64);
    const_for!(byte in tool.name().as_bytes() => {
        portable &= byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    });
    if !portable {
        fail(&[
            "some hosts reject the tool name `",
            tool.name(),
            "`: set `#[tool(name = \"..\")]` to 1 to 64 of A-Z, a-z, 0-9, `_` and `-`",
        ]);
    }
    require(tool.name(), "the arguments", tool.input.check());
    if let Some(output) = tool.output {
        require(tool.name(), "the output", output.check_root());
    }
    tool
}

const fn require(tool: &str, part: &str, verdict: Result<(), Defect<'_>>) {
    match verdict {
        Ok(()) => {}
        Err(Defect { name, advice }) if name.is_empty() => {
            fail(&[part, " of tool `", tool, "`: ", advice])
        }
        Err(Defect { name, advice }) => fail(&["`", name, "` of tool `", tool, "`: ", advice]),
    }
}

pub const fn count(sets: &[&[Tool<'static>]]) -> usize {
    let mut count = 0;
    const_for!(set in sets => {
        count += set.len();
    });
    count
}

/// The `N` tools of all `sets`, whose names must differ.
pub const fn join<const N: usize>(sets: &[&[Tool<'static>]]) -> [Tool<'static>; N] {
    let mut all = [Tool::new("", bool::SCHEMA); N];
    let mut free = all.as_mut_slice();
    const_for!(set in sets => {
        let place;
        (place, free) = free.split_at_mut(set.len());
        place.copy_from_slice(set);
    });
    const_for!(tool, later in &all => {
        const_for!(other in later => {
            if same(tool.name().as_bytes(), other.name().as_bytes()) {
                fail(&["two tools are named `", tool.name(), "`: give one another name with `#[tool(name = \"..\")]`"]);
            }
        });
    });
    all
}

pub const fn meta(json: &'static str) -> RawObject<'static> {
    match RawObject::new(json) {
        Some(meta) => meta,
        None => {
            fail(&["`meta` must be one valid JSON object: look for a stray comma, quote or brace"])
        }
    }
}
