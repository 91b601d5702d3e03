//! Streamable HTTP, with the sessions that it had before 2026-07-28. Each exchange has a thread.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use minreq::Method;
use serde_json::Value;

use super::headers::{self, Head, Header, Purpose, Request, header_value};
use super::incoming::{Exchange, Inbox, Incoming};
use crate::terminal;

const MAX_HEADERS: usize = 64 << 10;
/// The HTTP client makes up a 503 with this reason, also for a connection that just closes.
const NO_STATUS_LINE: &str = "Server did not provide a status line";
/// How long a notification may hold up the requests after it.
const ORDER_WAIT: Duration = Duration::from_secs(5);
/// How long the last notification may hold up the end. Ending the session gets twice as long.
const CLOSE_WAIT: Duration = Duration::from_secs(1);

pub struct Http {
    url: String,
    headers: Vec<Header>,
    /// The exchange of an `initialize` that has no result yet.
    initializing: Option<Exchange>,
    session: Option<String>,
    version: Option<String>,
    last_one_way: Option<Arc<OneWay>>,
}

/// A notification or a response, which no later request may overtake.
struct OneWay {
    /// Disconnects once the server has taken it.
    accepted: Mutex<Receiver<()>>,
    sent: Instant,
}

impl OneWay {
    /// Waits until it is accepted, or has been on its way for `limit`.
    fn wait(&self, limit: Duration) {
        if let Ok(accepted) = self.accepted.lock() {
            let _ = accepted.recv_timeout(limit.saturating_sub(self.sent.elapsed()));
        }
    }
}

impl Http {
    pub fn new(url: &str, headers: &[Header]) -> Result<Self, String> {
        let mut http = Self {
            url: String::new(),
            headers: headers.to_vec(),
            initializing: None,
            session: None,
            version: None,
            last_one_way: None,
        };
        http.set_url(url).map(|()| http)
    }

    pub fn set_url(&mut self, url: &str) -> Result<(), String> {
        check_url(url).map_err(|cause| format!("cannot use {url:?}: {cause}"))?;
        self.url = url.into();
        Ok(())
    }

    pub fn request(&self, method: &'static str, message: Option<&Value>) -> Request {
        let json = message.unwrap_or(&Value::Null);
        let (called, params) = (json["method"].as_str(), &json["params"]);
        let mut request = Request {
            method,
            headers: Vec::new(),
            body: message.map(Value::to_string),
            purpose: match called {
                Some("initialize") => Purpose::Initialize,
                Some(_) if !json["id"].is_null() => Purpose::Other,
                _ if message.is_some() => Purpose::OneWay,
                _ => Purpose::Other,
            },
        };
        request.set("User-Agent", concat!("picomcp/", env!("CARGO_PKG_VERSION")));
        request.set("Accept", "application/json, text/event-stream");
        request.set("Connection", "close");
        if message.is_some() {
            request.set("Content-Type", "application/json");
        }
        let version = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
        if let (Some(version), Some(called)) = (version, called) {
            request.set("MCP-Protocol-Version", version);
            request.set("Mcp-Method", called);
            let name = match called {
                "tools/call" | "prompts/get" => params["name"].as_str(),
                "resources/read" => params["uri"].as_str(),
                _ if called.starts_with("tasks/") => params["taskId"].as_str(),
                _ => None,
            };
            if let Some(name) = name {
                request.set("Mcp-Name", &header_value(name));
            }
        } else if request.purpose != Purpose::Initialize {
            if let Some(version) = &self.version {
                request.set("MCP-Protocol-Version", version);
            }
            if let Some(session) = &self.session {
                request.set("Mcp-Session-Id", session);
            }
        }
        for (name, _) in &self.headers {
            request.remove(name);
        }
        request.headers.extend_from_slice(&self.headers);
        request
    }

    pub fn send(&mut self, exchange: Exchange, request: Request, inbox: Inbox) {
        let (previous, (accepting, accepted)) = (self.last_one_way.clone(), mpsc::channel());
        match request.purpose {
            Purpose::Initialize => self.initializing = Some(exchange),
            Purpose::OneWay => {
                let (accepted, sent) = (Mutex::new(accepted), Instant::now());
                self.last_one_way = Some(Arc::new(OneWay { accepted, sent }));
            }
            Purpose::Other => {}
        }
        let request = self.prepare(request);
        thread::spawn(move || {
            if let Some(previous) = previous {
                previous.wait(ORDER_WAIT);
            }
            let response =
                request.and_then(|request| request.send_lazy().map_err(|error| error.to_string()));
            drop(accepting);
            let end = response.and_then(|response| {
                read(exchange, response, &inbox).map_err(|error| error.to_string())
            });
            let end = end.map_err(|cause| terminal::escape(cause.as_bytes()));
            let _ = inbox.put(Incoming::Ended(exchange, end));
        });
    }

    fn prepare(&self, request: Request) -> Result<minreq::Request, String> {
        request.headers.iter().try_for_each(headers::check)?;
        let method = match request.method {
            "POST" => Method::Post,
            other => Method::Custom(other.into()),
        };
        // A redirect would take the user's credentials to another host.
        let prepared = minreq::Request::new(method, &self.url)
            .with_follow_redirects(false)
            .with_max_headers_size(MAX_HEADERS)
            .with_headers(request.headers);
        Ok(match request.body {
            Some(body) => prepared.with_body(body),
            None => prepared,
        })
    }

    /// Notes the session and the version that `initialize` gives.
    pub fn observe(&mut self, incoming: &Incoming) {
        match incoming {
            Incoming::Head(exchange, head) if self.initializing == Some(*exchange) => {
                self.session = head.header("Mcp-Session-Id").map(String::from);
            }
            Incoming::Message(message) if self.initializing.is_some() => {
                if let Some(version) = message.json["result"]["protocolVersion"].as_str() {
                    (self.version, self.initializing) = (Some(version.into()), None);
                }
            }
            _ => {}
        }
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        if let Some(last) = &self.last_one_way {
            last.wait(CLOSE_WAIT);
        }
        if self.session.is_some()
            && let Ok(request) = self.prepare(self.request("DELETE", None))
        {
            let _ = request.with_timeout(2 * CLOSE_WAIT.as_secs()).send_lazy();
        }
    }
}

fn read(
    exchange: Exchange,
    mut response: minreq::ResponseLazy,
    inbox: &Inbox,
) -> std::io::Result<()> {
    if response.reason_phrase == NO_STATUS_LINE {
        return Err(std::io::Error::other("the server sent no HTTP response"));
    }
    let head = Head {
        status: response.status_code,
        reason: terminal::escape(response.reason_phrase.as_bytes()),
        headers: std::mem::take(&mut response.headers),
    };
    let kind = (head.header("Content-Type").unwrap_or_default()).to_ascii_lowercase();
    let has_body = !matches!(head.status, 202 | 204);
    inbox.put(Incoming::Head(exchange, head))?;
    match has_body {
        true if kind.starts_with("text/event-stream") => inbox.read_events(&mut response),
        true => inbox.read_body(&mut response),
        false => Ok(()),
    }
}

/// The HTTP client would take a port that it cannot read for 80, and write spaces as they are.
fn check_url(url: &str) -> Result<(), &'static str> {
    let rest = match url.split_once("://") {
        Some(("http", rest)) => rest,
        Some(("https", rest)) if cfg!(feature = "https") => rest,
        Some(("https", _)) => return Err("this picomcp was built without the feature `https`"),
        _ => return Err("a URL starts with http:// or https://"),
    };
    let authority = rest.split(['/', '?']).next().unwrap_or(rest);
    let (host, port) = authority.split_once(':').unwrap_or((authority, "80"));
    if !url.bytes().all(|byte| byte.is_ascii_graphic()) {
        Err("spaces and other characters than ASCII must be percent-encoded")
    } else if authority.contains('@') {
        Err("credentials go in a --header")
    } else if host.is_empty() || host.starts_with('[') {
        Err("the host must be a name or an IPv4 address")
    } else if port.parse::<u16>().is_err() {
        Err("the port must be a number up to 65535")
    } else {
        Ok(())
    }
}
