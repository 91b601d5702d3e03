//! Compares and cuts texts at compile time.

/// `part`, as it stands in `whole`, so that they share flash. The linker merges only equal texts.
///
/// Call it only in a constant, where a `part` that is not there stops the build.
pub(crate) const fn inside(whole: &'static str, part: &str) -> &'static str {
    let mut rest = whole;
    loop {
        let (candidate, _) = rest.split_at(part.len());
        if same(candidate.as_bytes(), part.as_bytes()) {
            return candidate;
        }
        (_, rest) = rest.split_at(1);
    }
}

/// `==`, which is not `const` for slices.
pub(crate) const fn same(mut left: &[u8], mut right: &[u8]) -> bool {
    if left.len() != right.len() {
        return false;
    }
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right)
        && *a == *b
    {
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty()
}
