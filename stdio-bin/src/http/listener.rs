//! A bound socket, and the thread that serves it.

use super::connections;
use super::gateway::Gateway;
use super::link::Traffic;
use picomcp::http::Endpoint;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread;
use tokio::runtime;
use tokio::sync::oneshot;

/// A socket for [`Stdio::http`](crate::Stdio::http), and who is let in.
///
/// ```no_run
/// use picomcp_stdio::http::{Endpoint, Listener, Token};
///
/// let secret = std::env::var("MCP_TOKEN")?.leak();
/// let tokens = vec![Token::new(secret, "owner")].leak();
/// let endpoint = Endpoint::new("/mcp").hosts(&["lab.example"]).tokens(tokens);
/// let listener = Listener::bind(([192, 0, 2, 7], 8080), endpoint)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    endpoint: Endpoint<'static>,
}

/// Stops the serving when it is dropped.
#[derive(Debug)]
pub struct Serving {
    _stop: oneshot::Sender<()>,
}

impl Listener {
    /// Listens at `address`. With port 0 the system chooses one.
    ///
    /// Any address but loopback needs an endpoint with [tokens](Endpoint::tokens). Without them this
    /// fails with [`ErrorKind::InvalidInput`], before anything is bound.
    pub fn bind(address: impl Into<SocketAddr>, endpoint: Endpoint<'static>) -> io::Result<Self> {
        let address = address.into();
        check_exposure(address, &endpoint)?;
        let socket = TcpListener::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            address: socket.local_addr()?,
            socket,
            endpoint,
        })
    }

    /// Where clients connect, such as `http://127.0.0.1:8080/mcp`.
    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, self.endpoint.__path())
    }

    /// For the command, and no part of the API: serves on a new thread, for a server that takes the
    /// `traffic`.
    #[doc(hidden)]
    pub fn __start(
        self,
        max_body: usize,
        traffic: impl Fn(Traffic) + Send + Sync + 'static,
    ) -> io::Result<Serving> {
        let gateway = Arc::new(Gateway::new(self.endpoint, max_body, Arc::new(traffic)));
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let socket = {
            let _entered = runtime.enter();
            tokio::net::TcpListener::from_std(self.socket)?
        };
        runtime.spawn(Arc::clone(&gateway).expire_sessions());
        runtime.spawn(connections::accept(socket, gateway));
        let (_stop, stopped) = oneshot::channel();
        thread::Builder::new().spawn(move || runtime.block_on(stopped))?;
        Ok(Serving { _stop })
    }
}

fn check_exposure(address: SocketAddr, endpoint: &Endpoint<'_>) -> io::Result<()> {
    if address.ip().to_canonical().is_loopback() || endpoint.__has_tokens() {
        return Ok(());
    }
    let cause = format!(
        "{} is not a loopback address, so it needs a token",
        address.ip()
    );
    Err(io::Error::new(ErrorKind::InvalidInput, cause))
}

#[cfg(test)]
mod tests {
    use super::check_exposure;
    use picomcp::http::{Endpoint, Token};

    #[test]
    fn only_loopback_goes_without_a_token() {
        let tokens = [Token::new("secret", "owner")];
        let (open, guarded) = (Endpoint::new("/"), Endpoint::new("/").tokens(&tokens));
        let passes =
            |address: &str, endpoint| check_exposure(address.parse().unwrap(), endpoint).is_ok();
        for address in [
            "127.0.0.1:80",
            "127.8.0.2:80",
            "[::1]:80",
            "[::ffff:127.0.0.1]:80",
        ] {
            assert!(passes(address, &open), "{address}");
        }
        for address in [
            "0.0.0.0:80",
            "[::]:80",
            "192.0.2.7:80",
            "[::ffff:192.0.2.7]:80",
        ] {
            assert!(
                !passes(address, &open) && passes(address, &guarded),
                "{address}"
            );
        }
    }
}
