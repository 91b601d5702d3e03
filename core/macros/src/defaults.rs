//! Keeps a default that lies outside its field's range from reaching a handler.
//!
//! Most defaults come from code, so only the running program can compare them with the range.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

use crate::object::{Field, Object, described, probe};
use crate::serde_attributes::{Direction, Fallback};

/// The type that carries the generated checks.
pub struct Owner {
    pub parameters: TokenStream,
    pub ty: TokenStream,
    pub bounds: TokenStream,
    /// A function named in an attribute may need bounds that only serde's own code has.
    pub is_generic: bool,
    /// The fields of a packed struct cannot be borrowed.
    pub is_packed: bool,
}

/// The input schema of `object`, which is the `part` of `owner`. What it needs is added to `items`.
pub fn input_schema(
    object: &Object,
    owner: &Owner,
    part: usize,
    items: &mut TokenStream,
) -> Result<TokenStream> {
    let unchecked = object.schema(Direction::Input)?;
    let (mut needs, mut tests) = (Vec::new(), Vec::new());
    for (name, field) in object.named(Direction::Input) {
        if let Some((need, test)) = check(field, object.serde.default.as_ref(), owner) {
            tests.push(quote! {
                if const { #need } && ::picomcp::schema::derived::is_named(__name, #name) {
                    return #test;
                }
            });
            needs.push(need);
        }
    }
    if needs.is_empty() {
        return Ok(unchecked);
    }
    let Owner {
        parameters,
        ty,
        bounds,
        ..
    } = owner;
    let defaults = quote!(::picomcp::schema::derived::Defaults<#part>);
    items.extend(quote! {
        #[automatically_derived]
        #[allow(deprecated, unused_parens, clippy::all, clippy::pedantic)]
        impl #parameters #defaults for #ty #bounds {
            const UNCHECKED: &'static ::picomcp::schema::Schema<'static> = #unchecked;

            fn is_unfit(__name: &str, __schema: &::picomcp::schema::Schema<'_>) -> bool {
                #(#tests)*
                false
            }
        }
    });
    Ok(quote! {
        if #(#needs)|* {
            &const { ::picomcp::schema::derived::with_defaults::<#ty, #part>() }
        } else {
            <#ty as #defaults>::UNCHECKED
        }
    })
}

/// If `field` has a default: a constant that says whether it could be unfit, and the test for that.
fn check(
    field: &Field,
    shared: Option<&Fallback>,
    owner: &Owner,
) -> Option<(TokenStream, TokenStream)> {
    let (ty, ident, described) = (field.ty, field.ident, described(field.ty));
    let is_limited = field.schema.limits.are_given();
    let need = quote!((#is_limited | #described::__NARROWS));
    let is_unfit = |value: TokenStream| quote!(!#described::__fits(#value, __schema));
    let of_type = || {
        let test = is_unfit(quote!(__default));
        probe(ty, quote!(test(|__default| #test)))
    };
    let of_member = |whole: TokenStream| match owner.is_packed {
        true => is_unfit(quote!(&{ #whole.#ident })),
        false => is_unfit(quote!(&#whole.#ident)),
    };
    Some(match (&field.serde.default, shared) {
        (Some(Fallback::Trait), _) => (
            quote!((#need & !::picomcp::schema::derived::default_is_known::<#ty>())),
            of_type(),
        ),
        (Some(Fallback::Function(function)), _) if is_limited || !owner.is_generic => {
            (need, is_unfit(quote!(&#function())))
        }
        (Some(_), _) => return None,
        (None, _) if field.read_directly && field.schema.default.is_some() => return None,
        (None, Some(Fallback::Trait)) if field.read_directly => (need, of_type()),
        (None, Some(Fallback::Trait)) => {
            let test = of_member(quote!(__default));
            (need, probe(&owner.ty, quote!(test(|__default| #test))))
        }
        (None, Some(Fallback::Function(function))) if !field.read_directly && !owner.is_generic => {
            let whole = &owner.ty;
            (
                need,
                of_member(quote!(::core::convert::identity::<#whole>(#function()))),
            )
        }
        (None, _) => return None,
    })
}
