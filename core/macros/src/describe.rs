//! `#[derive(Describe)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Field, Fields, Result, parse_quote};

use crate::docs;
use crate::object::{Names, Object, described};
use crate::schema_attributes::{SchemaAttributes, refuse};
use crate::serde_attributes::{Direction, Serde};

/// The values of the trait's constants. `None` keeps the trait's own.
struct Constants {
    input: TokenStream,
    output: TokenStream,
    description: Option<TokenStream>,
    default: Option<TokenStream>,
}

pub fn expand(item: &DeriveInput) -> Result<TokenStream> {
    refuse(&item.attrs, "schema", "a field")?;
    let serde = Serde::parse(&item.attrs)?;
    let doc = docs::description(&item.attrs);
    let Constants {
        input,
        output,
        description,
        default,
    } = match &item.data {
        Data::Enum(data) => choice(item, data, &serde, doc)?,
        Data::Struct(data) => match (&data.fields, Vec::from_iter(&data.fields).as_slice()) {
            (Fields::Unnamed(_), [inner]) => wrapper(inner, doc)?,
            (_, [inner]) if serde.transparent => wrapper(inner, doc)?,
            (Fields::Named(_), _) if !serde.transparent => {
                object(&Object::parse(&data.fields, serde)?, doc)?
            }
            (Fields::Named(_), _) => {
                return Err(unfit(item, "a transparent struct must have just one field"));
            }
            (Fields::Unnamed(_), _) => {
                return Err(unfit(item, "give the fields names, or use an array"));
            }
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
    let default = default
        .map(|value| quote!(const DEFAULT: ::picomcp::schema::Annotation<'static> = #value;));

    let mut generics = item.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter
            .bounds
            .push(parse_quote!(::picomcp::schema::Describe));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let name = &item.ident;
    // An associated constant is evaluated only when used, and not by `cargo check`.
    let is_concrete = generics.lifetimes().count() == generics.params.len();
    let evaluate = is_concrete.then(|| quote! {
        const _: &::picomcp::schema::Schema<'static> = <#name as ::picomcp::schema::Describe>::SCHEMA;
    });
    Ok(quote! {
        #[automatically_derived]
        #[allow(clippy::all, clippy::pedantic)]
        impl #parameters ::picomcp::schema::Describe for #name #arguments #bounds {
            const SCHEMA: &'static ::picomcp::schema::Schema<'static> = #input;
            const OUTPUT_SCHEMA: &'static ::picomcp::schema::Schema<'static> = #output;
            #description
            #default
        }
        #evaluate
    })
}

fn unfit(item: &DeriveInput, advice: &str) -> Error {
    let name = &item.ident;
    Error::new(
        name.span(),
        format!("`{name}` has no portable schema: {advice}"),
    )
}

fn object(object: &Object, description: Option<TokenStream>) -> Result<Constants> {
    Ok(Constants {
        input: object.schema(Direction::Input)?,
        output: object.schema(Direction::Output)?,
        description,
        default: None,
    })
}

/// A newtype, which is its field on the wire.
fn wrapper(field: &Field, doc: Option<TokenStream>) -> Result<Constants> {
    Serde::parse(&field.attrs)?;
    let attributes = SchemaAttributes::parse(&field.attrs)?;
    if let Some(annotation) = attributes.first_annotation() {
        let message = "a newtype takes only `range`, `length` and `items`: move this to the field that uses it";
        return Err(Error::new_spanned(annotation, message));
    }
    let ty = &field.ty;
    let inner = described(ty);
    let present = quote_spanned!(ty.span()=> ::picomcp::schema::derived::never_absent::<#ty>);
    Ok(Constants {
        input: attributes.limits.apply(quote!(#present(#inner::SCHEMA))),
        output: quote!(#present(#inner::OUTPUT_SCHEMA)),
        description: doc.or(Some(quote!(#inner::DESCRIPTION))),
        default: None,
    })
}

fn choice(
    item: &DeriveInput,
    data: &DataEnum,
    serde: &Serde,
    doc: Option<TokenStream>,
) -> Result<Constants> {
    let mut lines = Vec::from_iter(doc);
    let mut default = None;
    let mut schema = |direction| {
        let case = serde.rename_all.get(direction).unwrap_or_default();
        let mut taken = Names::default();
        let mut names = Vec::new();
        for variant in &data.variants {
            refuse(&variant.attrs, "schema", "a field")?;
            let serde = Serde::parse(&variant.attrs)?;
            if *serde.skip.get(direction) {
                continue;
            }
            if !matches!(variant.fields, Fields::Unit) {
                let message = "a variant with data has no portable schema: use a struct with a unit enum \
                               and `Option` fields, or a tool for each case";
                return Err(Error::new_spanned(&variant.fields, message));
            }
            let name = serde.rename.get(direction).clone();
            let name = name.unwrap_or_else(|| case.variant(&variant.ident.unraw().to_string()));
            taken.claim(&name, variant.ident.span())?;
            if direction == Direction::Input {
                let meaning = docs::description(&variant.attrs);
                lines.extend(meaning.map(|text| quote!(::core::concat!("- ", #name, ": ", #text))));
                if variant.attrs.iter().any(|a| a.path().is_ident("default")) {
                    default = Some(quote!(::picomcp::schema::Annotation::default_text(#name)));
                }
            }
            names.push(name);
        }
        if names.is_empty() {
            return Err(unfit(item, "add a variant that is not skipped"));
        }
        Ok(quote!(&::picomcp::schema::Schema::choice(&[#(#names),*])))
    };
    let (input, output) = (schema(Direction::Input)?, schema(Direction::Output)?);
    let description = lines
        .split_first()
        .map(|(first, rest)| quote!(::core::concat!(#first #(, "\n", #rest)*)));
    Ok(Constants {
        input,
        output,
        description,
        default,
    })
}
