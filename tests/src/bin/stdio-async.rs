//! A stdio server with async handlers, for `tests/stdio`.

use picomcp::{Server, ToolResult, Tools};
use picomcp_stdio::{Context, Stdio};
use std::error::Error;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

#[derive(Tools)]
enum Tool {
    /// Answers with how many futures were alive when it woke.
    Sleep {
        seconds: u16,
    },
    /// Answers with how many are alive.
    Alive,
    Parse {
        digits: String,
    },
    Panic,
}

static SERVER: Server = Server::new("async", "1").tools(Tool::LIST);
static ALIVE: AtomicU32 = AtomicU32::new(0);

struct Alive;

impl Drop for Alive {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, SeqCst);
    }
}

async fn handle(tool: Tool, call: Context) -> Result<ToolResult, Box<dyn Error + Send + Sync>> {
    Ok(match tool {
        Tool::Sleep { seconds } => {
            let _alive = (ALIVE.fetch_add(1, SeqCst), Alive);
            call.progress(1, Some(2), format!("{seconds} s"));
            tokio::time::sleep(Duration::from_secs(seconds.into())).await;
            ALIVE.load(SeqCst).into()
        }
        Tool::Alive => ALIVE.load(SeqCst).into(),
        Tool::Parse { digits } => digits.parse::<u8>()?.into(),
        Tool::Panic => panic!("as planned"),
    })
}

fn main() -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    runtime.block_on(Stdio::new().serve_async(&SERVER, handle))
}
