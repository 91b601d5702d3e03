//! Marks what a `Reply` answers, so that only a fitting [`Answer`](crate::Answer) compiles.

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub struct $name;
    )*};
}

kinds! {
    /// `tools/call`.
    Call
    /// `resources/read`.
    Read
    /// `resources/list`.
    ListResources
    /// `prompts/get`.
    Prompt
    /// `completion/complete`.
    Complete
}
