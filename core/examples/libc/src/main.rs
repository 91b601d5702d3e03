//! A stdio server for Unix without `std`, and so without a heap or threads.

#![no_std]
#![no_main]

use core::ffi::{c_char, c_int};
use embedded_io::{ErrorKind, ErrorType, Read, Write};
use picomcp::blocking::Connection;
use picomcp::{Buffers, Engine, Server, Tools};

#[derive(Tools)]
enum Greeter<'a> {
    /// Greets someone by name.
    Greet { name: &'a str },
    /// Adds two integers.
    Add { a: i32, b: i32 },
}

static SERVER: Server = Server::new("greeter", "1.0.0").tools(Greeter::LIST);

#[unsafe(no_mangle)]
extern "C" fn main(_: c_int, _: *const *const c_char) -> c_int {
    let buffers = Buffers {
        frame: &mut [0; 256 * 1024],
        output: &mut [0; 4096],
        scratch: &mut [],
    };
    let mut mcp = Connection::new(Stdio, Engine::new(buffers));
    let served = mcp.serve::<Greeter>(&SERVER, |tool, reply| match tool {
        Greeter::Greet { name } => reply.send(("Hello, ", name, "!")),
        Greeter::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
    });
    served.map_or(libc::EXIT_FAILURE, |()| libc::EXIT_SUCCESS)
}

/// No signal has a handler here, so no call is interrupted.
struct Stdio;

impl ErrorType for Stdio {
    type Error = ErrorKind;
}

impl Read for Stdio {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        // SAFETY: the pointer and the length are those of one slice.
        count(unsafe { libc::read(libc::STDIN_FILENO, buffer.as_mut_ptr().cast(), buffer.len()) })
    }
}

impl Write for Stdio {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        // SAFETY: the pointer and the length are those of one slice.
        count(unsafe { libc::write(libc::STDOUT_FILENO, bytes.as_ptr().cast(), bytes.len()) })
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

fn count(returned: isize) -> Result<usize, ErrorKind> {
    usize::try_from(returned).map_err(|_| ErrorKind::BrokenPipe)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: it takes nothing, and ends the process.
    unsafe { libc::abort() }
}
