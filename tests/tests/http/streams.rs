//! Responses that stay open: events, deferred calls, subscriptions, and how each of them ends.

use crate::request::Post;
use crate::response::{Response, text};
use crate::rig::{LOCAL, Rig, SERVER, engine, leak};
use embedded_io::ErrorKind;
use picomcp::{Change, Error, Hub, Progress};
use serde_json::{Value, json};

pub fn listen() -> Post {
    let filter = json!({"toolsListChanged": true, "resourceSubscriptions": ["log://bad"]});
    Post::modern("subscriptions/listen", json!({"notifications": filter}))
}

pub fn methods(response: &Response) -> Vec<String> {
    let method = |frame: &Value| {
        frame["method"]
            .as_str()
            .unwrap_or("the answer")
            .replace("notifications/", "")
    };
    response.events().iter().map(method).collect()
}

fn deferring() -> Rig {
    let mut rig = Rig::new();
    assert_eq!(rig.send(Post::call("slow", json!({}))).responses(), []);
    rig
}

fn finish(rig: &mut Rig) {
    rig.mcp
        .resume(&SERVER, rig.tickets[0])
        .unwrap()
        .send("done")
        .unwrap();
}

#[test]
fn a_notification_opens_events_which_the_answer_ends() {
    let mut rig = Rig::new();
    let response = rig.ask(Post::call(
        "stream",
        json!({"parts": ["a\n\n", "", "b"], "report": true}),
    ));
    assert_eq!(methods(&response), ["progress", "the answer"]);
    assert_eq!(text(&response.events()[1]), "a\n\nb");
    assert_eq!(response.header("X-Accel-Buffering"), Some("no"));
    assert!(response.is_whole);
    rig.check_alive();
}

#[test]
fn a_deferred_call_holds_back_the_requests_behind_it() {
    let mut rig = deferring();
    assert_eq!(rig.send(Post::echo("next")).responses(), []);
    let mut reply = rig.mcp.resume(&SERVER, rig.tickets[0]).unwrap();
    reply.notify(Progress::new(1)).unwrap();
    drop(reply);
    assert_eq!(methods(&rig.latest()), ["progress"]);
    finish(&mut rig);
    let responses = rig.responses();
    assert_eq!(
        [text(&responses[0].events()[1]), responses[1].text()],
        ["done", "next"]
    );
}

#[test]
fn requests_that_overflow_behind_it_are_dropped_with_the_connection() {
    let mut rig = deferring();
    assert_eq!(
        rig.send(Post::echo("next").to_string().repeat(9))
            .responses(),
        []
    );
    finish(&mut rig);
    assert_eq!(rig.latest().text(), "done");
    assert!(rig.has_ended() && rig.calls == 1);
}

#[test]
fn closing_the_connection_cancels_its_call() {
    for ending in [
        Ok(0),
        Err(ErrorKind::ConnectionReset),
        Err(ErrorKind::Other),
    ] {
        for behind in [1, 9] {
            let mut rig = deferring();
            rig.send(Post::echo("behind").to_string().repeat(behind));
            rig.mcp.io().ending = Some(ending);
            assert_eq!(rig.responses(), []);
            assert_eq!((rig.cancelled.len(), &rig.cancelled), (1, &rig.tickets));
            assert!(rig.mcp.resume(&SERVER, rig.tickets[0]).is_none());
            assert!(rig.has_ended() && rig.calls == 1);
        }
    }
}

#[test]
fn a_subscription_blocks_no_other_connection() {
    let hub = leak(Hub::new());
    let [mut listener, mut caller] = [(); 2].map(|()| Rig::on(engine(LOCAL, hub, 64)));
    assert_eq!(
        methods(&listener.ask(listen())),
        ["subscriptions/acknowledged"]
    );
    caller.check_alive();
    for change in [
        Change::Prompts,
        Change::Resource("log://bad"),
        Change::Tools,
    ] {
        hub.announce(change);
    }
    assert_eq!(
        methods(&listener.latest())[1..],
        ["resources/updated", "tools/list_changed"]
    );
    assert_eq!(caller.responses().len(), 1);

    listener.mcp.io().ending = Some(Ok(0));
    listener.run().unwrap();
    hub.announce(Change::Tools);
    assert_eq!(listener.latest().events().len(), 3);
    assert!(listener.has_ended());
}

#[test]
fn the_server_ends_open_responses_gracefully() {
    let mut rig = Rig::new();
    rig.ask(listen());
    rig.mcp.close(&SERVER).unwrap();
    let [response] = <[Response; 1]>::try_from(rig.responses()).unwrap();
    assert_eq!(
        methods(&response),
        ["subscriptions/acknowledged", "the answer"]
    );
    assert!(response.is_whole);

    let mut rig = deferring();
    rig.mcp.close(&SERVER).unwrap();
    rig.latest().check_error(200, -32603, "shutting down");
}

#[test]
fn only_an_open_response_is_kept_alive() {
    let mut rig = deferring();
    for _ in 0..2 {
        assert!(rig.mcp.engine().keep_alive());
        rig.run().unwrap();
    }
    assert_eq!(rig.latest().body, ":\n\n:\n\n");
    finish(&mut rig);
    assert_eq!(methods(&rig.latest()), ["the answer"]);
    assert!(!rig.mcp.engine().keep_alive());
    rig.check_alive();
}

#[test]
fn a_resource_that_fails_midway_aborts_the_connection() {
    let mut rig = Rig::new();
    let read = Post::modern("resources/read", json!({"uri": "log://bad"}));
    let response = rig.ask(format!("{read}{}", Post::echo("behind")));
    assert!(
        response.body.ends_with("the start") && !response.is_whole,
        "{response:?}"
    );
    assert!(rig.has_ended() && rig.calls == 0);
}

#[test]
fn after_a_failed_write_a_response_is_right_or_aborted() {
    let request = Post::call("stream", json!({"parts": ["a", "b"], "report": true}));
    let mut rig = Rig::new();
    rig.ask(&request);
    let whole = rig.mcp.into_parts().0.written;
    for window in 0..whole.len() {
        let mut rig = Rig::new();
        rig.mcp.io().window = Some(window);
        assert_eq!(
            rig.send(&request).run(),
            Err(Error::Write(ErrorKind::TimedOut))
        );
        rig.mcp.io().window = None;
        rig.run().unwrap();
        if rig.has_ended() {
            let written = &rig.mcp.io().written;
            assert!(
                written.len() < whole.len() && whole.starts_with(written),
                "at {window}"
            );
        } else {
            let answer = rig.latest().events().pop().unwrap();
            assert!(
                answer["error"]["code"] == -32603 || text(&answer) == "ab",
                "at {window}"
            );
            rig.check_alive();
        }
    }
}
