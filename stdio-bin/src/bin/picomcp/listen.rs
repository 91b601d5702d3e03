//! `--http`, for `serve` and `bridge`.

#[derive(Clone, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), group(id = "listen"))]
pub struct Args {
    /// Listen at a port or at IP:PORT instead of stdio. Any address but loopback needs a token in PICOMCP_TOKEN
    #[cfg_attr(feature = "clap", arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = DEFAULT_ADDRESS))]
    pub http: Option<String>,
    /// Admit this name in Host, besides localhost and IP addresses; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", requires = "http"))]
    #[cfg_attr(not(feature = "http"), allow(dead_code))]
    allow_host: Vec<String>,
    /// Admit web pages from this origin, in place of those on loopback; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "ORIGIN", requires = "http"))]
    #[cfg_attr(not(feature = "http"), allow(dead_code))]
    allow_origin: Vec<String>,
}

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

impl Args {
    #[cfg(not(feature = "clap"))]
    pub fn at(address: &str) -> Self {
        Self {
            http: Some(address.to_owned()),
            ..Self::default()
        }
    }

    /// In `bridge --http /dev/ttyACM0`, what follows the flag is no address. This takes it back.
    #[cfg(feature = "bridge")]
    pub fn take_serial_port(&mut self) -> Option<String> {
        let word = self.http.as_mut()?;
        let is_path = word.contains(['/', '\\']) && !word.contains("://");
        let is_port = is_path || word.to_ascii_uppercase().starts_with("COM");
        is_port.then(|| std::mem::replace(word, DEFAULT_ADDRESS.to_owned()))
    }

    /// Fails if `--http` was given.
    #[cfg(not(feature = "http"))]
    pub fn bind(self) -> Result<Option<std::convert::Infallible>, &'static str> {
        self.http.map_or(Ok(None), |_| {
            Err(
                "--http is not in this build. From a checkout, install one that has it:\n\n    \
                cargo install --locked --path stdio-bin --features http",
            )
        })
    }
}

#[cfg(feature = "http")]
mod bind {
    use super::{Args, DEFAULT_ADDRESS};
    use crate::terminal;
    use picomcp_stdio::http::{Endpoint, Listener, Token};
    use std::io::ErrorKind;
    use std::net::SocketAddr;
    use std::process::ExitCode;

    const TOKEN_VARIABLE: &str = "PICOMCP_TOKEN";

    impl Args {
        /// Listens and prints the URL, if `--http` was given.
        pub fn bind(self) -> Result<Option<Listener>, String> {
            let Some(address) = self.http.as_deref().map(address).transpose()? else {
                return Ok(None);
            };
            let listener = Listener::bind(address, self.endpoint()?);
            let listener = listener.map_err(|error| match error.kind() {
                ErrorKind::InvalidInput => format!("{error}: set {TOKEN_VARIABLE}"),
                _ => format!("cannot listen at {address}: {error}"),
            })?;
            terminal::print(&format!("{}\n", listener.url()), ExitCode::SUCCESS);
            Ok(Some(listener))
        }

        /// It lasts as long as the process, so its parts are leaked.
        fn endpoint(self) -> Result<Endpoint<'static>, String> {
            let mut hosts = vec!["localhost"];
            for name in self.allow_host {
                if name.is_empty() || name.contains(['/', '*']) {
                    return Err(format!(
                        "--allow-host takes a name such as lab.example, not {name:?}"
                    ));
                }
                hosts.push(name.leak());
            }
            let mut endpoint = Endpoint::new("/mcp").hosts(hosts.leak()).any_ip_address();
            if !self.allow_origin.is_empty() {
                let origins: Result<Vec<_>, _> =
                    self.allow_origin.into_iter().map(origin).collect();
                endpoint = endpoint.origins(origins?.leak());
            }
            if let Some(secret) = std::env::var_os(TOKEN_VARIABLE) {
                let secret = secret.to_string_lossy().into_owned().leak();
                let secret = secret.trim_start_matches('\u{feff}').trim();
                if secret.is_empty() || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
                    return Err(format!(
                        "{TOKEN_VARIABLE} must be one word of visible ASCII"
                    ));
                }
                endpoint = endpoint.tokens(vec![Token::new(secret, "owner")].leak());
            }
            Ok(endpoint)
        }
    }

    fn origin(text: String) -> Result<&'static str, String> {
        let origin = text.leak().trim_end_matches('/');
        match origin.split_once("://") {
            Some((_, host)) if !host.contains('/') && !host.starts_with('*') => Ok(origin),
            _ => Err(format!(
                "--allow-origin takes a scheme and a host, such as https://app.example, not {origin:?}"
            )),
        }
    }

    fn address(text: &str) -> Result<SocketAddr, String> {
        let default: SocketAddr = DEFAULT_ADDRESS.parse().expect("it is an address");
        let port = text.strip_prefix("localhost:").unwrap_or(text);
        if let Ok(port) = port.parse() {
            Ok(SocketAddr::new(default.ip(), port))
        } else if let Ok(ip) = text.parse() {
            Ok(SocketAddr::new(ip, default.port()))
        } else if text == "localhost" {
            Ok(default)
        } else {
            text.parse().map_err(|_| {
                format!("--http takes a port or IP:PORT, such as {DEFAULT_ADDRESS}, not {text:?}")
            })
        }
    }
}
