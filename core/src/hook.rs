//! How a feature stays out of the programs that do not use it.
//!
//! The linker keeps whatever reachable code names, so one large `match` would link every arm.
//! Shared code therefore never names an optional feature. It calls through a pointer, and only the
//! feature's constructor or setter names the target: a `static` struct of functions, called
//! `...Hooks`, or the vtable of a trait object. A program that never calls the setter links neither.

use core::fmt;

/// The hooks of an optional feature, if a setter has named them.
pub(crate) struct Hook<T: 'static>(Option<&'static T>);

impl<T> Hook<T> {
    pub(crate) const NONE: Self = Self(None);

    pub(crate) const fn to(hooks: &'static T) -> Self {
        Self(Some(hooks))
    }

    pub(crate) const fn get(self) -> Option<&'static T> {
        self.0
    }
}

impl<T> Clone for Hook<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Hook<T> {}

impl<T> fmt::Debug for Hook<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.is_some().fmt(f)
    }
}

#[cfg(feature = "defmt")]
impl<T> defmt::Format for Hook<T> {
    fn format(&self, f: defmt::Formatter<'_>) {
        self.0.is_some().format(f);
    }
}
