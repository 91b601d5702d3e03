//! The `add` tool of `picomcp serve`, written with rmcp.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{ServiceExt, schemars, tool, tool_router};
use tokio::runtime::Builder;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Operands {
    a: i32,
    b: i32,
}

#[derive(Clone)]
struct Adder;

#[tool_router(server_handler)]
impl Adder {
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
        Adder
            .serve(rmcp::transport::stdio())
            .await?
            .waiting()
            .await?;
        Ok(())
    })
}
