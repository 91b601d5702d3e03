//! The example on std's sockets, as a process on a loopback port.

use crate::request::Post;
use crate::response::Response;
use serde_json::json;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

struct Example(Child);

impl Drop for Example {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn add(mut socket: TcpStream, a: usize) -> String {
    let post = Post::call("add", json!({"a": a, "b": 1})).add("Connection", "close");
    socket.write_all(post.to_string().as_bytes()).unwrap();
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes).unwrap();
    Response::all(&bytes).pop().expect("no response").text()
}

#[test]
fn twenty_idle_connections_delay_nobody() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_http-example"));
    command.arg("0").env_remove("MCP_TOKEN");
    let mut example = Example(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(example.0.stdout.take().unwrap()).lines();
    let url = lines.next().unwrap().unwrap();
    let connect = || TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();

    let idle: Vec<_> = (0..20).map(|_| connect()).collect();
    assert_eq!(add(connect(), 41), "42");
    // Had that call waited for any of these to time out, that one would now be closed.
    for (place, socket) in idle.into_iter().enumerate() {
        assert_eq!(add(socket, place), (place + 1).to_string());
    }
}
