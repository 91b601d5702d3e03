//! Fields without names, of a struct or of a variant, as schemas.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Field, Fields, Result};

use crate::object::described;
use crate::schema_attributes::SchemaAttributes;
use crate::serde_attributes::{Direction, Serde};

/// The schema of `field` itself.
pub fn one(field: &Field, direction: Direction) -> Result<TokenStream> {
    Serde::parse(&field.attrs)?;
    let attributes = SchemaAttributes::parse(&field.attrs)?;
    if let Some(annotation) = attributes.first_annotation() {
        let message = "a newtype or a tuple takes only `range`, `length` and `items`: move this to the field that uses it";
        return Err(Error::new_spanned(annotation, message));
    }
    let ty = &field.ty;
    let inner = described(ty);
    let present = quote_spanned!(ty.span()=> ::picomcp::schema::derived::never_absent::<#ty>);
    Ok(match direction {
        Direction::Input => attributes.limits.apply(quote!(#present(#inner::SCHEMA))),
        Direction::Output => quote!(#present(#inner::OUTPUT_SCHEMA)),
    })
}

/// The schema of an array with an element for each field that is not skipped.
pub fn several(fields: &Fields, direction: Direction) -> Result<TokenStream> {
    let mut items = Vec::new();
    for field in fields {
        if !Serde::parse(&field.attrs)?.skip.get(direction) {
            items.push(one(field, direction)?);
        }
    }
    Ok(quote!(&const { ::picomcp::schema::derived::tuple(&const { [#(#items),*] }) }))
}
