//! The derives of picomcp. Depend on `picomcp`, which re-exports and documents them.

mod case;
mod defaults;
mod describe;
mod docs;
mod enums;
mod lifetimes;
mod object;
mod schema_attributes;
mod serde_attributes;
mod tool_attributes;
mod tools;
mod unnamed;

use proc_macro::TokenStream;
use syn::{DeriveInput, Error, parse_macro_input};

#[proc_macro_derive(Describe, attributes(schema, serde))]
pub fn derive_describe(item: TokenStream) -> TokenStream {
    describe::expand(&parse_macro_input!(item as DeriveInput))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

#[proc_macro_derive(Tools, attributes(tool, schema, serde))]
pub fn derive_tools(item: TokenStream) -> TokenStream {
    tools::expand(&parse_macro_input!(item as DeriveInput))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// Puts its argument on the item as an attribute. For picomcp's `tuning` module.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn apply_attribute(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let attribute = proc_macro2::TokenStream::from(attribute);
    let mut tokens = TokenStream::from(quote::quote!(#[#attribute]));
    tokens.extend(item);
    tokens
}

/// Leaves the item as it is. For picomcp's `tuning` module.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn skip_attribute(_attribute: TokenStream, item: TokenStream) -> TokenStream {
    item
}
