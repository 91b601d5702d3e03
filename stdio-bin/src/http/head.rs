//! Has the core judge a request's head, so that a host and a board let in the same clients.

use super::message::encode;
use super::response::{self, Response};
use hyper::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderName, TRANSFER_ENCODING};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use picomcp::Revision;
use picomcp::http::{__Verdict as Verdict, Endpoint};

pub(super) const SESSION_ID: &str = "mcp-session-id";
pub(super) const VERSION: &str = "mcp-protocol-version";

pub(super) fn judge(head: &Parts, endpoint: &Endpoint<'static>) -> Verdict<'static> {
    // A session's GET and DELETE must pass the same checks as an empty POST.
    let is_modern =
        (head.headers.get(VERSION)).is_some_and(|it| it == Revision::V2026_07_28.as_str());
    let is_of_session = matches!(head.method, Method::GET | Method::DELETE)
        && head.headers.contains_key(SESSION_ID)
        && !is_modern;
    let method = if is_of_session {
        &Method::POST
    } else {
        &head.method
    };
    let request_line = format!("{method} {} {:?}\r\n\r\n", head.uri, head.version);
    // The length of the body is hyper's to judge.
    let mut replaced = vec![(CONTENT_LENGTH, "0")];
    replaced.extend(is_of_session.then_some((CONTENT_TYPE, "application/json")));
    let is_kept = |name| name != TRANSFER_ENCODING && replaced.iter().all(|(own, _)| own != name);
    let kept = (head.headers.iter()).filter(|&(name, _)| is_kept(name));
    let lines = (kept.map(|(name, value)| line(name, value.as_bytes()))).chain(
        replaced
            .iter()
            .map(|(name, value)| line(name, value.as_bytes())),
    );
    Verdict::on(request_line.as_bytes(), lines, endpoint)
}

fn line(name: &HeaderName, value: &[u8]) -> Vec<u8> {
    [name.as_str().as_bytes(), b": ", value, b"\r\n\r\n"].concat()
}

/// The response to a head that is refused, or is a preflight.
pub(super) fn answer(verdict: &Verdict<'_>) -> Option<Response> {
    let status = status(verdict.status?);
    Some(match verdict.error() {
        Some(error) => response::json(status, encode(error)),
        None => response::empty(status),
    })
}

pub(super) fn status(line: &str) -> StatusCode {
    StatusCode::from_bytes(&line.as_bytes()[..3]).expect("a status line begins with its code")
}

/// Adds those of CORS, and those that a refusal calls for.
pub(super) fn add_headers(verdict: &Verdict<'_>, headers: &mut HeaderMap) {
    for line in String::from_utf8_lossy(&encode(verdict)).lines().skip(1) {
        if let Some((name, value)) = line.split_once(": ")
            && let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), value.parse())
        {
            headers.append(name, value);
        }
    }
}
