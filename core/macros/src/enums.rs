//! The schema of an enum, in each of the four ways that serde writes one.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Error, Fields, Result};

use crate::defaults::{self, Owner};
use crate::lifetimes::rename;
use crate::object::{Names, Object};
use crate::schema_attributes::refuse;
use crate::serde_attributes::{Direction, Serde};
use crate::{docs, unnamed};

/// A variant that is not skipped.
struct Variant<'a> {
    index: usize,
    name: String,
    syntax: &'a syn::Variant,
}

fn variants<'a>(
    data: &'a DataEnum,
    shared: &Serde,
    direction: Direction,
) -> Result<Vec<Variant<'a>>> {
    let case = shared.rename_all.get(direction).unwrap_or_default();
    let mut taken = Names::default();
    let mut kept = Vec::new();
    for (index, syntax) in data.variants.iter().enumerate() {
        refuse(&syntax.attrs, "schema", "a field")?;
        let serde = Serde::parse(&syntax.attrs)?;
        if !serde.skip.get(direction) {
            let name = serde.rename.get(direction).clone();
            let name = name.unwrap_or_else(|| case.variant(&syntax.ident.unraw().to_string()));
            taken.claim(&name, syntax.ident.span())?;
            kept.push(Variant {
                index,
                name,
                syntax,
            });
        }
    }
    Ok(kept)
}

/// The enum's description, with a line for each documented variant, and its hidden constants.
pub fn summary(
    data: &DataEnum,
    serde: &Serde,
    doc: Option<TokenStream>,
) -> Result<(Option<TokenStream>, TokenStream)> {
    let variants = variants(data, serde, Direction::Input)?;
    let is_choice = serde.tag.is_none() && variants.iter().all(Variant::is_unit);
    let mut lines = Vec::from_iter(doc);
    let mut constants = quote!(const __ALWAYS_READS: bool = #is_choice;);
    for Variant { name, syntax, .. } in &variants {
        let meaning = docs::description(&syntax.attrs);
        lines.extend(meaning.map(|text| quote!(::core::concat!("- ", #name, ": ", #text))));
        if is_choice && syntax.attrs.iter().any(|a| a.path().is_ident("default")) {
            let annotation = quote!(::picomcp::schema::Annotation);
            constants.extend(
                quote!(const DEFAULT: #annotation<'static> = #annotation::default_text(#name);),
            );
        }
    }
    let description = lines
        .split_first()
        .map(|(first, rest)| quote!(::core::concat!(#first #(, "\n", #rest)*)));
    Ok((description, constants))
}

/// An expression of type `&'static Schema`. What it needs is added to `items`.
pub fn schema(
    item: &DeriveInput,
    data: &DataEnum,
    serde: &Serde,
    direction: Direction,
    owner: &Owner,
    items: &mut TokenStream,
) -> Result<TokenStream> {
    let variants = variants(data, serde, direction)?;
    if variants.is_empty() {
        let message = format!(
            "`{}` has no portable schema: add a variant that is not skipped",
            item.ident
        );
        return Err(Error::new(item.ident.span(), message));
    }
    let mut builder = Builder {
        item,
        serde,
        direction,
        owner,
        items,
    };
    match &serde.tag {
        Some(tag) => builder.tagged(&variants, tag),
        None if serde.untagged => builder.untagged(&variants),
        None => builder.external(&variants),
    }
}

impl Variant<'_> {
    fn is_unit(&self) -> bool {
        matches!(self.syntax.fields, Fields::Unit)
    }
}

struct Builder<'a> {
    item: &'a DeriveInput,
    serde: &'a Serde,
    direction: Direction,
    owner: &'a Owner,
    items: &'a mut TokenStream,
}

impl Builder<'_> {
    /// A unit variant is its name, and any other an object with that name as its one key.
    fn external(&mut self, variants: &[Variant]) -> Result<TokenStream> {
        let (units, others): (Vec<_>, Vec<_>) =
            variants.iter().partition(|variant| variant.is_unit());
        let names = choice(units.iter().copied());
        let mut properties = Vec::new();
        for variant in &others {
            let (name, data) = (&variant.name, self.data(variant, None)?);
            properties.push(
                quote!(::picomcp::schema::derived::property(#name, #data, true, false, "", &[])),
            );
        }
        let object = quote!(&const { ::picomcp::schema::derived::one_member(&const { [#(#properties),*] }) });
        Ok(match (units.is_empty(), others.is_empty()) {
            (_, true) => names,
            (true, _) => object,
            _ => union(&[names, object], None),
        })
    }

    fn untagged(&mut self, variants: &[Variant]) -> Result<TokenStream> {
        if let Some(unit) = variants.iter().find(|variant| variant.is_unit()) {
            let message = "without a tag this variant is `null`, which has no portable schema: use an `Option`";
            return Err(Error::new(unit.syntax.ident.span(), message));
        }
        let schemas = variants.iter().map(|variant| self.data(variant, None));
        Ok(union(&schemas.collect::<Result<Vec<_>>>()?, None))
    }

    /// Each variant is an object that holds its name under `key`.
    fn tagged(&mut self, variants: &[Variant], key: &str) -> Result<TokenStream> {
        let mut schemas = Vec::new();
        for variant in variants {
            let tag = required(key, &choice([variant]));
            schemas.push(match (&self.serde.content, &variant.syntax.fields) {
                (_, Fields::Unit) => self.object(&[tag]),
                (Some(content), _) => {
                    let content = required(content, &self.data(variant, None)?);
                    self.object(&[tag, content])
                }
                (None, Fields::Named(_)) => self.data(variant, Some(tag))?,
                (None, Fields::Unnamed(_)) => {
                    let inner = self.data(variant, None)?;
                    let lifetimes: Vec<_> = self.item.generics.lifetimes().map(|it| &it.lifetime.ident).collect();
                    let counted = rename(inner.clone(), &lifetimes, "static");
                    let derived = quote!(::picomcp::schema::derived);
                    quote!(&const {
                        #derived::with_properties(#inner, &const {
                            #derived::properties_with_tag::<{ #derived::count_with_tag(#counted) }>(#tag, #inner)
                        })
                    })
                }
            });
        }
        Ok(union(&schemas, Some(required(key, &choice(variants)))))
    }

    fn object(&self, properties: &[TokenStream]) -> TokenStream {
        let closed = self
            .serde
            .deny_unknown_fields
            .then(|| quote!(.deny_unknown()));
        quote!(&const { ::picomcp::schema::Schema::object(&const { [#(#properties),*] }) #closed })
    }

    /// The schema of what `variant` holds. Named fields come after `tag`.
    fn data(&mut self, variant: &Variant, tag: Option<TokenStream>) -> Result<TokenStream> {
        let fields = &variant.syntax.fields;
        match (fields, Vec::from_iter(fields).as_slice()) {
            (Fields::Unnamed(_), [only]) => return unnamed::one(only, self.direction),
            (Fields::Unnamed(_), _) => return unnamed::several(fields, self.direction),
            _ => {}
        }
        let mut serde = Serde::parse(&variant.syntax.attrs)?;
        serde.deny_unknown_fields = self.serde.deny_unknown_fields;
        if serde.rename_all.get(self.direction).is_none() {
            serde.rename_all = self.serde.rename_all_fields;
        }
        let object = Object {
            tag,
            ..Object::parse(fields, serde)?
        };
        match self.direction {
            Direction::Input => {
                defaults::input_schema(&object, self.owner, variant.index, self.items)
            }
            Direction::Output => object.schema(Direction::Output),
        }
    }
}

fn choice<'a>(variants: impl IntoIterator<Item = &'a Variant<'a>>) -> TokenStream {
    let names = variants.into_iter().map(|variant| &variant.name);
    quote!(&const { ::picomcp::schema::Schema::choice(&[#(#names),*]) })
}

fn required(name: &str, schema: &TokenStream) -> TokenStream {
    quote!(::picomcp::schema::Property::required(#name, #schema))
}

fn union(variants: &[TokenStream], tag: Option<TokenStream>) -> TokenStream {
    let tag = match tag {
        Some(tag) => quote!(::core::option::Option::Some(&const { #tag })),
        None => quote!(::core::option::Option::None),
    };
    quote!(&const { ::picomcp::schema::derived::union(&const { [#(#variants),*] }, #tag) })
}
