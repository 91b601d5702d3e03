//! The trait of all that a handler can send.

use crate::rpc::refusal::Refusal;
use crate::server::context::Scratch;
use crate::server::frame::Members;
use crate::server::request::Request;

/// What a reply of the [kind](crate::kind) `K` can send. Only this crate implements it.
///
/// | Kind | Answers |
/// | --- | --- |
/// | `Call` | any [`Text`](crate::Text), [`Content`](crate::Content) or several, [`Structured`](crate::Structured), [`WithContent`](crate::WithContent), `ToolResult` |
/// | `Read` | any [`Text`](crate::Text), bytes, [`Structured`](crate::Structured), [`Contents`](crate::Contents) or several, [`NotFound`](crate::NotFound) |
/// | `Prompt` | any [`Text`](crate::Text), [`Message`](crate::Message) or several |
/// | `Complete` | [`Suggestions`](crate::Suggestions) |
/// | `ListResources` | several [`Resource`](crate::Resource)s |
/// | The first three | [`Question`](crate::Question), [`Ask`](crate::Ask) |
/// | All | [`Failure`](crate::Failure), [`RpcError`](crate::RpcError), [`WithMeta`](crate::WithMeta), a `Result` of two answers |
///
/// Text or content in an `Err` is a failure. Several are a slice, an array, a `Vec` of heapless or
/// of `alloc`, or a reference to one. An answer that
/// cannot be sent, such as a NaN, reaches the client as error -32603 with the cause.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not answer a `{K}`",
    note = "wrap a struct in `picomcp::Structured`, and an error in `picomcp::Failure(format_args!(\"{{error}}\"))`"
)]
pub trait Answer<K> {
    #[doc(hidden)]
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>>;

    /// As `prepare`, in the `Err` of a `Result`.
    #[doc(hidden)]
    fn prepare_err<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        self.prepare(request, scratch)
    }
}

impl<K, A: Answer<K>, B: Answer<K>> Answer<K> for Result<A, B> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        match self {
            Ok(answer) => answer.prepare(request, scratch).map(Ok),
            Err(answer) => answer.prepare_err(request, scratch).map(Err),
        }
    }

    fn prepare_err<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members, Refusal<'s>> {
        match self {
            Ok(answer) => answer.prepare_err(request, scratch).map(Ok),
            Err(answer) => answer.prepare_err(request, scratch).map(Err),
        }
    }
}

/// Makes one `$item`, or a slice or an array of them, an answer by way of `$prepare` on a slice.
/// `$prepare_err` takes its place in an `Err`.
macro_rules! one_or_several {
    ($item:ty, $kind:ty, $prepare:path $(, $prepare_err:path)?) => {
        one_or_several!(@[] $item, $kind, $prepare, |this| core::slice::from_ref(this) $(, $prepare_err)?);
        one_or_several!(@[] &[$item], $kind, $prepare, |this| this $(, $prepare_err)?);
        one_or_several!(@[const N: usize] [$item; N], $kind, $prepare, |this| this $(, $prepare_err)?);
        one_or_several!(@[const N: usize] &[$item; N], $kind, $prepare, |this| *this $(, $prepare_err)?);
        one_or_several!(@[const N: usize] heapless::Vec<$item, N>, $kind, $prepare, |this| this $(, $prepare_err)?);
        one_or_several!(@[const N: usize] &heapless::Vec<$item, N>, $kind, $prepare, |this| this $(, $prepare_err)?);
        #[cfg(feature = "alloc")]
        one_or_several!(@[] alloc::vec::Vec<$item>, $kind, $prepare, |this| this $(, $prepare_err)?);
        #[cfg(feature = "alloc")]
        one_or_several!(@[] &alloc::vec::Vec<$item>, $kind, $prepare, |this| this $(, $prepare_err)?);
    };
    (@[$($generics:tt)*] $type:ty, $kind:ty, $prepare:path, |$this:ident| $slice:expr $(, $prepare_err:path)?) => {
        impl<$($generics)*> crate::server::reply::answer::Answer<$kind> for $type {
            one_or_several!(@fn prepare, $prepare, |$this| $slice);
            $(one_or_several!(@fn prepare_err, $prepare_err, |$this| $slice);)?
        }
    };
    (@fn $method:ident, $prepare:path, |$this:ident| $slice:expr) => {
        fn $method<'s>(
            &'s self,
            request: &crate::Request<'s>,
            _: crate::server::context::Scratch<'s>,
        ) -> Result<impl crate::server::frame::Members, crate::rpc::refusal::Refusal<'s>> {
            let $this = self;
            $prepare($slice, request)
        }
    };
}
pub(super) use one_or_several;
