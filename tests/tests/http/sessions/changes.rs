//! The GET stream, and the waking of connections that sleep.

use super::*;
use crate::rig::SERVER;
use crate::socket::Socket;
use picomcp::Change;
use picomcp::asynch::Connection;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

/// The URI of each update so far, and the method of each other notification.
fn heard(link: &mut Link) -> Vec<String> {
    let name = |event: &Value| {
        let name = event["params"]["uri"].as_str().or(event["method"].as_str());
        name.unwrap().replace("notifications/", "")
    };
    link.latest().events().iter().map(name).collect()
}

fn subscribe(session: &Session, uri: &str) -> Post {
    session.request("resources/subscribe", json!({"uri": uri}))
}

#[test]
fn a_stream_hears_of_lists_and_of_what_its_session_subscribed_to() {
    let board = Board::new();
    let (ada, bob) = (board.session("ada"), board.session("bob"));
    let [mut stream, mut other] = [&ada, &bob].map(|session| board.begin(session.get()));
    let mut call = board.begin(ada.call(1, "slow"));
    assert!(heard(&mut stream).is_empty(), "the head comes at once");

    board.hub.announce(Change::Resource("log://é"));
    for uri in ["log://é", "log://é", "log://b", "log://c"] {
        assert_eq!(board.ask(subscribe(&ada, uri)).json()["result"], json!({}));
    }
    board.ask(ada.request("resources/unsubscribe", json!({"uri": "log://b"})));
    assert!(heard(&mut stream).is_empty());
    for uri in ["log://é", "log://b", "log://c", "log://d", "log://é"] {
        board.hub.announce(Change::Resource(uri));
    }
    board.hub.announce(Change::Prompts);
    assert_eq!(
        heard(&mut stream),
        ["prompts/list_changed", "log://é", "log://c"]
    );
    assert_eq!(heard(&mut other), ["prompts/list_changed"]);
    assert_eq!(call.responses(), []);

    let full = board.ask(subscribe(&ada, &"x".repeat(20)));
    full.check_error(200, -32603, "48");
}

#[test]
fn changes_wait_for_a_stream_and_go_to_the_newest_alone() {
    let board = Board::new();
    let ada = board.session("ada");
    board.ask(subscribe(&ada, "log://a"));
    board.hub.announce(Change::Resource("log://a"));
    let mut older = board.begin(ada.get());
    assert_eq!(heard(&mut older), ["log://a"]);

    let mut newer = board.begin(ada.get());
    board.hub.announce(Change::Tools);
    assert_eq!(heard(&mut older), ["log://a"]);
    assert_eq!(heard(&mut newer), ["tools/list_changed"]);
    drop(newer);
    // More than the hub keeps, so everything counts as changed.
    (0..17).for_each(|_| board.hub.announce(Change::Resource("log://z")));
    assert_eq!(heard(&mut older).len(), 1 + 3 + 1);
}

#[test]
fn there_is_a_stream_only_where_it_can_be_of_use() {
    let board = Board::new();
    let mut link = Rig::on(board.bare_engine(&ENDPOINT));
    let hello = link.ask(signed(initialize(), "ada")).json();
    assert_eq!(hello["result"]["capabilities"]["tools"], json!({}));
    let ada = board.session("ada");
    link.ask(ada.get()).check_error(405, -32600, "no changes");
    let json_only = board.ask(ada.get().set("Accept", "application/json"));
    json_only.check_error(406, -32600, "text/event-stream");
}

#[derive(Default)]
struct Wakes(AtomicU64);

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// Serves `post`, checks that `act` wakes the sleeping connection, and gives the response after that.
#[track_caller]
fn after_waking(board: Board, post: Post, act: impl FnOnce()) -> Response {
    let (socket, engine): (Socket, _) = board.begin(post).mcp.into_parts();
    let mut mcp = Connection::new(socket, engine);
    let wakes = Arc::new(Wakes::default());
    let waker = Waker::from(wakes.clone());
    let context = &mut Context::from_waker(&waker);
    {
        let mut wait = pin!(mcp.wait());
        assert!(wait.as_mut().poll(context).is_pending());
        assert_eq!(wakes.0.load(Relaxed), 0);
        act();
        assert_ne!(wakes.0.load(Relaxed), 0);
        assert_eq!(wait.poll(context), Poll::Ready(Ok(true)));
    }
    assert!(pin!(mcp.next(&SERVER)).poll(context).is_ready());
    Response::all(&mcp.io().written).pop().unwrap()
}

#[test]
fn an_async_connection_is_woken_for_what_is_left_for_it() {
    let board = Board::new();
    let ada = board.session("ada");
    let changed = after_waking(board, ada.get(), || board.hub.announce(Change::Tools));
    assert_eq!(changed.events().len(), 1);
    let cancelled = after_waking(board, ada.call(1, "slow"), || _ = board.ask(ada.cancel(1)));
    assert!(cancelled.is_whole);
    let ended = after_waking(board, ada.get(), || _ = board.ask(ada.delete()));
    assert!(ended.is_whole);
}
