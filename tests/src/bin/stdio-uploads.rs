//! A stdio server that takes a streamed argument in a small frame buffer, for `tests/stdio`.

use picomcp::{Server, StreamedText, Tools};
use picomcp_stdio::{Event, Stdio};

#[derive(Tools)]
#[allow(dead_code, reason = "its content comes as events")]
enum Tool {
    /// Counts the bytes. Its handler panics at a `!`.
    Count { text: StreamedText<10_000_000> },
}

static SERVER: Server = Server::new("uploads", "1").tools(Tool::LIST);

fn main() -> std::io::Result<()> {
    let mut count = 0;
    Stdio::new()
        .max_frame(4096)
        .uploads()
        .run(&SERVER, |event| {
            match event {
                Event::Upload(piece) => {
                    assert!(!piece.bytes.contains(&b'!'), "as planned");
                    count += piece.bytes.len();
                }
                Event::UploadAborted => count = 0,
                Event::Call(reply) => reply.send(std::mem::take(&mut count))?,
                _ => {}
            }
            Ok(())
        })
}
