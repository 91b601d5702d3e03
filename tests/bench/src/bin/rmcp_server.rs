//! The tools `add` and `echo` of `picomcp serve`, written with rmcp.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{ServiceExt, schemars, tool, tool_router};
use std::io;
use std::os::fd::AsFd;
use tokio::net::unix::pipe;
use tokio::runtime::Builder;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Operands {
    a: i32,
    b: i32,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Text {
    text: String,
}

#[derive(Clone)]
struct Tools;

#[tool_router(server_handler)]
impl Tools {
    /// Returns the text unchanged.
    #[tool]
    fn echo(&self, Parameters(Text { text }): Parameters<Text>) -> String {
        text
    }

    /// Adds two 32-bit integers.
    #[tool]
    fn add(&self, Parameters(Operands { a, b }): Parameters<Operands>) -> String {
        (i64::from(a) + i64::from(b)).to_string()
    }
}

fn main() -> anyhow::Result<()> {
    let mut runtime = match std::env::args().nth(1).as_deref() {
        Some("one-thread") => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    runtime.enable_all().build()?.block_on(async {
        // tokio's own stdin and stdout hand each read and write to another thread, which is slower.
        let input = pipe::Receiver::from_owned_fd(io::stdin().as_fd().try_clone_to_owned()?)?;
        let output = pipe::Sender::from_owned_fd(io::stdout().as_fd().try_clone_to_owned()?)?;
        Tools.serve((input, output)).await?.waiting().await?;
        Ok(())
    })
}
