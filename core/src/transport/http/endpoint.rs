//! Where the server listens, and who may speak to it.

use super::text::{after, decimal, is};
use core::fmt;
use subtle::ConstantTimeEq;

/// The path at which MCP is served, and who is let in. Most are a `static`.
///
/// A new one admits only loopback names in `Host` and `Origin`. That check keeps a web page from
/// reaching the server through the user's browser. Only [`tokens`](Self::tokens) keep out other
/// programs on the network.
///
/// ```
/// use picomcp::http::{Endpoint, Token};
///
/// # let secret = "read from the board's storage";
/// let tokens = [Token::new(secret, "owner")];
/// let endpoint = Endpoint::new("/mcp").hosts(&["door.local"]).any_ip_address().tokens(&tokens);
/// ```
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Endpoint<'a> {
    pub(super) path: &'a str,
    hosts: &'a [&'a str],
    any_ip_address: bool,
    origins: &'a [&'a str],
    pub(super) tokens: Option<&'a [Token<'a>]>,
    pub(super) resource_metadata: &'a str,
}

/// An origin that is on the list, in a form that outlasts the request's head.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub(super) listed: &'a str,
    /// The port that `:*` stood for, or 0.
    pub(super) port: usize,
}

impl<'a> Endpoint<'a> {
    /// An endpoint at `path`, such as `/mcp`. A trailing slash and a query are ignored.
    pub const fn new(path: &'a str) -> Self {
        Self {
            path,
            hosts: &["localhost", "127.0.0.1", "[::1]"],
            any_ip_address: false,
            origins: &["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"],
            tokens: None,
            resource_metadata: "",
        }
    }

    /// Replaces the names that `Host` may hold. One without a port admits any port.
    pub const fn hosts(self, hosts: &'a [&'a str]) -> Self {
        Self { hosts, ..self }
    }

    /// Also admits any IP address in `Host`, for a board that gets its own by DHCP. DNS rebinding
    /// needs a name, so it stays shut out.
    pub const fn any_ip_address(self) -> Self {
        Self {
            any_ip_address: true,
            ..self
        }
    }

    /// Replaces what `Origin` may hold, such as `https://app.example` or, for any port,
    /// `http://door.local:*`. A request without that header is not from a web page, and passes.
    ///
    /// Pages on these origins get CORS headers, and answers to their preflights.
    pub const fn origins(self, origins: &'a [&'a str]) -> Self {
        Self { origins, ..self }
    }

    /// Demands one of these in `Authorization: Bearer`. With none, nobody is let in.
    pub const fn tokens(self, tokens: &'a [Token<'a>]) -> Self {
        Self {
            tokens: Some(tokens),
            ..self
        }
    }

    /// Has a 401 name `url`, where OAuth clients find the protected resource metadata (RFC 9728).
    /// Serving that document is the application's job.
    pub const fn resource_metadata(self, url: &'a str) -> Self {
        Self {
            resource_metadata: url,
            ..self
        }
    }

    pub(super) fn is_at(&self, path: &[u8]) -> bool {
        let bare = |path| <[u8]>::strip_suffix(path, b"/").unwrap_or(path);
        bare(path) == bare(self.path.as_bytes())
    }

    pub(super) fn admits_host(&self, host: &[u8]) -> bool {
        self.hosts.iter().any(|name| port_of(host, name).is_some())
            || (self.any_ip_address && is_ip_address(host))
    }

    pub(super) fn admitted_origin(&self, origin: &[u8]) -> Option<Origin<'a>> {
        self.origins.iter().find_map(|&listed| {
            let (listed, port) = match listed.strip_suffix(":*") {
                Some(listed) => (listed, port_of(origin, listed)?),
                None => is(origin, listed).then_some((listed, 0))?,
            };
            Some(Origin { listed, port })
        })
    }

    /// Whose token was `offered`. Every token is compared, and each in full.
    pub(super) fn bearer(&self, offered: &[u8]) -> Option<&'a str> {
        let mut principal = None;
        for token in self.tokens? {
            if bool::from(token.secret.as_bytes().ct_eq(offered)) && !offered.is_empty() {
                principal = principal.or(Some(token.principal));
            }
        }
        principal
    }
}

/// The port in `authority`, or 0 if it has none, provided that the rest is `name`.
fn port_of(authority: &[u8], name: &str) -> Option<usize> {
    match after(authority, name)? {
        [] | [b':'] => Some(0),
        [b':', port @ ..] => decimal(port),
        _ => None,
    }
}

/// Whether `host` cannot be a DNS name, which has no brackets and a letter in its last label.
fn is_ip_address(host: &[u8]) -> bool {
    match host {
        [] => false,
        [b'[', rest @ ..] => rest
            .iter()
            .all(|byte| byte.is_ascii_hexdigit() || b":.]".contains(byte)),
        _ => host.iter().all(|byte| matches!(byte, b'0'..=b':' | b'.')),
    }
}

/// A bearer token, and who holds it. It is compared in a time that depends only on its length.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    secret: &'a str,
    principal: &'a str,
}

impl<'a> Token<'a> {
    /// Requests that carry `secret` have that [principal](crate::Request::principal). An empty
    /// secret admits nobody.
    pub const fn new(secret: &'a str, principal: &'a str) -> Self {
        Self { secret, principal }
    }
}

impl fmt::Debug for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token")
            .field("principal", &self.principal)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Token<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Token of {=str}", self.principal);
    }
}
