//! `#[derive(Describe)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DeriveInput, Error, Field, Fields, Member, Result, parse_quote};

use crate::defaults::{self, Owner};
use crate::object::{Object, described};
use crate::schema_attributes::{SchemaAttributes, refuse};
use crate::serde_attributes::{Direction, Serde};
use crate::{docs, enums, unnamed};

/// What goes into the implementation.
struct Parts {
    input: TokenStream,
    output: TokenStream,
    description: Option<TokenStream>,
    /// The trait's hidden items.
    rest: TokenStream,
}

pub fn expand(item: &DeriveInput) -> Result<TokenStream> {
    refuse(&item.attrs, "schema", "a field")?;
    let serde = Serde::parse_on(&item.attrs, matches!(item.data, Data::Enum(_)))?;
    let doc = docs::description(&item.attrs);
    let mut generics = item.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter
            .bounds
            .push(parse_quote!(::picomcp::schema::Describe));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let name = &item.ident;
    let owner = Owner {
        parameters: parameters.to_token_stream(),
        ty: quote!(#name #arguments),
        bounds: bounds.to_token_stream(),
        is_generic: generics.lifetimes().count() != generics.params.len(),
        is_packed: item.attrs.iter().any(is_packed),
    };
    let mut items = TokenStream::new();
    let Parts {
        input,
        output,
        description,
        rest,
    } = match &item.data {
        Data::Enum(data) => {
            let mut schema =
                |direction| enums::schema(item, data, &serde, direction, &owner, &mut items);
            let (input, output) = (schema(Direction::Input)?, schema(Direction::Output)?);
            let (description, rest) = enums::summary(data, &serde, doc)?;
            Parts {
                input,
                output,
                description,
                rest,
            }
        }
        Data::Struct(data) => match (&data.fields, Vec::from_iter(&data.fields).as_slice()) {
            (Fields::Unnamed(_), [inner]) => wrapper(inner, doc, &owner)?,
            (_, [inner]) if serde.transparent => wrapper(inner, doc, &owner)?,
            (_, _) if serde.transparent => {
                return Err(unfit(item, "a transparent struct must have just one field"));
            }
            (Fields::Named(_), _) => object(
                &Object::parse(&data.fields, serde)?,
                doc,
                &owner,
                &mut items,
            )?,
            (Fields::Unnamed(_), _) => tuple(&data.fields, doc, &owner)?,
            (Fields::Unit, _) => {
                return Err(unfit(
                    item,
                    "write `{}` after the name, for an empty object",
                ));
            }
        },
        Data::Union(_) => return Err(unfit(item, "use a struct")),
    };
    let description = description.map(|text| quote!(const DESCRIPTION: &'static str = #text;));
    // An associated constant is evaluated only when used, and not by `cargo check`.
    let evaluate = (!owner.is_generic).then(|| quote! {
        const _: &::picomcp::schema::Schema<'static> = <#name as ::picomcp::schema::Describe>::SCHEMA;
    });
    Ok(quote! {
        #[automatically_derived]
        #[allow(deprecated, unused_parens, clippy::all, clippy::pedantic)]
        impl #parameters ::picomcp::schema::Describe for #name #arguments #bounds {
            const SCHEMA: &'static ::picomcp::schema::Schema<'static> = #input;
            const OUTPUT_SCHEMA: &'static ::picomcp::schema::Schema<'static> = #output;
            #description
            #rest
        }
        #items
        #evaluate
    })
}

fn is_packed(attribute: &Attribute) -> bool {
    attribute.path().is_ident("repr") && attribute.to_token_stream().to_string().contains("packed")
}

fn unfit(item: &DeriveInput, advice: &str) -> Error {
    let name = &item.ident;
    Error::new(
        name.span(),
        format!("`{name}` has no portable schema: {advice}"),
    )
}

fn object(
    object: &Object,
    description: Option<TokenStream>,
    owner: &Owner,
    items: &mut TokenStream,
) -> Result<Parts> {
    // Naming a field hides from the compiler that it is unused, so name no more than matter.
    let fields = object
        .named(Direction::Input)
        .filter(|(_, field)| field.schema.limits.are_given() || !is_primitive(field.ty));
    let fields = fields.map(|(name, field)| {
        let (ident, described) = (field.ident, described(field.ty));
        let fits = quote!(::picomcp::schema::derived::property_schema(__schema, #name)
            .is_none_or(|__schema| #described::__fits(&self.#ident, __schema)));
        (narrows(field.ty, &field.schema), fits)
    });
    Ok(Parts {
        input: defaults::input_schema(object, owner, 0, items)?,
        output: object.schema(Direction::Output)?,
        description,
        rest: fitting(fields.collect(), owner),
    })
}

/// Whether `ty` is spelt with nothing but the language's own types, which have no `range`.
fn is_primitive(ty: &syn::Type) -> bool {
    const NAMES: &str =
        "bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64 char str String Option Vec";
    let text = ty.to_token_stream().to_string();
    let mut words = text
        .split([' ', '<', '>', '&'])
        .filter(|word| !word.is_empty());
    words.all(|word| word.starts_with('\'') || NAMES.split(' ').any(|name| name == word))
}

/// A newtype, which is its field on the wire.
fn wrapper(field: &Field, doc: Option<TokenStream>, owner: &Owner) -> Result<Parts> {
    let inner = described(&field.ty);
    let member = field.ident.clone().map_or(Member::from(0), Member::Named);
    let narrows = narrows(&field.ty, &SchemaAttributes::parse(&field.attrs)?);
    Ok(Parts {
        input: unnamed::one(field, Direction::Input)?,
        output: unnamed::one(field, Direction::Output)?,
        description: doc.or(Some(quote!(#inner::DESCRIPTION))),
        rest: fitting(
            vec![(narrows, quote!(#inner::__fits(&self.#member, __schema)))],
            owner,
        ),
    })
}

fn tuple(fields: &Fields, description: Option<TokenStream>, owner: &Owner) -> Result<Parts> {
    let mut checks = Vec::new();
    for (member, field) in fields.members().zip(fields) {
        if !Serde::parse(&field.attrs)?.skip.get(Direction::Input) {
            let (inner, schema) = (described(&field.ty), unnamed::one(field, Direction::Input)?);
            let narrows = narrows(&field.ty, &SchemaAttributes::parse(&field.attrs)?);
            checks.push((
                narrows,
                quote!(#inner::__fits(&self.#member, const { #schema })),
            ));
        }
    }
    Ok(Parts {
        input: unnamed::several(fields, Direction::Input)?,
        output: unnamed::several(fields, Direction::Output)?,
        description,
        rest: fitting(checks, owner),
    })
}

/// A constant that says whether the field's schema excludes some values of its type.
fn narrows(ty: &syn::Type, attributes: &SchemaAttributes) -> TokenStream {
    let (is_limited, described) = (attributes.limits.are_given(), described(ty));
    quote!((#is_limited | #described::__NARROWS))
}

/// `__NARROWS` and `__fits`, from the same of each field.
fn fitting(fields: Vec<(TokenStream, TokenStream)>, owner: &Owner) -> TokenStream {
    let (narrows, fits): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    if owner.is_packed {
        return TokenStream::new();
    }
    quote! {
        const __NARROWS: bool = false #(| #narrows)*;

        fn __fits(&self, __schema: &::picomcp::schema::Schema<'_>) -> bool {
            true #(&& #fits)*
        }
    }
}
