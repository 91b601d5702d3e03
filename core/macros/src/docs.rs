//! Descriptions, from doc comments.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

/// The doc comment among `attributes`, as an expression that `concat!` accepts.
pub fn description(attributes: &[Attribute]) -> Option<TokenStream> {
    let mut pieces = Vec::new();
    let mut pending = String::new();
    for attribute in attributes.iter().filter(|a| a.path().is_ident("doc")) {
        let Meta::NameValue(doc) = &attribute.meta else {
            continue;
        };
        if let Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) = &doc.value
        {
            pending.push_str(&text.value());
            pending.push('\n');
        } else {
            // Such as `#[doc = include_str!(..)]`, whose text only the compiler sees.
            pieces.extend(tidy(&std::mem::take(&mut pending)));
            pieces.push(doc.value.to_token_stream());
        }
    }
    pieces.extend(tidy(&pending));
    let (first, rest) = pieces.split_first()?;
    Some(quote!(::core::concat!(#first #(, "\n", #rest)*)))
}

/// Takes off the indentation that all lines share, and blank space around the whole.
fn tidy(text: &str) -> Option<TokenStream> {
    let lines = || text.lines().map(str::trim_end);
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines().filter(|line| !line.is_empty()).map(indent).min()?;
    let lines: Vec<&str> = lines()
        .map(|line| line.get(shared..).unwrap_or_default())
        .collect();
    Some(lines.join("\n").trim().to_token_stream())
}
