//! Tests of the timeouts and of slow readers, on a clock that jumps ahead whenever everything waits.

use super::connections::serve;
use super::gateway::Gateway;
use super::link::{Replies, Traffic, lock};
use picomcp::http::Endpoint;
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::time::{Instant, sleep};

const HEAD: &str = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";

/// A gateway to a server that says only what a test writes.
struct Site {
    gateway: Arc<Gateway>,
    links: Arc<Mutex<BTreeMap<u64, Replies>>>,
}

impl Site {
    fn new() -> Self {
        let links = Arc::new(Mutex::new(BTreeMap::new()));
        let own = Arc::clone(&links);
        let backend = move |traffic| match traffic {
            Traffic::Opened(number, _, replies) => drop(lock(&own).insert(number, replies)),
            Traffic::Line(..) => {}
            Traffic::Closed(number) => drop(lock(&own).remove(&number)),
        };
        let gateway = Arc::new(Gateway::new(Endpoint::new("/mcp"), 1000, Arc::new(backend)));
        tokio::spawn(Arc::clone(&gateway).expire_sessions());
        Self { gateway, links }
    }

    async fn send(&self, text: &str) -> DuplexStream {
        let (mut client, server) = duplex(1024);
        tokio::spawn(serve(server, Arc::clone(&self.gateway), Arc::default()));
        client.write_all(text.as_bytes()).await.unwrap();
        sleep(Duration::from_millis(1)).await;
        client
    }

    async fn request(&self, method: &str) -> DuplexStream {
        let body = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}"}}"#);
        self.send(&format!(
            "{HEAD}Content-Length: {}\r\n\r\n{body}",
            body.len()
        ))
        .await
    }

    fn write(&self, line: &str) {
        writeln!(lock(&self.links).values_mut().next().unwrap(), "{line}").unwrap();
    }

    async fn is_open_after(&self, seconds: u64) -> bool {
        sleep(Duration::from_secs(seconds)).await;
        !lock(&self.links).is_empty()
    }
}

/// The next bytes, and how many seconds they took.
async fn read(client: &mut DuplexStream) -> (String, u64) {
    let (started, mut bytes) = (Instant::now(), Vec::with_capacity(1024));
    client.read_buf(&mut bytes).await.unwrap();
    (
        String::from_utf8(bytes).unwrap(),
        started.elapsed().as_secs_f32().round() as u64,
    )
}

#[tokio::test(start_paused = true)]
async fn a_head_and_a_body_each_have_30_seconds() {
    let site = Site::new();
    assert_eq!(read(&mut site.send("").await).await, (String::new(), 30));

    let mut trickling = site.send(HEAD).await;
    sleep(Duration::from_secs(20)).await;
    trickling.write_all(b"A: b\r\n").await.unwrap();
    assert_eq!(read(&mut trickling).await, (String::new(), 10));

    let mut kept_alive = site
        .send("PUT /mcp HTTP/1.1\r\nHost: localhost\r\n\r\n")
        .await;
    assert!(read(&mut kept_alive).await.0.starts_with("HTTP/1.1 405"));
    assert_eq!(read(&mut kept_alive).await, (String::new(), 30));

    let (refusal, seconds) = read(
        &mut site
            .send(&format!("{HEAD}Content-Length: 9\r\n\r\n{{"))
            .await,
    )
    .await;
    assert!(
        refusal.starts_with("HTTP/1.1 408") && seconds == 30,
        "{refusal}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_silent_call_gets_comments_and_no_timeout() {
    let site = Site::new();
    let mut client = site.request("slow").await;
    for _ in 0..10 {
        let (text, seconds) = read(&mut client).await;
        assert!(text.ends_with("3\r\n:\n\n\r\n") && seconds == 15, "{text}");
    }
    site.write(r#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
    assert!(read(&mut client).await.0.contains("\"result\":{}}\n\n"));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_takes_nothing_for_30_seconds_loses_its_call() {
    let site = Site::new();
    let _client = site.request("slow").await;
    site.write(&format!(r#"{{"jsonrpc":"2.0","method":"{:x<2000}"}}"#, ""));
    assert!(site.is_open_after(29).await);
    assert!(!site.is_open_after(2).await);
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_is_4_mib_behind_is_ended() {
    let site = Site::new();
    let mut client = site.request("slow").await;
    let notification = format!(r#"{{"jsonrpc":"2.0","method":"{}"}}"#, "~".repeat(1 << 20));
    (0..5).for_each(|_| site.write(&notification));
    let mut response = String::new();
    client.read_to_string(&mut response).await.unwrap();
    assert_eq!(response.matches("data: ").count(), 5);
    assert!(response.contains("the client fell too far behind the notifications"));
    assert!(!site.is_open_after(0).await);
}

#[cfg(feature = "legacy")]
#[tokio::test(start_paused = true)]
async fn an_idle_session_lasts_an_hour() {
    let site = Site::new();
    let mut client = site.request("initialize").await;
    site.write(r#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
    assert!(read(&mut client).await.0.contains("mcp-session-id"));
    assert!(site.is_open_after(59 * 60).await);
    assert!(!site.is_open_after(3 * 60).await);
}
