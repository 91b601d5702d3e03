//! Loops at compile time.

/// `for` over a slice, which a `const fn` cannot otherwise have.
macro_rules! const_for {
    ($item:ident $(, $rest:ident)? in $slice:expr => $body:block) => {
        let mut remaining: &[_] = $slice;
        while let [$item, later @ ..] = remaining {
            remaining = later;
            $(let $rest = later;)?
            $body
        }
    };
}
pub(crate) use const_for;
