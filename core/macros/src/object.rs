//! Named fields, of a struct or of a tool, as an object's schema.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Fields, Ident, Result, Type};

use crate::docs;
use crate::schema_attributes::{SchemaAttributes, default_annotation, refuse};
use crate::serde_attributes::{Direction, Fallback, Serde};

pub struct Field<'a> {
    pub ident: &'a Ident,
    pub ty: &'a Type,
    pub serde: Serde,
    pub schema: SchemaAttributes,
    /// Whether our code reads the field, and not serde's. Only then can `#[schema(default = ..)]`
    /// supply a value, or `null` stand for a default.
    pub read_directly: bool,
    doc: Option<TokenStream>,
}

pub struct Object<'a> {
    pub fields: Vec<Field<'a>>,
    pub serde: Serde,
    /// A property to put first: the tag of an enum's variant.
    pub tag: Option<TokenStream>,
}

impl<'a> Object<'a> {
    pub fn parse(fields: &'a Fields, serde: Serde) -> Result<Self> {
        let named = fields
            .iter()
            .filter_map(|field| Some((field.ident.as_ref()?, field)));
        let fields = named.map(|(ident, field)| {
            refuse(&field.attrs, "tool", "a variant")?;
            Ok(Field {
                ident,
                ty: &field.ty,
                serde: Serde::parse(&field.attrs)?,
                schema: SchemaAttributes::parse(&field.attrs)?,
                read_directly: false,
                doc: docs::description(&field.attrs),
            })
        });
        Ok(Self {
            fields: fields.collect::<Result<_>>()?,
            serde,
            tag: None,
        })
    }

    /// The fields that are not skipped, with their names on the wire.
    pub fn named(&self, direction: Direction) -> impl Iterator<Item = (String, &Field<'a>)> {
        let case = self.serde.rename_all.get(direction).unwrap_or_default();
        let kept = self
            .fields
            .iter()
            .filter(move |field| !field.serde.skip.get(direction));
        kept.map(move |field| {
            let name = field.serde.rename.get(direction).clone();
            (
                name.unwrap_or_else(|| case.field(&field.ident.unraw().to_string())),
                field,
            )
        })
    }

    /// An expression of type `&'static Schema`, with a property for each field that is not skipped.
    pub fn schema(&self, direction: Direction) -> Result<TokenStream> {
        let mut names = Names::default();
        let mut properties = Vec::from_iter(self.tag.clone());
        for (name, field) in self.named(direction) {
            names.claim(&name, field.ident.span())?;
            properties.push(field.property(&name, direction, self.serde.default.as_ref()));
        }
        let closed = self
            .serde
            .deny_unknown_fields
            .then(|| quote!(.deny_unknown()));
        Ok(
            quote!(&const { ::picomcp::schema::Schema::object(&const { [#(#properties),*] }) #closed }),
        )
    }
}

impl Field<'_> {
    fn property(&self, name: &str, direction: Direction, shared: Option<&Fallback>) -> TokenStream {
        let described = described(self.ty);
        let given = &self.schema;
        let description = given.description.as_ref().map(ToTokens::to_token_stream);
        let description = description
            .or(self.doc.clone())
            .unwrap_or(quote!(#described::DESCRIPTION));
        let annotation = quote!(::picomcp::schema::Annotation);
        let mut annotations: Vec<_> = given
            .title
            .iter()
            .map(|title| quote!(#annotation::title(#title)))
            .collect();
        let (schema, optional) = match direction {
            // Nothing holds a handler to a range or a format, and a result must fit its schema.
            Direction::Output => (
                quote!(#described::OUTPUT_SCHEMA),
                self.serde.sometimes_skipped.to_token_stream(),
            ),
            Direction::Input => {
                let schema = given.limits.apply(quote!(#described::SCHEMA));
                annotations.extend(
                    given
                        .format
                        .iter()
                        .map(|name| quote!(#annotation::format(#name))),
                );
                annotations.extend(
                    given
                        .header
                        .iter()
                        .map(|name| quote!(#annotation::header(#name))),
                );
                annotations.extend(match (&given.default, &self.serde.default) {
                    (Some(value), None | Some(Fallback::Function(_))) => {
                        Some(default_annotation(value, &schema))
                    }
                    (Some(value), Some(Fallback::Trait)) => Some(
                        Error::new_spanned(
                            value,
                            "`#[serde(default)]` gives the type's own default, \
                            which the schema shows already: remove one of the two",
                        )
                        .into_compile_error(),
                    ),
                    (None, Some(Fallback::Trait)) => Some(quote!(#described::DEFAULT)),
                    (None, _) => None,
                });
                let supplied = self.read_directly && given.default.is_some();
                let optional = match shared {
                    _ if supplied || self.serde.default.is_some() => quote!(true),
                    Some(_) if !self.read_directly => quote!(true),
                    // On a tool's variant, it stands for the default of each field that has one.
                    Some(Fallback::Trait) => probe(self.ty, quote!(HAS_DEFAULT)),
                    Some(Fallback::Function(_)) | None => quote!(false),
                };
                (schema, optional)
            }
        };
        let read_directly = self.read_directly;
        quote_spanned! {self.ident.span()=>
            ::picomcp::schema::derived::property(
                #name,
                #schema,
                #optional | #described::OPTIONAL,
                #read_directly | #described::OPTIONAL,
                #description,
                &const { [#(#annotations),*] },
            )
        }
    }
}

/// The path to the constants of `ty`, spanned so that a type without a schema is pointed at.
pub fn described(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as ::picomcp::schema::Describe>)
}

/// An expression that uses `item` of the `Probe` for `ty`.
pub fn probe(ty: impl ToTokens, item: TokenStream) -> TokenStream {
    quote!(({
        #[allow(unused_imports)]
        use ::picomcp::schema::derived::NoDefault as _;
        ::picomcp::schema::derived::Probe::<#ty>::#item
    }))
}

/// Wire names that must differ.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn claim(&mut self, name: &str, span: Span) -> Result<()> {
        if self.0.insert(name.to_owned()) {
            return Ok(());
        }
        Err(Error::new(
            span,
            format!("the name `{name}` is used twice: rename one"),
        ))
    }
}
