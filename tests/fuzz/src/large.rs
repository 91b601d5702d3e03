//! A frame that outgrows the buffer gets the answer that it would get whole, however it is split.
//!
//! An input is a byte that sets the size of the reads, and then three texts between zero bytes:
//! members for `_meta`, and the contents of a streamed text and of a streamed Base64 string.

use embedded_io::{ErrorKind, ErrorType, Read, Write};
use picomcp::blocking::{Connection, Event};
use picomcp::{Buffers, Engine, Server, StreamedBytes, StreamedText, Tools, Uploads};
use serde_json::Value;

#[derive(Tools)]
#[allow(dead_code, reason = "their content comes as events")]
enum Store {
    /// Stores text.
    Text { data: StreamedText<3000> },
    /// Stores bytes.
    Bytes { data: StreamedBytes<2000> },
}

static SERVER: Server = Server::new("store", "1").tools(Store::LIST);
const SMALL_FRAME: usize = 400;

struct Link<'a> {
    input: &'a [u8],
    step: usize,
    output: Vec<u8>,
}

impl ErrorType for Link<'_> {
    type Error = ErrorKind;
}

impl Read for Link<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let length = self.step.min(buffer.len());
        Ok(self.input.read(&mut buffer[..length]).unwrap())
    }
}

impl Write for Link<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.output.extend(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// What the line commits, if anything, and the reply to it.
fn serve(line: &[u8], frame: usize, step: usize) -> (Option<Vec<u8>>, String) {
    let buffers = Buffers {
        frame: &mut vec![0; frame],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut uploads = Uploads::new();
    let link = Link {
        input: line,
        step,
        output: Vec::new(),
    };
    let mut mcp = Connection::new(link, Engine::new(buffers).uploads(&mut uploads));
    let (mut staged, mut committed) = (None::<Vec<u8>>, None);
    while mcp.wait().unwrap() {
        match mcp.next(&SERVER).unwrap() {
            Some(Event::Upload(piece)) => {
                let staged = staged.get_or_insert_default();
                assert_eq!(piece.offset, staged.len());
                staged.extend(piece.bytes);
            }
            Some(Event::UploadAborted) => _ = staged.take().expect("an abort of nothing"),
            Some(Event::Call(reply)) => {
                committed = staged.take();
                reply.send("stored").unwrap();
            }
            _ => {}
        }
    }
    assert_eq!(staged, None, "an upload was neither committed nor aborted");
    let reply = String::from_utf8(mcp.into_parts().0.output).unwrap();
    assert!(reply.lines().count() <= 1, "{reply}");
    (committed, reply)
}

pub fn check(input: &[u8]) {
    let [step, rest @ ..] = input else { return };
    let mut parts = rest.split(|&byte| byte == 0);
    let [meta, text, bytes] = [(); 3].map(|()| parts.next().unwrap_or_default());
    if rest.contains(&b'\n') {
        return;
    }
    for (name, data) in [("text", text), ("bytes", bytes)] {
        let start = format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"{name}","arguments":{{"data":""#
        );
        let known = r#""},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}"#;
        let line = [start.as_bytes(), data, known.as_bytes(), meta, b"}}}\n"].concat();
        let whole = serve(&line, line.len() + 1, usize::MAX);
        let pruned = serve(&line, SMALL_FRAME, usize::from(*step) + 1);
        assert_eq!(
            pruned,
            serve(&line, SMALL_FRAME, usize::MAX),
            "the split matters"
        );
        let served = |reply: &str| {
            serde_json::from_str::<Value>(reply)
                .is_ok_and(|reply| reply["result"]["content"][0]["text"] == "stored")
        };
        // What must be kept may be too long. A name with an escape is known only in a whole frame.
        if !pruned.1.contains("frame too long") && !pruned.1.contains("the one that the call names")
        {
            assert_eq!(
                (served(&pruned.1), &pruned.0),
                (served(&whole.1), &whole.0),
                "{} {}",
                pruned.1,
                whole.1
            );
        }
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let text = r#"a\"b\\\/\n\u0001\u00e9\ud83d\ude00 é世😀"#.repeat(20);
    let meta = format!(
        r#", "x": {{"{text}": [1, -2.5e3, true, null, {{}}]}}, "progressToken": 1, "y": "{text}""#
    );
    let info =
        format!(r#","io.modelcontextprotocol\/clientInfo":{{"icons":["{text}"],"name":"n"}}"#);
    let base64 = r"QUJD\/\u002B8A".repeat(70) + "QQ==";
    let seeds = [
        format!("\x07{meta}\0{text}\0{base64}"),
        format!("\x7f{info}\0short\0QQ=="),
        format!("\0\0{}\0Q", text.repeat(6)),
    ];
    seeds.map(String::into_bytes).into()
}
