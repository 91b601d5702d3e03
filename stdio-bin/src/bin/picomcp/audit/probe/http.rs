//! What only shows over HTTP: sessions, the GET stream, the old transport and the `Mcp-` headers.

use std::time::{Duration, Instant};

use picomcp::lifecycle::{HTTP_GET, SESSIONS};

use super::facts::{Facts, Fault, Problem};
use super::session::{Answer, Scope, Session, is_event_stream};
use super::{answers, empty_object};
use crate::audit::Args;
use crate::audit::report::Usage;
use crate::connection::Incoming;

const HEADER_MISMATCH: i64 = -32020;
const METHOD_NOT_FOUND: i64 = -32601;
/// How long a stream may take to begin, or then to name its endpoint, before it is taken for an
/// idle one. Some servers hold back the head until they have an event.
const STREAM_WAIT: Duration = Duration::from_secs(3);

pub fn note_session(session: &mut Session<'_>, answer: &Answer) {
    let id = (answer.head.as_ref()).and_then(|head| head.header("Mcp-Session-Id"));
    if id.is_some() {
        session.facts.has_sessions = true;
        session.add(&SESSIONS, Usage::Used, "Mcp-Session-Id");
    }
}

/// Sends a GET, and says whether an event stream began by `deadline`.
fn get(session: &mut Session<'_>, deadline: Instant) -> Result<bool, Problem> {
    let Some(mut request) = session.connection.request("GET", None) else {
        return Ok(false);
    };
    request.set("Accept", "text/event-stream");
    let sent = session.connection.send_request(request);
    loop {
        match session.receive(deadline)? {
            Incoming::Head(exchange, head) if exchange == sent && is_event_stream(&head) => {
                return Ok(true);
            }
            Incoming::Ended(exchange, _) if exchange == sent => return Ok(false),
            Incoming::TimedOut => return Ok(false),
            _ => {}
        }
    }
}

/// Opens the stream on which a legacy server speaks unasked, if it has one.
pub fn open_stream(session: &mut Session<'_>) -> Result<(), Problem> {
    if session.is_old_transport {
        return Ok(());
    }
    let started = Instant::now();
    let is_open = get(session, started + STREAM_WAIT)?;
    session.deadline += started.elapsed();
    if is_open {
        session.add(&HTTP_GET, Usage::Declared, "an event stream for GET");
    }
    Ok(())
}

/// Where the old transport takes messages, if the session's URL is its stream.
fn endpoint(session: &mut Session<'_>) -> Result<Option<String>, Problem> {
    if !get(session, session.deadline)? {
        return Ok(None);
    }
    let deadline = Instant::now() + STREAM_WAIT;
    loop {
        match session.receive(deadline)? {
            Incoming::Endpoint(endpoint) => return Ok(Some(endpoint)),
            Incoming::Ended(..) | Incoming::TimedOut => return Ok(None),
            _ => {}
        }
    }
}

/// Looks for HTTP+SSE at `url`, which gives `true`, and then at `sse` beside it.
pub fn find_old_transport(
    args: &Args,
    facts: &mut Facts,
    url: &str,
) -> Result<Option<bool>, String> {
    let parts = Url::split(url);
    let folder = parts.path.trim_end_matches('/').rsplit_once('/');
    let beside = format!("{}/sse", folder.unwrap_or_default().0);
    for (path, is_at_url) in [(parts.path, true), (&beside, false)] {
        let url = format!("{}{path}{}", parts.origin, parts.query);
        let mut session = Session::open(args, facts, Some(&url), "2024-11-05", Scope::Nothing)?;
        match endpoint(&mut session) {
            Ok(Some(_)) => {
                session.facts.old_transport = Some(path.into());
                return Ok(Some(is_at_url));
            }
            Err(problem) if problem.fault == Fault::Interrupted => break,
            _ => {}
        }
    }
    Ok(None)
}

pub fn open_old_transport(session: &mut Session<'_>) -> Result<(), Problem> {
    session.is_old_transport = true;
    let base = Url::split(session.args.probe.url.as_deref().unwrap_or_default());
    let outcome = match endpoint(session)?.map(|endpoint| base.resolve(&endpoint)) {
        Some(Some(url)) => session.connection.post_to(&url),
        Some(None) => Err("the endpoint event names another origin".into()),
        None => Err("no endpoint event came".into()),
    };
    outcome.map_err(|cause| session.problem(Fault::Refused, cause))
}

/// Sends requests whose headers are missing or differ from the body.
pub fn check_headers(session: &mut Session<'_>) -> Result<(), Problem> {
    // A server of both eras may take a request without a version for a legacy one.
    let cases: [(_, _, &[_]); 3] = [
        ("MCP-Protocol-Version", false, &[Some("2025-11-25")]),
        ("Mcp-Method", false, &[Some("prompts/list"), None]),
        ("Mcp-Name", true, &[Some("another"), None]),
    ];
    // The refusals are the probe's own doing.
    session.scope = Scope::Nothing;
    for (header, needs_name, values) in cases {
        let mut is_enforced = Some(true);
        for value in values {
            // Even a made-up tool name could run a tool, on a server that has only one.
            let (method, params) = match needs_name {
                true => ("resources/read", answers::missing_resource()),
                false if session.facts.discover.is_none() => ("server/discover", empty_object()),
                false => ("tools/list", empty_object()),
            };
            let answer = session.ask_with(method, params, &|request| match value {
                Some(value) => request.set(header, value),
                None => request.remove(header),
            })?;
            match (answer.status(), answer.code()) {
                // A gateway may refuse without a JSON-RPC error.
                (Some(400), Some(HEADER_MISMATCH) | None) => {}
                (_, Some(METHOD_NOT_FOUND)) => is_enforced = is_enforced.filter(|&so_far| !so_far),
                _ => is_enforced = Some(false),
            }
        }
        session.facts.headers.push((header, is_enforced));
    }
    Ok(())
}

/// The parts of a URL that the connection has already accepted.
struct Url<'a> {
    origin: &'a str,
    path: &'a str,
    /// With its `?`.
    query: &'a str,
}

impl<'a> Url<'a> {
    fn split(url: &'a str) -> Self {
        let (url, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let path = url.match_indices('/').nth(2);
        let (origin, path) = url.split_at(path.map_or(url.len(), |(index, _)| index));
        let path = if path.is_empty() { "/" } else { path };
        Self {
            origin,
            path,
            query,
        }
    }

    /// `None` for another origin, which is not to get the user's headers.
    fn resolve(&self, reference: &str) -> Option<String> {
        let Self { origin, path, .. } = self;
        let before_query = reference.split('?').next().unwrap_or_default();
        if before_query.contains("://") || reference.starts_with("//") {
            (Url::split(reference).origin == *origin).then(|| reference.into())
        } else if reference.starts_with('/') {
            Some(format!("{origin}{reference}"))
        } else if before_query.is_empty() {
            Some(format!("{origin}{path}{reference}"))
        } else {
            Some(format!("{origin}{}/{reference}", path.rsplit_once('/')?.0))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Url;

    #[test]
    fn an_endpoint_stays_on_the_origin() {
        let base = Url::split("http://host:1/a/sse?key=x/y");
        for (reference, path) in [
            ("/post?to=http://b", Some("/post?to=http://b")),
            ("post", Some("/a/post")),
            ("?id=1", Some("/a/sse?id=1")),
            ("http://host:1/post", Some("/post")),
            ("http://host:12/post", None),
            ("http://host:1@other/post", None),
            ("//other/post", None),
        ] {
            let expected = path.map(|path| format!("http://host:1{path}"));
            assert_eq!(base.resolve(reference), expected, "{reference}");
        }
    }
}
