//! The `#[schema(..)]` attributes of a field.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprLit, ExprRange, Lit, RangeLimits, Result};

/// What narrows the values of a field's type.
#[derive(Default)]
pub struct Limits {
    range: Option<ExprRange>,
    length: Option<ExprRange>,
    items: Option<Box<Limits>>,
}

#[derive(Default)]
pub struct SchemaAttributes {
    pub limits: Limits,
    pub description: Option<Expr>,
    pub title: Option<Expr>,
    pub format: Option<Expr>,
    pub header: Option<Expr>,
    pub default: Option<Expr>,
}

impl SchemaAttributes {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut all = Self::default();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("schema")) {
            attribute.parse_nested_meta(|meta| {
                let slot = match meta.path.require_ident()?.to_string().as_str() {
                    "description" => &mut all.description,
                    "title" => &mut all.title,
                    "format" => &mut all.format,
                    "header" => &mut all.header,
                    "default" => &mut all.default,
                    _ => {
                        let expected = "expected `range`, `length`, `items`, `default`, \
                                        `title`, `description`, `format` or `header`";
                        return all.limits.add(&meta, expected);
                    }
                };
                set_once(slot, &meta)
            })?;
        }
        Ok(all)
    }

    /// The first attribute that only a named field can carry.
    pub fn first_annotation(&self) -> Option<&Expr> {
        let all = [
            &self.description,
            &self.title,
            &self.format,
            &self.header,
            &self.default,
        ];
        all.into_iter().flatten().next()
    }
}

impl Limits {
    fn add(&mut self, meta: &ParseNestedMeta, expected: &str) -> Result<()> {
        match meta.path.require_ident()?.to_string().as_str() {
            "range" => set_range(&mut self.range, meta),
            "length" => set_range(&mut self.length, meta),
            "items" => {
                let items = self.items.get_or_insert_default();
                meta.parse_nested_meta(|meta| {
                    items.add(&meta, "expected `range`, `length` or `items`")
                })
            }
            _ => Err(meta.error(expected)),
        }
    }

    pub fn are_given(&self) -> bool {
        self.range.is_some() || self.length.is_some() || self.items.is_some()
    }

    /// Narrows `schema`. Both it and the result are expressions of type `&'static Schema`.
    pub fn apply(&self, mut schema: TokenStream) -> TokenStream {
        for (function, range) in [(quote!(range), &self.range), (quote!(length), &self.length)] {
            let Some(range) = range else { continue };
            let [start, end] =
                [&range.start, &range.end].map(|bound| match bound.as_deref().map(number) {
                    Some(number) => quote!(::core::option::Option::Some(#number)),
                    None => quote!(::core::option::Option::None),
                });
            let inclusive = matches!(range.limits, RangeLimits::Closed(_));
            schema = quote_spanned! {range.span()=>
                &const { ::picomcp::schema::derived::#function(#schema, #start, #end, #inclusive) }
            };
        }
        if let Some(limits) = &self.items {
            let items = limits.apply(quote!(::picomcp::schema::derived::items(#schema)));
            schema = quote!(&const { ::picomcp::schema::derived::with_items(#schema, #items) });
        }
        schema
    }
}

/// The annotation for `#[schema(default = value)]` on a field with this `schema`.
pub fn default_annotation(value: &Expr, schema: &TokenStream) -> TokenStream {
    let annotation = quote!(::picomcp::schema::Annotation);
    match value {
        Expr::Group(group) => default_annotation(&group.expr, schema),
        Expr::Lit(ExprLit {
            lit: Lit::Str(_), ..
        }) => quote!(#annotation::default_text(#value)),
        Expr::Lit(ExprLit {
            lit: Lit::Bool(_), ..
        }) => quote!(#annotation::default_boolean(#value)),
        _ => {
            let number = number(value);
            quote!(::picomcp::schema::derived::default_number(#schema, #number))
        }
    }
}

/// A macro cannot see whether an expression is an integer or a float, so it passes on both readings.
fn number(value: &Expr) -> TokenStream {
    let float = if is_integer_literal(value) {
        quote!((#value) as i128 as f64)
    } else {
        quote!((#value) as f64)
    };
    quote!(((#value) as i128, #float))
}

/// Cast straight to a float, such a literal would be an `i32` and could overflow.
fn is_integer_literal(value: &Expr) -> bool {
    match value {
        Expr::Lit(ExprLit {
            lit: Lit::Int(digits),
            ..
        }) => !digits.suffix().starts_with('f'),
        Expr::Unary(signed) => is_integer_literal(&signed.expr),
        Expr::Group(group) => is_integer_literal(&group.expr),
        _ => false,
    }
}

fn set_range(slot: &mut Option<ExprRange>, meta: &ParseNestedMeta) -> Result<()> {
    let usage = "expected `=` and a range, such as `0..=100`, `1..` or `..=8`";
    if slot.is_some() {
        return set_once(slot, meta);
    }
    set_once(slot, meta).map_err(|error| Error::new(error.span(), usage))
}

/// Reads the value of `key = value`.
pub fn set_once<T: Parse>(slot: &mut Option<T>, meta: &ParseNestedMeta) -> Result<()> {
    match slot.replace(meta.value()?.parse()?) {
        Some(_) => Err(meta.error("this is given twice: remove one")),
        None => Ok(()),
    }
}

/// Refuses `#[name(..)]` where it would have no effect.
pub fn refuse(attributes: &[Attribute], name: &str, place: &str) -> Result<()> {
    match attributes.iter().find(|a| a.path().is_ident(name)) {
        Some(stray) => Err(Error::new_spanned(
            stray,
            format!("`#[{name}(..)]` belongs on {place}"),
        )),
        None => Ok(()),
    }
}
