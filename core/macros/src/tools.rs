//! `#[derive(Tools)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Data, DeriveInput, Error, Expr, ExprLit, Fields, GenericParam, Ident, Lit, PathSegment, Result,
    Type, Variant,
};

use crate::defaults::{self, Owner};
use crate::lifetimes::rename;
use crate::object::{Field, Object, described, probe};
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
    /// For each part whose type may refuse it: a constant that says whether it may, and an
    /// expression that tries to read it from `__arguments`.
    trials: Vec<(TokenStream, TokenStream)>,
}

/// The enum that is being derived.
struct Set<'a> {
    name: &'a Ident,
    lifetimes: &'a [&'a Ident],
    serde: Serde,
    owner: Owner,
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
    let lifetimes: Vec<_> = item
        .generics
        .lifetimes()
        .map(|parameter| &parameter.lifetime.ident)
        .collect();
    let statics = lifetimes.iter().map(|_| quote!('static));
    let shared = Set {
        name: set,
        lifetimes: &lifetimes,
        serde: Serde::parse(&item.attrs)?,
        owner: Owner {
            parameters: TokenStream::new(),
            ty: quote!(#set<#(#statics),*>),
            bounds: TokenStream::new(),
            is_generic: false,
            is_packed: false,
        },
    };
    let entries = data
        .variants
        .iter()
        .enumerate()
        .map(|(index, variant)| entry(&shared, index, variant));
    let entries = entries.collect::<Result<Vec<_>>>()?;

    let constants = entries
        .iter()
        .map(|entry| rename(entry.constants.clone(), &lifetimes, "static"));
    let sets = entries
        .iter()
        .map(|entry| rename(entry.tools.clone(), &lifetimes, "static"));
    let parses = entries
        .iter()
        .map(|entry| rename(entry.parse.clone(), &lifetimes, "__request"));
    let request = lifetimes.iter().map(|_| quote!('__request));
    let (parameters, arguments, bounds) = item.generics.split_for_impl();
    let list = quote_spanned! {set.span()=>
        const __LIST: &[::picomcp::Tool<'static>] =
            &::picomcp::tool_set::join::<{ ::picomcp::tool_set::count(__SETS) }>(__SETS);
    };
    Ok(quote! {
        #[allow(unused_parens, clippy::all, clippy::pedantic)]
        const _: () = {
            #(#constants)*
            const __SETS: &[&[::picomcp::Tool<'static>]] = &[#(#sets),*];
            #list

            #[automatically_derived]
            impl #parameters ::picomcp::Tools for #set #arguments #bounds {
                type Call<'__request> = #set<#(#request),*>;

                const LIST: &'static [::picomcp::Tool<'static>] = __LIST;

                #[inline]
                fn parse<'__request>(
                    __name: &str,
                    __arguments: ::picomcp::json::Value<'__request>,
                ) -> ::core::option::Option<Self::Call<'__request>> {
                    <Self as ::picomcp::Tools>::__parse(__name, __arguments, ::picomcp::schema::derived::Indexed::NONE)
                }

                #[::picomcp::schema::derived::for_speed(inline)]
                #[::picomcp::schema::derived::for_size(inline(never))]
                fn __parse<'__request>(
                    __name: &str,
                    __arguments: ::picomcp::json::Value<'__request>,
                    __indexed: ::picomcp::schema::derived::Indexed<'__request>,
                ) -> ::core::option::Option<Self::Call<'__request>> {
                    #(#parses)*
                    ::core::option::Option::None
                }
            }
        };
    })
}

fn entry(set: &Set, index: usize, variant: &Variant) -> Result<Entry> {
    let (set_name, shared) = (set.name, &set.serde);
    refuse(&variant.attrs, "schema", "a field")?;
    let attributes = ToolAttributes::parse(&variant.attrs)?;
    let mut serde = Serde::parse(&variant.attrs)?;
    let ident = &variant.ident;
    let path = quote!(#set_name::#ident);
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
    let mut items = TokenStream::new();
    let Arguments {
        schema,
        call,
        description,
        trials,
    } = match (&variant.fields, given) {
        (Fields::Unnamed(_), _) => whole(&path, only_type(variant)?, given)?,
        (Fields::Unit, Some(given)) => Arguments {
            schema: given_schema(given),
            call: path,
            description: None,
            trials: Vec::new(),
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
            let mut object = Object::parse(fields, serde)?;
            for field in &mut object.fields {
                field.read_directly = true;
            }
            let schema = defaults::input_schema(&object, &set.owner, index, &mut items)?;
            by_field(&path, &object, schema, &input)
        }
    };
    let schema = with_trials(set, index, schema, trials, &mut items);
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
            #items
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

/// `schema`, made to refuse what does not deserialize if the types leave that open.
fn with_trials(
    set: &Set,
    index: usize,
    schema: TokenStream,
    trials: Vec<(TokenStream, TokenStream)>,
    items: &mut TokenStream,
) -> TokenStream {
    if trials.is_empty() {
        return schema;
    }
    let (needs, reads): (Vec<_>, Vec<_>) = trials.into_iter().unzip();
    let reads = reads
        .into_iter()
        .map(|read| rename(read, set.lifetimes, "__request"));
    let (ty, derived) = (&set.owner.ty, quote!(::picomcp::schema::derived));
    items.extend(quote! {
        #[automatically_derived]
        impl #derived::Arguments<#index> for #ty {
            const UNCHECKED: &'static ::picomcp::schema::Schema<'static> = #schema;

            fn try_read<'__request>(
                __arguments: ::picomcp::json::Value<'__request>,
            ) -> ::core::result::Result<(), #derived::Refusal> {
                #(if const { #needs } {
                    #reads?;
                })*
                ::core::result::Result::Ok(())
            }
        }
    });
    quote! {
        if #(#needs)|* {
            &const { #derived::with_reading::<#ty, #index>() }
        } else {
            <#ty as #derived::Arguments<#index>>::UNCHECKED
        }
    }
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
            if let ::core::option::Option::Some(__call) = #inner::__parse(__name, __arguments, __indexed) {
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
    let need = match given {
        Some(_) => quote!(true),
        None => quote!(!#described::__ALWAYS_READS),
    };
    let trial = quote_spanned!(ty.span()=> ::picomcp::schema::derived::try_read::<#ty>);
    Ok(Arguments {
        trials: Vec::from_iter((!is_view).then(|| (need, quote!(#trial(__arguments))))),
        schema: given.map_or_else(|| schema_of(ty, quote!(SCHEMA)), given_schema),
        call: quote!(#path(#value)),
        description: given.is_none().then(|| quote!(#described::DESCRIPTION)),
    })
}

/// The variant's own fields are the arguments. The names in its schema serve to find them, which
/// takes less flash than serde's code for a struct.
fn by_field(path: &TokenStream, object: &Object, schema: TokenStream, input: &Ident) -> Arguments {
    let mut count = 0usize;
    let mut initializers = Vec::new();
    for field in &object.fields {
        let (ident, ty) = (field.ident, field.ty);
        let fallback = fallback(field, object.serde.default.as_ref());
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
        quote!(let __fields = ::picomcp::schema::derived::Fields::<#count>::new(#input, &__arguments, __indexed);)
    });
    let trials = object
        .named(Direction::Input)
        .map(|(name, Field { ty, .. })| {
            let described = described(ty);
            let trial =
                quote_spanned!(ty.span()=> ::picomcp::schema::derived::try_read_member::<#ty>);
            (
                quote!(!#described::__ALWAYS_READS),
                quote!(#trial(__arguments, #name)),
            )
        });
    Arguments {
        schema,
        call: quote!({ #gather #path { #(#initializers),* } }),
        description: None,
        trials: trials.collect(),
    }
}

/// The value of a field that the call leaves out, unless that is `None` or an error.
fn fallback(field: &Field, shared: Option<&Fallback>) -> Option<TokenStream> {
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
        (None, None) if matches!(shared, Some(Fallback::Trait)) => {
            let value = probe(field.ty, quote!(value()));
            Some(quote!(#value?))
        }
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
