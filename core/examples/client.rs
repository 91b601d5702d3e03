//! A client on the `wire` layer: calls the tool `echo` of a stdio server and prints what it says.
//!
//! ```sh
//! cargo run -p picomcp --example client -- target/debug/picomcp
//! ```

use picomcp::json::{self, Encoder};
use picomcp::wire::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ContentBlock, Implementation,
    Message, Outcome, Request, RequestMeta, RequestParams,
};
use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

fn main() -> Result<(), Box<dyn Error>> {
    let mut command = std::env::args_os().skip(1);
    let mut server = Command::new(command.next().ok_or("usage: client SERVER [ARGUMENT]...")?)
        .args(command)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (input, output) = server
        .stdin
        .take()
        .zip(server.stdout.take())
        .ok_or("no pipes")?;
    let outcome = call_echo(input, BufReader::new(output));
    server.wait()?;
    outcome
}

fn call_echo(mut input: impl Write, output: impl BufRead) -> Result<(), Box<dyn Error>> {
    let meta = RequestMeta::modern(ClientCapabilities::new())
        .client_info(Implementation::new("example", "1.0.0"));
    let arguments = [("text", "Hello".into())];
    let call = CallToolRequestParams::new("echo")
        .arguments(&arguments)
        .meta(meta);
    let request = Request::new(1, RequestParams::CallTool(call));

    let mut encoder = Encoder::new(&request);
    while let Some(chunk) = encoder.next_chunk(&mut [0; 64])? {
        input.write_all(chunk)?;
    }
    input.write_all(b"\n")?;

    for line in output.split(b'\n') {
        let mut line = line?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        match Message::parse(json::parse(&mut line)?)? {
            Message::Result(response) if response.id == request.id => {
                return print(Outcome::parse(response.result)?);
            }
            Message::Error(response) => return Err(response.error.message.into()),
            _ => {}
        }
    }
    Err("the server closed its output without a reply".into())
}

fn print(outcome: Outcome<'_, CallToolResult<'_>>) -> Result<(), Box<dyn Error>> {
    let Outcome::Complete(result) = outcome else {
        return Err("the call needs another round trip".into());
    };
    for block in result.content.iter() {
        match block {
            ContentBlock::Text(block) => println!("{:?}", block.text),
            other => println!("{other}"),
        }
    }
    match result.is_error {
        Some(true) => Err("the tool failed".into()),
        _ => Ok(()),
    }
}
