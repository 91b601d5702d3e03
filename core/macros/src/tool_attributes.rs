//! The `#[tool(..)]` attributes of a variant.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Expr, Result, Token, Type, parse_quote};

use crate::schema_attributes::set_once;

const HINTS: [&str; 4] = ["read_only", "destructive", "idempotent", "open_world"];

#[derive(Default)]
pub struct ToolAttributes {
    pub flatten: bool,
    pub name: Option<Expr>,
    pub description: Option<Expr>,
    pub input_schema: Option<Expr>,
    pub output: Option<Type>,
    pub output_schema: Option<Expr>,
    /// Calls of `Tool`'s builder that need nothing more than the attribute's own value.
    pub settings: Vec<TokenStream>,
}

impl ToolAttributes {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut tool = Self::default();
        let mut keys = Vec::new();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("tool")) {
            attribute.parse_nested_meta(|meta| {
                let key = meta.path.require_ident()?;
                if keys.contains(key) {
                    return Err(meta.error("this is given twice: remove one"));
                }
                keys.push(key.clone());
                match key.to_string().as_str() {
                    "flatten" => tool.flatten = true,
                    "name" => set_once(&mut tool.name, &meta)?,
                    "description" => set_once(&mut tool.description, &meta)?,
                    "input_schema" => set_once(&mut tool.input_schema, &meta)?,
                    "output" => set_once(&mut tool.output, &meta)?,
                    "output_schema" => set_once(&mut tool.output_schema, &meta)?,
                    "meta" => {
                        let json: Expr = meta.value()?.parse()?;
                        tool.settings.push(quote!(.meta(&const { ::picomcp::tool_set::meta(#json) })));
                    }
                    name if HINTS.contains(&name) || name == "title" || name == "icons" => {
                        let is_bare_hint = HINTS.contains(&name) && !meta.input.peek(Token![=]);
                        let value: Expr = if is_bare_hint { parse_quote!(true) } else { meta.value()?.parse()? };
                        tool.settings.push(quote!(.#key(#value)));
                    }
                    _ => {
                        return Err(meta.error(
                            "expected `name`, `title`, `description`, `read_only`, `destructive`, `idempotent`, \
                             `open_world`, `icons`, `meta`, `output`, `input_schema`, `output_schema` or `flatten`",
                        ));
                    }
                }
                if tool.flatten && keys.len() > 1 {
                    return Err(meta.error("`flatten` stands alone: put the rest on the inner set's own variants"));
                }
                if tool.output.is_some() && tool.output_schema.is_some() {
                    return Err(meta.error("give `output` or `output_schema`, not both"));
                }
                Ok(())
            })?;
        }
        Ok(tool)
    }
}
