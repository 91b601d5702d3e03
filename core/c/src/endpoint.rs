//! Where an HTTP link is served, and who is let in.

use crate::arena::Arena;
use crate::foreign::{Text, array};
use crate::status::{Result, Status, ensure};
use picomcp::http;

#[repr(C)]
pub struct Token {
    secret: Text,
    principal: Text,
}

#[repr(C)]
pub struct Endpoint {
    path: Text,
    hosts: *const Text,
    host_count: usize,
    origins: *const Text,
    origin_count: usize,
    tokens: *const Token,
    token_count: usize,
    any_ip_address: bool,
}

impl Endpoint {
    pub fn convert(&self, arena: &mut Arena) -> Result<http::Endpoint<'static>> {
        let path = arena.enter(self.path)?;
        ensure(path.starts_with('/'), Status::ErrorTable)?;
        // SAFETY: each pair of fields is an array and its length.
        let (hosts, origins, tokens) = unsafe {
            (
                array(self.hosts, self.host_count)?,
                array(self.origins, self.origin_count)?,
                array(self.tokens, self.token_count)?,
            )
        };
        // Only a null pointer keeps a default. An empty list of tokens admits nobody.
        let mut endpoint = http::Endpoint::new(path);
        if !self.hosts.is_null() {
            endpoint = endpoint.hosts(arena.convert(hosts, |arena, &host| arena.enter(host))?);
        }
        if !self.origins.is_null() {
            endpoint = endpoint.origins(arena.convert(origins, |arena, &it| arena.enter(it))?);
        }
        if !self.tokens.is_null() {
            endpoint = endpoint.tokens(arena.convert(tokens, |_, token| {
                let (secret, principal) = (token.secret.required()?, token.principal.optional()?);
                Ok(http::Token::new(secret, principal))
            })?);
        }
        Ok(match self.any_ip_address {
            true => endpoint.any_ip_address(),
            false => endpoint,
        })
    }
}
