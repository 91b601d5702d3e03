//! The tables from which the views are made.
//!
//! In any table, `@["feature", "note"]` makes an entry exist only under a feature, and deprecated.

/// `Encode` and `Display` for a type that has `Field`.
macro_rules! emits {
    ($name:ident<'a $(, $param:ident)?>) => {
        impl<'a $(, $param: super::View<'a>)?> crate::json::Encode for $name<'a $(, $param)?> {
            fn encode(&self, w: &mut crate::json::Writer<'_>) {
                super::view::Field::write(self, w);
            }
        }

        impl<'a $(, $param: super::View<'a>)?> core::fmt::Display for $name<'a $(, $param)?> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                crate::json::encoder::display(self, f)
            }
        }
    };
}

/// Everything that a view has, from how it is read and written.
/// Parsing stays out of line, as a copy in every enclosing view wastes flash.
macro_rules! codec {
    ($name:ident<'a $(, $param:ident)?>, |$value:ident| $read:expr, |$this:ident, $w:ident| $write:expr) => {
        impl<'a $(, $param: super::View<'a>)?> $name<'a $(, $param)?> {
            /// Checks all of `value` against the type, and borrows from it.
            #[inline(never)]
            pub fn parse($value: crate::json::Value<'a>) -> Result<Self, super::ParseError> {
                $read
            }
        }

        impl<'a $(, $param: super::View<'a>)?> super::View<'a> for $name<'a $(, $param)?> {
            fn parse(value: crate::json::Value<'a>) -> Result<Self, super::ParseError> {
                Self::parse(value)
            }
        }

        impl<'a $(, $param: super::View<'a>)?> super::view::Field for $name<'a $(, $param)?> {
            fn write(&self, $w: &mut crate::json::Writer<'_>) {
                let $this = self;
                $write
            }
        }

        emits!($name<'a $(, $param)?>);
    };
}

/// Objects: `Name["tag" = "constant"]: bases { required members } { optional members }`.
/// An optional member may end in `=> value`, which `new` then gives it.
macro_rules! views {
    ($(
        $(#[$doc:meta])* $name:ident $([$($tag:tt)*])? $(: $($base:ident),+)?
        { $($required:tt)* } { $($optional:tt)* }
    )*) => {$(
        inherit!([$($($base)+)?] { $(#[$doc])* $name [$($($tag)*)?] { $($required)* } } $($optional)*);
    )*};
}

/// Adds the optional members that several types share. The caller imports their protocol types.
macro_rules! inherit {
    ([] { $($head:tt)* } $($members:tt)*) => { view!($($head)* { $($members)* }); };
    ([Request $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// The revision, the client and its capabilities. 2026-07-28 requires it.
        meta: RequestMeta<'a> = "_meta",
    ); };
    ([Retry $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// The answers to an earlier [`InputRequiredResult`](super::InputRequiredResult), by its keys.
        input_responses: InputResponses<'a> = "inputResponses",
        /// The state from that result, unchanged.
        request_state: &'a str = "requestState",
    ); };
    ([Notification $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// The subscription that this belongs to, and other metadata.
        meta: NotificationMeta<'a> = "_meta",
    ); };
    ([Result $($base:ident)*] $($rest:tt)*) => { inherit!([ResultMeta $($base)*] $($rest)*
        /// Absent means complete, as `unwrap_or_default` gives. `new` sets it.
        result_type: ResultType<'a> = "resultType" => ResultType::Complete,
    ); };
    ([ResultMeta $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// The server's identity, and other metadata.
        meta: ResultMeta<'a> = "_meta",
    ); };
    ([Cached $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// For how many milliseconds the result stays fresh. `new` sets 0.
        ttl_ms: i64 = "ttlMs" => 0,
        /// Who may share a cached copy. `new` sets private.
        cache_scope: CacheScope<'a> = "cacheScope" => CacheScope::Private,
    ); };
    ([Paged $($base:ident)*] $($rest:tt)*) => { inherit!([Result Cached $($base)*] $($rest)*
        /// Where the next page starts, if there is one.
        next_cursor: &'a str = "nextCursor",
    ); };
    ([Task $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// The status in words, such as how far the work has come.
        status_message: &'a str = "statusMessage",
        /// For how many milliseconds after it began the task is kept. `null` means for ever.
        ttl_ms: super::Json<'a> = "ttlMs",
        /// How many milliseconds to wait between polls.
        poll_interval_ms: i64 = "pollIntervalMs",
    ); };
    ([Described $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// A name to show to people.
        title: &'a str = "title",
        /// What this is for.
        description: &'a str = "description",
    ); };
    ([Listed $($base:ident)*] $($rest:tt)*) => { inherit!([Described $($base)*] $($rest)*
        /// Pictures to show beside the name.
        icons: super::List<'a, Icon<'a>> = "icons",
    ); };
    ([Annotated $($base:ident)*] $($rest:tt)*) => { inherit!([Meta $($base)*] $($rest)*
        /// Hints on how a client should use this.
        annotations: Annotations<'a> = "annotations",
    ); };
    ([Media $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// The media type, if it is known.
        mime_type: &'a str = "mimeType",
    ); };
    ([Meta $($base:ident)*] $($rest:tt)*) => { inherit!([$($base)*] $($rest)*
        /// Metadata, to which the protocol gives no meaning here.
        meta: super::Object<'a> = "_meta",
    ); };
}

macro_rules! view {
    (
        $(#[$doc:meta])* $name:ident [$($tag:literal = $constant:literal)?]
        { $($(#[$required_doc:meta])* $required:ident: $required_type:ty = $required_key:literal,)* }
        { $(
            $(#[$optional_doc:meta])* $(@[$feature:literal, $note:literal])?
            $optional:ident: $optional_type:ty = $optional_key:literal $(=> $initial:expr)?,
        )* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub struct $name<'a> {
            $($(#[$required_doc])* pub $required: $required_type,)*
            $(
                $(#[$optional_doc])* $(#[cfg(feature = $feature)] #[deprecated(note = $note)])?
                pub $optional: Option<$optional_type>,
            )*
            /// The members that have no field.
            pub extra: super::Extra<'a>,
        }

        impl<'a> $name<'a> {
            const NAMES: &'static [&'static str] =
                &[$($tag,)? $($required_key,)* $($(#[cfg(feature = $feature)])? $optional_key,)*];

            /// One with the required members. Each other member has a method that sets it.
            pub fn new($($required: impl Into<$required_type>),*) -> Self {
                Self {
                    $($required: $required.into(),)*
                    $($(#[cfg(feature = $feature)])? $optional: initial!($($initial)?),)*
                    extra: super::Extra::default(),
                }
            }

            $(
                #[doc = concat!("Sets `", $optional_key, "`.")]
                #[must_use]
                $(#[cfg(feature = $feature)] #[deprecated(note = $note)])?
                #[allow(clippy::wrong_self_convention)]
                pub fn $optional(mut self, value: impl Into<$optional_type>) -> Self {
                    self.$optional = Some(value.into());
                    self
                }
            )*

            /// Sets the members that have no field.
            #[must_use]
            pub fn extra(mut self, members: impl Into<super::Extra<'a>>) -> Self {
                self.extra = members.into();
                self
            }
        }

        default_unless_required!($name $($required)*);

        codec!(
            $name<'a>,
            |value| {
                let mut slots = [super::object::Slot::default(); $name::NAMES.len()];
                let extra = super::object::read(value, Self::NAMES, &mut slots)?;
                let mut slots = slots.iter();
                let mut next = || slots.next().copied().unwrap_or_default();
                $(next().constant($constant)?;)?
                Ok(Self {
                    $($required: next().required()?,)*
                    $($(#[cfg(feature = $feature)])? $optional: next().optional()?,)*
                    extra,
                })
            },
            |this, w| {
                let fields: &[Option<&dyn super::view::Field>] = &[
                    $(Some(&$constant),)?
                    $(Some(&this.$required),)*
                    $($(#[cfg(feature = $feature)])? super::object::if_set(&this.$optional),)*
                ];
                super::object::write(w, Self::NAMES, fields, &this.extra)
            }
        );
    };
}

macro_rules! initial {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

macro_rules! default_unless_required {
    ($name:ident) => {
        impl Default for $name<'_> {
            fn default() -> Self {
                Self::new()
            }
        }
    };
    ($name:ident $($required:ident)+) => {};
}

/// Strings with well-known values, to which a later revision may add.
macro_rules! names {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Eq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum $name<'a> {
            $($(#[$variant_doc])* $variant,)*
            /// A value that this release does not know.
            Other(&'a str),
        }

        impl<'a> $name<'a> {
            /// The name on the wire.
            pub const fn as_str(self) -> &'a str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::Other(text) => text,
                }
            }
        }

        impl<'a> From<&'a str> for $name<'a> {
            fn from(text: &'a str) -> Self {
                match text {
                    $($text => Self::$variant,)*
                    _ => Self::Other(text),
                }
            }
        }

        /// By name, so that a comparison with `Other` outlives the name getting a variant.
        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.as_str() == other.as_str()
            }
        }

        codec!(
            $name<'a>,
            |value| <&str as super::View>::parse(value).map(Self::from),
            |this, w| w.string(this.as_str())
        );
    )*};
}

/// Objects of several types. `$classify` gives the label of the variant that a value is.
macro_rules! unions {
    ($($(#[$doc:meta])* $name:ident by $classify:path { $(
        $(#[$variant_doc:meta])* $(@[$feature:literal, $note:literal])?
        $variant:ident($type:ty) = $label:literal,
    )* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum $name<'a> {
            $(
                $(#[$variant_doc])* $(#[cfg(feature = $feature)] #[deprecated(note = $note)])?
                $variant($type),
            )*
            /// A kind that this build does not know, with all its members.
            Other(super::Object<'a>),
        }

        $(
            $(#[cfg(feature = $feature)])?
            impl<'a> From<$type> for $name<'a> {
                fn from(view: $type) -> Self {
                    Self::$variant(view)
                }
            }
        )*

        codec!(
            $name<'a>,
            |value| {
                super::object::members(value)?;
                match $classify(value)? {
                    $($(#[cfg(feature = $feature)])? $label => super::View::parse(value).map(Self::$variant),)*
                    _ => Ok(Self::Other(super::Object::checked(value))),
                }
            },
            |this, w| match this {
                $($(#[cfg(feature = $feature)])? Self::$variant(view) => view.write(w),)*
                Self::Other(members) => members.write(w),
            }
        );
    )*};
}

/// Methods, each with the type of its `params`.
macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident { $(
        $(@[$feature:literal, $note:literal])? $variant:ident($type:ty) = $method:literal,
    )* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum $name<'a> {
            $(
                #[doc = concat!("`", $method, "`.")]
                $(#[cfg(feature = $feature)] #[deprecated(note = $note)])?
                $variant($type),
            )*
            /// A method that this build does not know, and its parameters.
            Other(&'a str, super::Object<'a>),
        }

        impl<'a> $name<'a> {
            /// The method's name on the wire.
            pub fn method(&self) -> &'a str {
                match self {
                    $($(#[cfg(feature = $feature)])? Self::$variant(_) => $method,)*
                    Self::Other(method, _) => method,
                }
            }

            pub(super) fn read(method: &'a str, params: crate::json::Value<'a>) -> Result<Self, super::ParseError> {
                match method {
                    $($(#[cfg(feature = $feature)])? $method => super::View::parse(params).map(Self::$variant),)*
                    _ => super::View::parse(params).map(|params| Self::Other(method, params)),
                }
            }

            pub(super) fn as_field(&self) -> &dyn super::view::Field {
                match self {
                    $($(#[cfg(feature = $feature)])? Self::$variant(params) => params,)*
                    Self::Other(_, params) => params,
                }
            }
        }
    )*};
}
