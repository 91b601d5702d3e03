//! Cancellations and responses, which reach a call from another connection.

use super::*;
use crate::large::upload_to;
use crate::response::text;
use crate::rig::SERVER;

#[test]
fn a_cancellation_stops_the_call_that_it_names() {
    let board = Board::new();
    let (ada, other) = (board.session("ada"), board.session("ada"));
    let mut named = board.begin(ada.call(1, "slow"));
    let spared = [ada.call("1", "slow"), other.call(1, "slow")].map(|post| board.begin(post));
    for post in [ada.cancel(2), ada.cancel(1).without(ID)] {
        assert_eq!(board.ask(post).status, 202);
        assert_eq!(named.responses(), []);
    }

    assert_eq!(board.ask(ada.cancel(1.0)).status, 202);
    let response = named.latest();
    assert!(response.is_whole && response.events().is_empty());
    assert_eq!(
        (named.cancelled.len(), &named.cancelled),
        (1, &named.tickets)
    );
    assert!(named.mcp.resume(&SERVER, named.tickets[0]).is_none());
    assert_eq!(named.ask(ada.call(3, "who")).text(), "ada");
    for mut link in spared {
        assert_eq!(link.responses(), []);
        let reply = link.mcp.resume(&SERVER, link.tickets[0]).unwrap();
        reply.send("done").unwrap();
        assert_eq!(link.latest().text(), "done");
    }
}

#[test]
fn a_cancelled_call_ends_its_response_in_whatever_form_that_has() {
    let board = Board::new();
    let ada = board.session("ada");
    let slow = || ada.call(1, "slow");
    for (post, status, body) in [
        (slow(), 200, ":\n\n"),
        (slow().set("Accept", "application/json"), 204, ""),
        (slow().line("POST /mcp HTTP/1.0"), 200, ":\n\n"),
    ] {
        let mut link = board.begin(post);
        assert!(link.mcp.engine().keep_alive());
        link.run().unwrap();
        board.ask(ada.cancel(1));
        let response = link.latest();
        assert_eq!((response.status, response.body.as_str()), (status, body));
        assert!(response.is_whole && link.cancelled.len() == 1);
        assert_eq!(link.has_ended(), response.closes());
    }
}

fn question(link: &mut Link) -> Value {
    let question = link.latest().events().pop().unwrap();
    assert_eq!(question["method"], "elicitation/create");
    question["id"].clone()
}

fn confirmation(session: &Session, id: &Value, confirm: bool) -> Post {
    let result = json!({"action": "accept", "content": {"confirm": confirm}, "x": "é\"\n"});
    session.post(json!({"id": id, "result": result}))
}

#[track_caller]
fn last_event(link: &mut Link) -> Value {
    let response = link.latest();
    assert!(response.is_whole, "{response:?}");
    response.events().pop().unwrap()
}

#[test]
fn each_response_reaches_the_call_that_asked() {
    let board = Board::new();
    let (ada, bob) = (board.session("ada"), board.session("bob"));
    // The session knows the revision and the capabilities.
    let mut first = board.begin(ada.call(1, "confirm").without(VERSION));
    let mut second = board.begin(ada.call(2, "confirm"));
    let ids = [question(&mut first), question(&mut second)];

    let strays = [
        confirmation(&bob, &ids[0], true),
        confirmation(&ada, &json!(5), true),
    ];
    for post in strays
        .into_iter()
        .chain([confirmation(&ada, &ids[1], false)])
    {
        assert_eq!(board.ask(post).status, 202);
    }
    let answer = last_event(&mut second);
    assert_eq!((text(&answer), &answer["id"]), ("false".into(), &json!(2)));
    assert!(!first.latest().is_whole);

    // A late copy of a response matches no newer question.
    second.ask(ada.call(3, "confirm"));
    board.ask(confirmation(&ada, &ids[1], true));
    assert!(!second.latest().is_whole);

    board.ask(confirmation(&ada, &ids[0], true));
    assert_eq!(text(&last_event(&mut first)), "true");
    assert_eq!(first.ask(ada.call(4, "who")).text(), "ada");
}

#[test]
fn a_response_that_cannot_be_used_fails_its_call() {
    let board = Board::new();
    let ada = board.session("ada");
    let long = json!({"result": {"action": "decline", "x": "x".repeat(128)}});
    let error = json!({"error": {"code": -1, "message": "no"}});
    for (mut body, status, cause) in [(long, 413, "128"), (error, 202, "no valid response")] {
        let mut link = board.begin(ada.call(7, "confirm"));
        body["id"] = question(&mut link);
        assert_eq!(board.ask(ada.post(body)).status, status);
        let failure = last_event(&mut link);
        let message = failure["error"]["message"].as_str().unwrap();
        assert!(failure["id"] == 7 && message.contains(cause), "{failure}");
        assert_eq!(link.ask(ada.call(8, "who")).text(), "ada");
    }
}

#[test]
fn a_cancelled_question_is_not_run_again() {
    let board = Board::new();
    let ada = board.session("ada");
    let mut link = board.begin(ada.call(1, "confirm"));
    board.ask(confirmation(&ada, &question(&mut link), true));
    board.ask(ada.cancel(1));
    assert_eq!(last_event(&mut link)["method"], "elicitation/create");
    assert_eq!(link.calls, 1);
}

#[test]
fn a_question_needs_a_stream() {
    let board = Board::new();
    let post = board.session("ada").call(1, "confirm");
    let response = board.ask(post.set("Accept", "application/json"));
    response.check_error(200, -32603, "input");
}

#[test]
fn however_a_call_ends_its_place_is_free_again() {
    let board = Board::new();
    let ada = board.session("ada");
    let _others = [1, 2].map(|id| board.begin(ada.call(id, "slow")));
    let endings: [fn(&mut Link); 4] = [
        |link| *link = Board::new().connect(),
        |link| link.mcp.engine().reset(),
        |link| link.mcp.close(&SERVER).unwrap(),
        |link| {
            link.mcp.io().ending = Some(Ok(0));
            link.run().unwrap();
            assert_eq!(link.cancelled.len(), 1);
        },
    ];
    for end in endings {
        let mut link = board.begin(ada.call(3, "slow"));
        let refused = board.ask(ada.call(4, "who"));
        refused.check_error(503, -32603, "the limit is 3");
        assert!(board.knows(&ada));
        end(&mut link);
        assert_eq!(board.ask(ada.call(4, "who")).text(), "ada");
    }
    let long = board.ask(ada.call("x".repeat(128), "who"));
    long.check_error(503, -32603, "128");
    assert_eq!(board.ask(ada.call(4, "who")).text(), "ada");
}

#[test]
fn an_upload_is_committed_only_in_a_session_of_its_own_principal() {
    let board = Board::new();
    let (ada, data) = (board.session("ada"), "x".repeat(5 * FRAME));
    let store = |session: &Session| {
        let params = json!({"name": "store", "arguments": {"data": data}});
        let post = session.request("tools/call", params);
        post.add("Mcp-Name", "store").to_string()
    };
    let (responses, ends) = upload_to(board.engine(), &[&store(&ada), &store(&ada.used_by("bob"))]);
    assert_eq!(
        (responses[0].text(), responses[1].status),
        ("stored".into(), 404)
    );
    assert!(ends == [Some(data), None]);
}
