//! The async connection: the same bytes, and futures that are dropped.

use crate::bodies::{conversation, serve};
use crate::request::Post;
use crate::response::Response;
use crate::rig::{LOCAL, SERVER, Tool, engine, leak};
use crate::socket::Socket;
use crate::streams::{listen, methods};
use picomcp::asynch::{Connection, Event};
use picomcp::http::Http;
use picomcp::{Change, Hub, Progress};
use serde_json::json;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};

fn connect(
    hub: &'static Hub,
    input: impl Into<Vec<u8>>,
) -> Connection<'static, Socket, Http<'static>> {
    let packets = input.into().chunks(13).map(Vec::from).collect();
    Connection::new(
        Socket {
            packets,
            ..Socket::default()
        },
        engine(LOCAL, hub, 64),
    )
}

/// Polls once, and then drops the future.
fn once<T>(future: impl Future<Output = T>) -> Poll<T> {
    pin!(future).poll(&mut Context::from_waker(Waker::noop()))
}

#[test]
fn it_writes_what_the_blocking_one_does() {
    let mut mcp = connect(leak(Hub::new()), conversation());
    let outcome = once(
        mcp.serve::<Tool>(&SERVER, async |tool, mut reply| match tool {
            Tool::Echo { text } => reply.send(text).await,
            Tool::Stream { parts, report } => {
                if report == Some(true) {
                    reply.notify(Progress::new(1)).await?;
                }
                let mut stream = reply.stream_text().await?;
                for part in parts {
                    stream.write(part).await?;
                }
                stream.finish().await
            }
            _ => unreachable!(),
        }),
    );
    assert_eq!(outcome, Poll::Ready(Ok(())));
    assert!(mcp.io().written == serve([&conversation()[..]], 64));
}

#[test]
fn waiting_lasts_until_a_request_is_whole_and_may_be_dropped() {
    let mut mcp = connect(leak(Hub::new()), "");
    for byte in Post::echo("hi").chunked(50).to_string().bytes() {
        assert_eq!(once(mcp.wait()), Poll::Pending);
        mcp.io().packets.push_back(vec![byte]);
    }
    assert_eq!(once(mcp.wait()), Poll::Ready(Ok(true)));
    let Poll::Ready(Ok(Some(Event::Call(reply)))) = once(mcp.next(&SERVER)) else {
        panic!("no call")
    };
    assert_eq!(reply.request().argument("text"), Some("hi"));
}

#[test]
fn an_announcement_wakes_a_listener() {
    struct Flag(AtomicBool);
    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, SeqCst);
        }
    }

    let hub = leak(Hub::new());
    let mut mcp = connect(hub, listen().to_string());
    {
        let flag = Arc::new(Flag(false.into()));
        let waker = flag.clone().into();
        let mut serving = pin!(mcp.serve::<Tool>(&SERVER, async |_, _| unreachable!()));
        assert!(
            serving
                .as_mut()
                .poll(&mut Context::from_waker(&waker))
                .is_pending()
        );
        assert!(!flag.0.load(SeqCst));
        hub.announce(Change::Tools);
        assert!(flag.0.load(SeqCst));
        assert!(once(serving).is_pending());
    }
    let responses = Response::all(&mcp.io().written);
    assert_eq!(
        methods(&responses[0]),
        ["subscriptions/acknowledged", "tools/list_changed"]
    );
}

#[test]
fn a_dropped_send_aborts_the_connection_and_cancels_its_call() {
    let mut mcp = connect(leak(Hub::new()), Post::call("slow", json!({})).to_string());
    assert_eq!(once(mcp.wait()), Poll::Ready(Ok(true)));
    let Poll::Ready(Ok(Some(Event::Call(reply)))) = once(mcp.next(&SERVER)) else {
        panic!("no call")
    };
    let ticket = reply.defer().unwrap();
    mcp.io().window = Some(150);
    let mut reply = mcp.resume(&SERVER, ticket).unwrap();
    assert!(once(reply.notify(Progress::new(1).message(&"x".repeat(200)))).is_pending());

    mcp.io().window = None;
    let mut cancelled = Vec::new();
    while once(mcp.wait()) != Poll::Ready(Ok(false)) {
        assert!(mcp.engine().is_ready());
        if let Poll::Ready(Ok(Some(Event::Cancelled(ticket)))) = once(mcp.next(&SERVER)) {
            cancelled.push(ticket);
        }
    }
    assert_eq!(cancelled, [ticket]);
    let responses = Response::all(&mcp.io().written);
    assert!(!responses[0].is_whole && responses[0].events().is_empty());
}
