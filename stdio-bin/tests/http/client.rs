//! An HTTP client that sends exactly what it is given.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

/// Shorter than any of the server's timeouts but the keepalive, so none can end a wait.
pub const PATIENCE: Duration = Duration::from_secs(25);
pub const MODERN: &str = "2026-07-28";
pub const LEGACY: &str = "2025-11-25";

#[derive(Clone)]
pub struct Request {
    pub method: &'static str,
    pub target: &'static str,
    pub version: &'static str,
    headers: Vec<(String, String)>,
    pub body: String,
}

impl Request {
    pub fn post(body: impl ToString) -> Self {
        let request = Self {
            method: "POST",
            target: "/mcp",
            version: "HTTP/1.1",
            headers: Vec::new(),
            body: body.to_string(),
        };
        (request.with("Host", "localhost"))
            .with("Content-Type", "application/json")
            .with("Accept", "application/json, text/event-stream")
    }

    pub fn bodiless(method: &'static str) -> Self {
        Self {
            method,
            ..Self::post("")
        }
        .without("Content-Type")
    }

    pub fn modern(method: &str, mut params: Value) -> Self {
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
        meta["io.modelcontextprotocol/clientCapabilities"]["elicitation"] = json!({});
        let name = ["name", "uri", "taskId"]
            .iter()
            .find_map(|key| params[key].as_str());
        let request = Self::post(message(1, method, &params));
        let request = request
            .with("MCP-Protocol-Version", MODERN)
            .with("Mcp-Method", method);
        name.iter()
            .fold(request, |request, name| request.with("Mcp-Name", name))
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::modern("tools/call", json!({"name": name, "arguments": arguments}))
    }

    pub fn add() -> Self {
        Self::call("add", json!({"a": 20, "b": 22}))
    }

    pub fn initialize() -> Self {
        let params = json!({
            "protocolVersion": LEGACY,
            "capabilities": {"elicitation": {}},
            "clientInfo": {"name": "test", "version": "1"},
        });
        Self::post(message(0, "initialize", &params))
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        let mut request = self.without(name);
        request.headers.push((name.to_owned(), value.to_owned()));
        request
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(own, _)| own != name);
        self
    }

    pub fn head(&self) -> String {
        let mut head = format!("{} {} {}\r\n", self.method, self.target, self.version);
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        let is_framed = head.contains("Content-Length") || head.contains("Transfer-Encoding");
        if self.method == "POST" && !is_framed {
            head += &format!("Content-Length: {}\r\n", self.body.len());
        }
        head + "\r\n"
    }
}

pub fn message(id: u32, method: &str, params: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn notification(name: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{name}"), "params": params})
}

#[track_caller]
pub fn text(frame: &Value) -> &str {
    let text = frame["result"]["content"][0]["text"].as_str();
    text.unwrap_or_else(|| panic!("no text in {frame}"))
}

/// A server's address.
#[derive(Clone)]
pub struct Site(String);

impl Site {
    pub fn at(url: &str) -> Self {
        let address = url.trim_end().strip_prefix("http://127.0.0.1:");
        let port = address.and_then(|rest| rest.strip_suffix("/mcp"));
        Self(format!(
            "127.0.0.1:{}",
            port.unwrap_or_else(|| panic!("no URL: {url:?}"))
        ))
    }

    pub fn address(&self) -> &str {
        &self.0
    }

    pub fn connect(&self) -> Connection {
        let socket = TcpStream::connect(&self.0).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        Connection(BufReader::new(socket))
    }

    pub fn send(&self, request: &Request) -> Response {
        self.connect().send(request)
    }

    #[track_caller]
    pub fn ask(&self, request: &Request) -> Value {
        self.send(request).next().unwrap()
    }

    pub fn session(&self) -> Session {
        let response = self.send(&Request::initialize());
        let id = response.header("mcp-session-id").unwrap().to_owned();
        let session = Session(self.clone(), id);
        assert_eq!(
            session.post(notification("initialized", json!({}))).status,
            202
        );
        session
    }
}

pub struct Session(Site, pub String);

impl Session {
    pub fn send(&self, request: Request) -> Response {
        let request = request.with("MCP-Protocol-Version", LEGACY);
        self.0.send(&request.with("Mcp-Session-Id", &self.1))
    }

    pub fn post(&self, message: Value) -> Response {
        self.send(Request::post(message))
    }

    /// Its progress token is `"p<id>"`.
    pub fn call(&self, id: u32, name: &str, arguments: Value) -> Response {
        let meta = json!({"progressToken": format!("p{id}")});
        let params = json!({"name": name, "arguments": arguments, "_meta": meta});
        self.post(message(id, "tools/call", &params))
    }

    pub fn listen(&self) -> Response {
        self.send(Request::bodiless("GET").with("Accept", "text/event-stream"))
    }
}

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub fn write(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    pub fn send(mut self, request: &Request) -> Response {
        self.write(&(request.head() + &request.body));
        self.response()
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(
            self.0.read_line(&mut line).unwrap(),
            0,
            "the connection closed"
        );
        line.trim_end().to_owned()
    }

    fn bytes(&mut self, count: usize) -> String {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    pub fn has_closed(&mut self) -> bool {
        self.0.read(&mut [0]).unwrap() == 0
    }

    pub fn response(mut self) -> Response {
        let status = self.line()[9..12].parse().unwrap();
        let lines = std::iter::repeat_with(|| self.line()).take_while(|line| !line.is_empty());
        let mut response = Response {
            status,
            headers: lines.collect(),
            connection: self,
            body: None,
            is_chunked: false,
        };
        response.is_chunked = response.header("transfer-encoding") == Some("chunked");
        let length = response
            .header("content-length")
            .map(|it| it.parse().unwrap());
        response.body = length
            .filter(|&it| it > 0)
            .map(|it| response.connection.bytes(it));
        response
    }
}

/// It iterates over its messages.
pub struct Response {
    pub status: u16,
    headers: Vec<String>,
    pub connection: Connection,
    body: Option<String>,
    is_chunked: bool,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter().filter_map(|line| line.split_once(':'));
        Some(
            headers
                .find(|(own, _)| own.eq_ignore_ascii_case(name))?
                .1
                .trim(),
        )
    }

    /// The status, the error's code and its message.
    #[track_caller]
    pub fn refusal(mut self) -> (u16, i64, String) {
        let frame = self.next().unwrap();
        let (code, cause) = (&frame["error"]["code"], &frame["error"]["message"]);
        let code = code
            .as_i64()
            .unwrap_or_else(|| panic!("no error in {frame}"));
        (self.status, code, cause.as_str().unwrap().to_owned())
    }
}

impl Iterator for Response {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        while self.is_chunked {
            let length = usize::from_str_radix(&self.connection.line(), 16).unwrap();
            let event = self.connection.bytes(length + 2);
            self.is_chunked = length != 0;
            if let Some(json) = event.strip_prefix("data: ") {
                let json = json.strip_suffix("\n\n\r\n").unwrap();
                assert!(!json.contains(['\r', '\n']), "{json}");
                return Some(json.parse().unwrap());
            }
        }
        Some(self.body.take()?.parse().unwrap())
    }
}

#[track_caller]
pub fn until(mut condition: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}
