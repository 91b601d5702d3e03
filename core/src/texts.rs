//! Lets one constant text share the flash of another.

/// `part`, as it stands in `whole`. The linker merges equal texts, but not one within another.
///
/// Call it only in a constant, where a `part` that is not there stops the build.
pub(crate) const fn inside(whole: &'static str, part: &str) -> &'static str {
    let mut rest = whole;
    loop {
        let (candidate, _) = rest.split_at(part.len());
        let mut at = 0;
        #[expect(clippy::indexing_slicing, reason = "both are that long")]
        while at < part.len() && candidate.as_bytes()[at] == part.as_bytes()[at] {
            at += 1;
        }
        if at == part.len() {
            return candidate;
        }
        (_, rest) = rest.split_at(1);
    }
}
