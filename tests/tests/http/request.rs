//! Requests as a correct client sends them, and the means to spoil them.

use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";
pub const VERSION: &str = "MCP-Protocol-Version";

#[derive(Clone)]
pub struct Post {
    line: String,
    headers: Vec<(String, String)>,
    pub body: String,
}

impl Post {
    pub fn of(body: impl ToString) -> Self {
        let post = Self {
            line: "POST /mcp HTTP/1.1".into(),
            headers: Vec::new(),
            body: String::new(),
        };
        post.add("Host", "localhost:8080")
            .add("Content-Type", "application/json")
            .add("Accept", "application/json, text/event-stream")
            .body(body)
    }

    pub fn legacy(method: &str, params: Value) -> Self {
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        Self::of(body).add(VERSION, "2025-11-25")
    }

    pub fn modern(method: &str, mut params: Value) -> Self {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        let post = Self::legacy(method, params.clone())
            .set(VERSION, MODERN)
            .add("Mcp-Method", method);
        match params["name"].as_str().or(params["uri"].as_str()) {
            Some(name) => post.add("Mcp-Name", name),
            None => post,
        }
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        let params = json!({"name": name, "arguments": arguments, "_meta": {"progressToken": "p"}});
        Self::modern("tools/call", params)
    }

    pub fn echo(text: &str) -> Self {
        Self::call("echo", json!({"text": text}))
    }

    pub fn line(self, line: &str) -> Self {
        Self {
            line: line.into(),
            ..self
        }
    }

    pub fn add(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|header| header.0 != name);
        self
    }

    pub fn set(self, name: &str, value: impl ToString) -> Self {
        self.without(name).add(name, value)
    }

    pub fn body(self, body: impl ToString) -> Self {
        let body = body.to_string();
        Self {
            body: body.clone(),
            ..self
        }
        .set("Content-Length", body.len())
    }

    pub fn edit(self, from: &str, to: &str) -> Self {
        assert!(self.body.contains(from));
        let body = self.body.replace(from, to);
        self.body(body)
    }

    /// With `chunks` as they are in place of the body.
    pub fn chunks(self, chunks: impl Into<String>) -> Self {
        Self {
            body: chunks.into(),
            ..self
        }
        .without("Content-Length")
        .add("Transfer-Encoding", "chunked")
    }

    /// With the body, which must be ASCII, in chunks of `size`.
    pub fn chunked(self, size: usize) -> Self {
        let chunk = |bytes| {
            format!(
                "{:x}\r\n{}\r\n",
                <[u8]>::len(bytes),
                str::from_utf8(bytes).unwrap()
            )
        };
        let chunks: String = self.body.as_bytes().chunks(size).map(chunk).collect();
        self.chunks(chunks + "0\r\n\r\n")
    }

    pub fn headers(&self) -> impl Iterator<Item = (&[u8], &[u8])> + Clone {
        self.headers
            .iter()
            .map(|(name, value)| (name.as_bytes(), value.as_bytes()))
    }

    pub fn head(&self) -> String {
        let headers = self
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"));
        format!("{}\r\n{}\r\n", self.line, headers.collect::<String>())
    }
}

impl std::fmt::Display for Post {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.head(), self.body)
    }
}
