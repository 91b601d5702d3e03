//! `#[derive(Tools)]`.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Data, DeriveInput, Error, Expr, ExprLit, Fields, GenericParam, Ident, Lit, PathSegment, Result,
    Type, Variant,
};

use crate::object::{Field, Object, described};
use crate::schema_attributes::refuse;
use crate::serde_attributes::{Direction, Fallback, Serde};
use crate::tool_attributes::ToolAttributes;
use crate::{case, docs};

/// What one variant adds to the implementation.
struct Entry {
    /// Constants that the other two refer to.
    constants: TokenStream,
    /// An expression of type `&[Tool]`.
    tools: TokenStream,
    /// A statement of `parse`, which returns if `__name` is one of these tools.
    parse: TokenStream,
}

/// How a tool takes its arguments.
struct Arguments {
    schema: TokenStream,
    /// An expression that builds the variant from `__arguments`, and may use `?`.
    call: TokenStream,
    description: Option<TokenStream>,
}

pub fn expand(item: &DeriveInput) -> Result<TokenStream> {
    let set = &item.ident;
    let Data::Enum(data) = &item.data else {
        return Err(Error::new(
            set.span(),
            "derive `Tools` on an enum, with a variant for each tool",
        ));
    };
    if let Some(parameter) = item
        .generics
        .params
        .iter()
        .find(|p| !matches!(p, GenericParam::Lifetime(_)))
    {
        return Err(Error::new_spanned(
            parameter,
            "a set of tools can have lifetimes only: name the type or constant itself",
        ));
    }
    refuse(&item.attrs, "tool", "a variant")?;
    refuse(&item.attrs, "schema", "a field")?;
    let serde = Serde::parse(&item.attrs)?;
    let entries = data
        .variants
        .iter()
        .enumerate()
        .map(|(index, variant)| entry(set, &serde, index, variant));
    let entries = entries.collect::<Result<Vec<_>>>()?;

    let lifetimes: Vec<_> = item
        .generics
        .lifetimes()
        .map(|parameter| &parameter.lifetime.ident)
        .collect();
    let constants = entries
        .iter()
        .map(|entry| make_static(entry.constants.clone(), &lifetimes));
    let sets = entries
        .iter()
        .map(|entry| make_static(entry.tools.clone(), &lifetimes));
    let parses = entries.iter().map(|entry| &entry.parse);
    let request = lifetimes.iter().map(|_| quote!('__request));
    let (parameters, arguments, bounds) = item.generics.split_for_impl();
    let list = quote_spanned! {set.span()=>
        const __LIST: &[::picomcp::Tool<'static>] =
            &::picomcp::tool_set::join::<{ ::picomcp::tool_set::count(__SETS) }>(__SETS);
    };
    Ok(quote! {
        #[allow(clippy::all, clippy::pedantic)]
        const _: () = {
            #(#constants)*
            const __SETS: &[&[::picomcp::Tool<'static>]] = &[#(#sets),*];
            #list

            #[automatically_derived]
            impl #parameters ::picomcp::Tools for #set #arguments #bounds {
                type Call<'__request> = #set<#(#request),*>;

                const LIST: &'static [::picomcp::Tool<'static>] = __LIST;

                #[::picomcp::schema::derived::for_speed(inline)]
                #[::picomcp::schema::derived::for_size(inline(never))]
                fn parse<'__request>(
                    __name: &str,
                    __arguments: ::picomcp::json::Value<'__request>,
                ) -> ::core::option::Option<Self::Call<'__request>> {
                    #(#parses)*
                    ::core::option::Option::None
                }
            }
        };
    })
}

fn entry(set: &Ident, shared: &Serde, index: usize, variant: &Variant) -> Result<Entry> {
    refuse(&variant.attrs, "schema", "a field")?;
    let attributes = ToolAttributes::parse(&variant.attrs)?;
    let mut serde = Serde::parse(&variant.attrs)?;
    let ident = &variant.ident;
    let path = quote!(#set::#ident);
    if *serde.skip.get(Direction::Input) {
        let nothing = TokenStream::new;
        return Ok(Entry {
            constants: nothing(),
            tools: quote!(&[]),
            parse: nothing(),
        });
    }
    if attributes.flatten {
        return flattened(&path, variant);
    }

    let name = attributes.name.as_ref().map_or_else(
        || default_name(ident, &serde, shared).into_token_stream(),
        ToTokens::to_token_stream,
    );
    let (input, tool) = (
        format_ident!("__INPUT_{index}"),
        format_ident!("__TOOL_{index}"),
    );
    let given = attributes.input_schema.as_ref();
    let Arguments {
        schema,
        call,
        description,
    } = match (&variant.fields, given) {
        (Fields::Unnamed(_), _) => whole(&path, only_type(variant)?, given)?,
        (Fields::Unit, Some(given)) => Arguments {
            schema: given_schema(given),
            call: path,
            description: None,
        },
        (Fields::Named(_), Some(given)) => {
            let message = "named fields make their own schema: to give one, write the variant as `Name(json::Value<'a>)`";
            return Err(Error::new_spanned(given, message));
        }
        (fields, None) => {
            serde.deny_unknown_fields |= shared.deny_unknown_fields;
            if serde.rename_all.get(Direction::Input).is_none() {
                serde.rename_all = shared.rename_all_fields;
            }
            by_field(&path, Object::parse(fields, serde)?, &input)?
        }
    };
    let description = attributes
        .description
        .map(ToTokens::into_token_stream)
        .or(docs::description(&variant.attrs))
        .or(description)
        .into_iter();
    let output = attributes
        .output
        .as_ref()
        .map(|ty| schema_of(ty, quote!(OUTPUT_SCHEMA)));
    let output = output
        .or(attributes.output_schema.as_ref().map(given_schema))
        .into_iter();
    let settings = &attributes.settings;
    let built = quote!(::picomcp::Tool::new(#name, #input) #(.description(#description))* #(.output(#output))* #(#settings)*);
    Ok(Entry {
        constants: quote_spanned! {ident.span()=>
            const #input: &::picomcp::schema::Schema<'static> = #schema;
            const #tool: ::picomcp::Tool<'static> = ::picomcp::tool_set::checked(#built);
        },
        tools: quote!(&[#tool]),
        parse: quote! {
            if ::picomcp::schema::derived::is_named(__name, const { #tool.name() }) {
                return ::core::option::Option::Some(#call);
            }
        },
    })
}

fn default_name(variant: &Ident, own: &Serde, shared: &Serde) -> String {
    let written = variant.unraw().to_string();
    match (
        own.rename.get(Direction::Input),
        shared.rename_all.get(Direction::Input),
    ) {
        (Some(name), _) => name.clone(),
        (None, Some(case)) => case.variant(&written),
        (None, None) => case::tool_name(&written),
    }
}

fn flattened(path: &TokenStream, variant: &Variant) -> Result<Entry> {
    let ty = only_type(variant)?;
    let inner = quote_spanned!(ty.span()=> <#ty as ::picomcp::Tools>);
    Ok(Entry {
        constants: TokenStream::new(),
        tools: quote!(#inner::LIST),
        parse: quote! {
            if let ::core::option::Option::Some(__call) = #inner::parse(__name, __arguments) {
                return ::core::option::Option::Some(#path(__call));
            }
        },
    })
}

fn only_type(variant: &Variant) -> Result<&Type> {
    match Vec::from_iter(&variant.fields).as_slice() {
        [field] if field.ident.is_none() => {
            refuse(&field.attrs, "schema", "a named field")?;
            refuse(&field.attrs, "tool", "a variant")?;
            Serde::parse(&field.attrs)?;
            Ok(&field.ty)
        }
        _ => {
            let message = "write `Name { field: Type }` for a tool's arguments, or `Name(Type)` \
                           for a struct of them or a set to flatten";
            Err(Error::new(variant.ident.span(), message))
        }
    }
}

/// One type holds all the arguments.
fn whole(path: &TokenStream, ty: &Type, given: Option<&Expr>) -> Result<Arguments> {
    let is_view =
        last_segment(ty).is_some_and(|last| last.ident == "Value" && !last.arguments.is_empty());
    if is_view && given.is_none() {
        let message = "a `Value` has no schema of its own: add `#[tool(input_schema = ..)]`";
        return Err(Error::new_spanned(ty, message));
    }
    let value = if is_view {
        quote!(__arguments)
    } else {
        deserialize(&format_ident!("__arguments"), ty)
    };
    let described = described(ty);
    Ok(Arguments {
        schema: given.map_or_else(|| schema_of(ty, quote!(SCHEMA)), given_schema),
        call: quote!(#path(#value)),
        description: given.is_none().then(|| quote!(#described::DESCRIPTION)),
    })
}

/// The variant's own fields are the arguments. The names in its schema serve to find them, which
/// takes less flash than serde's code for a struct.
fn by_field(path: &TokenStream, mut object: Object, input: &Ident) -> Result<Arguments> {
    let mut count = 0usize;
    let mut initializers = Vec::new();
    for field in &mut object.fields {
        field.read_directly = true;
        let (ident, ty, fallback) = (field.ident, field.ty, fallback(field));
        let value = if *field.serde.skip.get(Direction::Input) {
            fallback.unwrap_or(quote!(::core::default::Default::default()))
        } else {
            let fields = quote!(__fields);
            let read = quote_spanned!(ty.span()=> #fields.read(#count)?);
            count += 1;
            fallback.map_or(read.clone(), |fallback| {
                quote!(if let ::core::option::Option::Some(__given) = #read { __given } else { #fallback })
            })
        };
        initializers.push(quote!(#ident: #value));
    }
    let gather = (count > 0).then(|| {
        quote!(let __fields = ::picomcp::schema::derived::Fields::<#count>::new(#input, &__arguments);)
    });
    Ok(Arguments {
        schema: object.schema(Direction::Input)?,
        call: quote!({ #gather #path { #(#initializers),* } }),
        description: None,
    })
}

/// The value of a field that the call leaves out, unless that is `None` or an error.
fn fallback(field: &Field) -> Option<TokenStream> {
    match (&field.serde.default, &field.schema.default) {
        (Some(Fallback::Trait), _) => Some(quote!(::core::default::Default::default())),
        (Some(Fallback::Function(function)), _) => Some(quote!(#function())),
        (None, Some(_)) if last_segment(field.ty).is_some_and(|last| last.ident == "Option") => {
            None
        }
        (
            None,
            Some(
                text @ Expr::Lit(ExprLit {
                    lit: Lit::Str(_), ..
                }),
            ),
        ) => Some(quote!(::picomcp::schema::derived::from_text(#text)?)),
        (None, Some(value)) => Some(value.to_token_stream()),
        (None, None) => None,
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ty {
        Type::Path(ty) => ty.path.segments.last(),
        Type::Group(group) => last_segment(&group.elem),
        _ => None,
    }
}

fn deserialize(value: &Ident, ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> ::picomcp::schema::derived::read(&#value)?)
}

fn schema_of(ty: &Type, constant: TokenStream) -> TokenStream {
    let described = described(ty);
    quote_spanned!(ty.span()=> ::picomcp::schema::derived::never_absent::<#ty>(#described::#constant))
}

fn given_schema(given: &Expr) -> TokenStream {
    quote_spanned!(given.span()=> &const { ::picomcp::schema::derived::Given(#given).schema() })
}

/// Replaces the enum's `lifetimes`, so that its types can be named outside its `impl`.
fn make_static(tokens: TokenStream, lifetimes: &[&Ident]) -> TokenStream {
    let mut after_apostrophe = false;
    let replace = |token| {
        let is_lifetime = std::mem::replace(
            &mut after_apostrophe,
            matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(name) if is_lifetime && lifetimes.contains(&&name) => {
                Ident::new("static", name.span()).into()
            }
            TokenTree::Group(group) => {
                let mut changed =
                    Group::new(group.delimiter(), make_static(group.stream(), lifetimes));
                changed.set_span(group.span());
                changed.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}
