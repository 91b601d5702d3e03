//! Lets a type be named outside the item that declares its lifetimes.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};

/// Gives each of `lifetimes` in `tokens` the name `to`.
pub fn rename(tokens: TokenStream, lifetimes: &[&Ident], to: &str) -> TokenStream {
    let mut after_apostrophe = false;
    let replace = |token| {
        let is_lifetime = std::mem::replace(
            &mut after_apostrophe,
            matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(name) if is_lifetime && lifetimes.contains(&&name) => {
                Ident::new(to, name.span()).into()
            }
            TokenTree::Group(group) => {
                let mut changed =
                    Group::new(group.delimiter(), rename(group.stream(), lifetimes, to));
                changed.set_span(group.span());
                changed.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}
