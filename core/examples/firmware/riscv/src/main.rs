//! Two tools on the serial port of a RISC-V core.

#![no_std]
#![no_main]

mod uart;

use picomcp::blocking::Connection;
use picomcp::{Buffers, Engine, Server, Tools};
use uart::Uart;

#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text unchanged.
    #[tool(read_only)]
    Echo { text: &'a str },
    /// Adds two integers.
    #[tool(read_only)]
    Add { a: i32, b: i32 },
}

static SERVER: Server = Server::new("riscv", "0.1.0").tools(Tool::LIST);

#[riscv_rt::entry]
fn main() -> ! {
    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut mcp = Connection::new(Uart::start(), Engine::new(buffers));
    loop {
        // This returns only after a long run of line errors, as from an unplugged wire.
        _ = mcp.serve::<Tool>(&SERVER, |tool, reply| match tool {
            Tool::Echo { text } => reply.send(text),
            Tool::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
        });
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        riscv::asm::wfi();
    }
}
