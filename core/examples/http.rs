//! Serves a tool at `http://127.0.0.1:8080/mcp`, with a thread for each connection.
//!
//! ```text
//! cargo run -p picomcp --example http --features http -- [PORT]
//! ```
//!
//! If `MCP_TOKEN` is set, clients must send it as a bearer token.

use embedded_io_adapters::std::FromStd;
use picomcp::blocking::Connection;
use picomcp::http::{Endpoint, Token};
use picomcp::{Buffers, Duplex, Engine, Server, Tools};
use std::env;
use std::error::Error;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

/// Each has a thread. Past this many, a new one is closed at once.
const CONNECTIONS: usize = 200;
const IDLE: Duration = Duration::from_secs(30);

#[derive(Tools)]
enum Calculator {
    /// Adds two integers.
    #[tool(read_only)]
    Add { a: i32, b: i32 },
}

static SERVER: Server = Server::new("calculator", "1.0.0").tools(Calculator::LIST);

fn main() -> Result<(), Box<dyn Error>> {
    let port = env::args().nth(1).map_or(Ok(8080), |port| port.parse())?;
    let secret = env::var_os("MCP_TOKEN");
    let secret = secret.as_ref().map(|secret| secret.to_string_lossy());
    let tokens = secret.as_ref().map(|secret| [Token::new(secret, "owner")]);
    let mut endpoint = Endpoint::new("/mcp");
    if let Some(tokens) = &tokens {
        endpoint = endpoint.tokens(tokens);
    }

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    println!("http://{}/mcp", listener.local_addr()?);
    let endpoint = &endpoint;
    thread::scope(|scope| {
        let mut threads: Vec<ScopedJoinHandle<'_, ()>> = Vec::new();
        for socket in listener.incoming() {
            threads.retain(|thread| !thread.is_finished());
            match socket {
                Ok(socket) if threads.len() < CONNECTIONS => threads.push(scope.spawn(move || {
                    if let Err(error) = serve(socket, endpoint) {
                        eprintln!("a connection failed: {error}");
                    }
                })),
                Ok(_) => eprintln!("a connection was closed: {CONNECTIONS} are open"),
                Err(error) => eprintln!("a connection was not accepted: {error}"),
            }
        }
    });
    Ok(())
}

fn serve(socket: TcpStream, endpoint: &Endpoint<'_>) -> Result<(), Box<dyn Error>> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(IDLE))?;
    socket.set_write_timeout(Some(IDLE))?;
    let buffers = Buffers {
        frame: &mut [0; 4096],
        output: &mut [0; 1024],
        scratch: &mut [],
    };
    let io = Duplex(FromStd::new(UntilIdle(&socket)), FromStd::new(&socket));
    let mut mcp = Connection::new(io, Engine::http(buffers, endpoint));
    mcp.serve::<Calculator>(&SERVER, |tool, reply| match tool {
        Calculator::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
    })?;
    Ok(())
}

/// Ends the input at a read timeout. `embedded-io` has no name for Unix's, and would call it noise.
struct UntilIdle<'s>(&'s TcpStream);

impl io::Read for UntilIdle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Ok(0)
            }
            outcome => outcome,
        }
    }
}
