//! The four kinds of JSON-RPC frame.

use super::object::{self, Slot, member};
use super::view::Field;
use super::{ErrorResponse, Extra, NotificationParams, ParseError, RequestId, RequestParams};
use crate::json::{Encode, Encoder, Value, Writer};

const VERSION: &str = "2.0";

/// Any frame, of either direction.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Message<'a> {
    /// It has a method and an id.
    Request(Request<'a>),
    /// It has a method and no id.
    Notification(Notification<'a>),
    /// A request succeeded. Only its sender knows which type to parse the result as.
    Result(ResultResponse<'a>),
    /// A request failed.
    Error(ErrorResponse<'a>),
}

codec!(
    Message<'a>,
    |value| {
        let mut slots = [Slot::default(); 4];
        object::read(value, &["method", "id", "result", "error"], &mut slots)?;
        let [method, id, result, error] = slots.map(|slot| slot.value);
        let given = |member: Option<Value<'_>>| member.is_some_and(|value| !value.is_null());
        match (given(method), given(result), given(error)) {
            (true, false, false) if id.is_some() => Request::parse(value).map(Self::Request),
            (true, false, false) => Notification::parse(value).map(Self::Notification),
            (false, true, false) => ResultResponse::parse(value).map(Self::Result),
            (false, false, true) => ErrorResponse::parse(value).map(Self::Error),
            _ => Err(ParseError::expected(
                "exactly one of method, result and error",
            )),
        }
    },
    |this, w| match this {
        Self::Request(request) => request.write(w),
        Self::Notification(notification) => notification.write(w),
        Self::Result(response) => response.write(w),
        Self::Error(response) => response.write(w),
    }
);

/// Objects with a `method` and `params`, after a version and an id if they have them.
macro_rules! calls {
    ($($(#[$doc:meta])* $name:ident($params:ident) $([$tag:literal = $version:ident])? $($id:ident)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $name<'a> {
            $(
                /// What the response will carry.
                pub $id: RequestId<'a>,
            )?
            /// The method and its parameters. Absent parameters read as an empty object.
            pub params: $params<'a>,
            /// The members that have no field.
            pub extra: Extra<'a>,
            had_no_params: bool,
        }

        impl<'a> $name<'a> {
            const NAMES: &'static [&'static str] = &[$($tag,)? $(stringify!($id),)? "method", "params"];

            /// One for the method that `params` belongs to.
            pub fn new($($id: impl Into<RequestId<'a>>,)? params: $params<'a>) -> Self {
                Self { $($id: $id.into(),)? params, extra: Extra::default(), had_no_params: false }
            }
        }

        codec!(
            $name<'a>,
            |value| {
                let mut slots = [Slot::default(); $name::NAMES.len()];
                let extra = object::read(value, Self::NAMES, &mut slots)?;
                $(slots[0].constant($version)?;)?
                let [.., $($id,)? method, params] = slots;
                let params = params.value.filter(|params| !params.is_null());
                Ok(Self {
                    $($id: $id.required()?,)?
                    params: $params::read(method.required()?, params.unwrap_or(Value::EMPTY_OBJECT))
                        .map_err(|error| error.in_member("params"))?,
                    extra,
                    had_no_params: params.is_none(),
                })
            },
            |this, w| {
                let params = this.params.as_field();
                let params = (!this.had_no_params || !is_empty(params)).then_some(params);
                let method = this.params.method();
                let fields: &[Option<&dyn Field>] =
                    &[$(Some(&$version),)? $(Some(&this.$id),)? Some(&method), params];
                object::write(w, Self::NAMES, fields, &this.extra)
            }
        );
    )*};
}

calls! {
    /// A frame that expects a response.
    Request(RequestParams) ["jsonrpc" = VERSION] id;
    /// A frame that expects no response.
    Notification(NotificationParams) ["jsonrpc" = VERSION];
    /// A server's question inside an [`InputRequiredResult`](super::InputRequiredResult).
    InputRequest(RequestParams);
}

/// Whether `params` would be written as `{}`.
fn is_empty(params: &dyn Field) -> bool {
    struct Params<'a>(&'a dyn Field);
    impl Encode for Params<'_> {
        fn encode(&self, w: &mut Writer<'_>) {
            self.0.write(w);
        }
    }
    Encoder::new(&Params(params)).next_chunk(&mut [0; 2]) == Ok(Some(b"{}"))
}

/// The response to a request that succeeded, with a result of type `T`.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ResultResponse<'a, T = Value<'a>> {
    /// The id of the request.
    pub id: RequestId<'a>,
    /// What the request gave.
    pub result: T,
    /// The members that have no field.
    pub extra: Extra<'a>,
}

impl<'a, T> ResultResponse<'a, T> {
    const NAMES: &'static [&'static str] = &["jsonrpc", "id", "result"];

    /// The response to request `id`.
    pub fn new(id: impl Into<RequestId<'a>>, result: T) -> Self {
        Self {
            id: id.into(),
            result,
            extra: Extra::default(),
        }
    }
}

codec!(
    ResultResponse<'a, T>,
    |value| {
        let mut slots = [Slot::default(); 3];
        let extra = object::read(value, Self::NAMES, &mut slots)?;
        let [version, id, result] = slots;
        version.constant(VERSION)?;
        if let Some(result) = result.value {
            object::members(result).map_err(|error| error.in_member("result"))?;
        }
        Ok(Self {
            id: id.required()?,
            result: result.required()?,
            extra,
        })
    },
    |this, w| {
        let fields: [Option<&dyn Field>; 3] = [Some(&VERSION), Some(&this.id), Some(&this.result)];
        object::write(w, Self::NAMES, &fields, &this.extra)
    }
);

impl<'a> RequestId<'a> {
    /// The id of `frame`, if it has a valid one, even if the rest does not parse. A reply that
    /// reports a [`ParseError`] needs it.
    pub fn of(frame: Value<'a>) -> Option<Self> {
        member(frame, "id").required().ok()
    }
}
