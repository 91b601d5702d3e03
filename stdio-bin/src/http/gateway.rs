//! Takes one HTTP request to its response.

use super::head::{self, SESSION_ID, VERSION};
use super::link::{Backend, Exchange, Frame, Link, Permit, lock};
use super::message::{self, Expected, Id, find};
use super::params::{Params, Schemas};
use super::response::{self, KEEPALIVE, Refusal, Response};
use super::sessions::Sessions;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use hyper::header::{EXPECT, HeaderMap, HeaderValue};
use hyper::{Method, Request, StatusCode};
use picomcp::http::{__Verdict as Verdict, Endpoint, check_headers};
use picomcp::json::{Quoted, Value};
use picomcp::rpc::{self, Message};
use picomcp::{Revision, Server};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

/// How many requests may be in progress, open streams included.
pub(super) const MAX_REQUESTS: usize = 128;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the body of a refused request is read. A client that cannot finish sending it may never
/// read the refusal.
const DISCARD_TIMEOUT: Duration = Duration::from_secs(5);
const EXPIRY_PERIOD: Duration = Duration::from_secs(60);
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub(super) struct Gateway {
    endpoint: Endpoint<'static>,
    max_body: usize,
    backend: Backend,
    requests: Arc<Semaphore>,
    sessions: Mutex<Sessions>,
    params: Params,
}

/// A request that has been let in.
struct Admitted<'r> {
    headers: &'r HeaderMap,
    verdict: Verdict<'static>,
    permit: Permit,
}

/// What a POST asks for.
enum Posted {
    Initialize(Expected),
    Request(Expected),
    /// A notification or a response, and the request that it cancels.
    Notice(Option<Id>),
}

impl Gateway {
    pub(super) fn new(endpoint: Endpoint<'static>, max_body: usize, backend: Backend) -> Self {
        Self {
            endpoint,
            max_body,
            backend,
            requests: Arc::new(Semaphore::new(MAX_REQUESTS)),
            sessions: Mutex::default(),
            params: Params::default(),
        }
    }

    pub(super) async fn expire_sessions(self: Arc<Self>) {
        loop {
            sleep(EXPIRY_PERIOD).await;
            lock(&self.sessions).expire();
        }
    }

    pub(super) async fn respond(&self, request: Request<Incoming>) -> Response {
        let (head, mut body) = request.into_parts();
        let verdict = head::judge(&head, &self.endpoint);
        let mut response = match head::answer(&verdict) {
            Some(response) => response,
            None => (self
                .serve(&head.method, &head.headers, verdict, &mut body)
                .await)
                .unwrap_or_else(Response::from),
        };
        head::add_headers(&verdict, response.headers_mut());
        if !body.is_end_stream()
            && !response.status().is_success()
            && !head.headers.contains_key(EXPECT)
        {
            tokio::spawn(timeout(DISCARD_TIMEOUT, async move {
                while let Some(Ok(_)) = body.frame().await {}
            }));
        }
        response
    }

    async fn serve(
        &self,
        method: &Method,
        headers: &HeaderMap,
        verdict: Verdict<'static>,
        body: &mut Incoming,
    ) -> Result<Response, Refusal> {
        let permit = Arc::clone(&self.requests)
            .try_acquire_owned()
            .map_err(|_| {
                let cause = format!("{MAX_REQUESTS} requests are in progress: try again later");
                Refusal::new(StatusCode::SERVICE_UNAVAILABLE, None, cause)
            })?;
        let request = Admitted {
            headers,
            verdict,
            permit: Arc::new(permit),
        };
        if method == Method::POST {
            let body = timeout(BODY_TIMEOUT, self.read(body)).await.map_err(|_| {
                let cause = format!("the body did not arrive in {} s", BODY_TIMEOUT.as_secs());
                Refusal::new(StatusCode::REQUEST_TIMEOUT, None, cause)
            })??;
            return self.post(&request, body).await;
        }
        check(&request, None, &Schemas::default())?;
        let Some((id, link)) = self.session(&request, None)? else {
            let cause = "a header is missing: Mcp-Session-Id";
            return Err(Refusal::new(StatusCode::BAD_REQUEST, None, cause));
        };
        if method == Method::DELETE {
            lock(&self.sessions).remove(id);
            return Ok(response::empty(StatusCode::NO_CONTENT));
        }
        demand_events(&verdict, None)?;
        Ok(response::events(None, link.listen(&request.permit)))
    }

    async fn read(&self, body: &mut Incoming) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::new();
        // The hint is what remains of a stated length.
        while bytes.len() as u64 + body.size_hint().lower() <= self.max_body as u64 {
            let Some(frame) = body.frame().await else {
                if bytes.starts_with(BYTE_ORDER_MARK) {
                    bytes.drain(..BYTE_ORDER_MARK.len());
                }
                return Ok(bytes);
            };
            let frame = frame.map_err(|_| {
                let cause = "the body is cut short, or a chunk is malformed";
                Refusal::new(StatusCode::BAD_REQUEST, None, cause)
            })?;
            bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
        }
        let cause = format!(
            "the body is too long: the limit in bytes is {}",
            self.max_body
        );
        Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, None, cause))
    }

    async fn post(&self, request: &Admitted<'_>, body: Vec<u8>) -> Result<Response, Refusal> {
        let Admitted {
            verdict, permit, ..
        } = request;
        let expected = match self.examine(request, body.clone()).await? {
            Posted::Initialize(expected) => return self.initialize(request, expected, body).await,
            Posted::Request(expected) => expected,
            // Outside a session there is nothing that it could be about.
            Posted::Notice(cancelled) => {
                if let Some((_, link)) = self.session(request, None)? {
                    link.send(body, permit);
                    cancelled.inspect(|id| link.abandon(id));
                }
                return Ok(response::empty(StatusCode::ACCEPTED));
            }
        };
        let id = Some(&expected.id);
        let link = match self.session(request, id)? {
            Some((_, link)) if link.is_answering(&expected.id) => {
                let cause = "a request with this id is in progress";
                return Err(Refusal::new(StatusCode::BAD_REQUEST, id, cause));
            }
            Some((_, link)) => link,
            None => self.link_without_session(request),
        };
        let exchange = link.request((expected, body), verdict.takes_events, permit);
        Ok(relay(exchange, verdict).await)
    }

    /// Checks a body, and its headers against it.
    async fn examine(&self, request: &Admitted<'_>, mut body: Vec<u8>) -> Result<Posted, Refusal> {
        let message = rpc::parse(&mut body).map_err(|invalid| {
            let id = invalid.id().map(Id::new);
            let error = message::error(id.as_ref(), invalid.code(), invalid);
            Refusal(StatusCode::BAD_REQUEST, error)
        })?;
        check(request, Some(&message), &Schemas::default())?;
        let Some(expected) = Expected::of(&message) else {
            let cancelled = find(&message, &["params", "requestId"]);
            let cancelled = cancelled.filter(|_| message.method == "notifications/cancelled");
            return Ok(Posted::Notice(cancelled.map(Id::new)));
        };
        let Admitted {
            verdict, permit, ..
        } = request;
        let has_params =
            (request.headers.keys()).any(|name| name.as_str().starts_with("mcp-param-"));
        match message.method {
            "initialize" if !verdict.is_modern => return Ok(Posted::Initialize(expected)),
            "tools/list" => self.params.forget(),
            "tools/call" if verdict.is_modern || has_params => {
                let schemas = self
                    .params
                    .schemas(&self.backend, verdict.principal, permit);
                let schemas = schemas.await.map_err(|cause| {
                    let cause = format!("the tools cannot be listed, so none was called: {cause}");
                    Refusal::new(StatusCode::BAD_GATEWAY, Some(&expected.id), cause)
                })?;
                check(request, Some(&message), &schemas)?;
            }
            "subscriptions/listen" => demand_events(verdict, Some(&expected.id))?,
            _ => {}
        }
        Ok(Posted::Request(expected))
    }

    async fn initialize(
        &self,
        request: &Admitted<'_>,
        expected: Expected,
        body: Vec<u8>,
    ) -> Result<Response, Refusal> {
        let Admitted {
            verdict, permit, ..
        } = request;
        let (id, link) = (
            expected.id.clone(),
            Link::open(&self.backend, verdict.principal),
        );
        let mut exchange = link.request((expected, body), false, permit);
        let answer = exchange.next().await;
        let has_begun = answer.as_ref().is_some_and(|frame| frame.error.is_none());
        let mut response = begin(answer, exchange, verdict);
        if has_begun {
            let session = lock(&self.sessions).add(verdict.principal, link);
            let session = session
                .map_err(|cause| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, Some(&id), cause))?;
            let header = HeaderValue::try_from(session).expect("an id is hexadecimal");
            response.headers_mut().insert(SESSION_ID, header);
        }
        Ok(response)
    }

    /// The session that a legacy request names, if it names one, and its id.
    fn session<'r>(
        &self,
        request: &Admitted<'r>,
        id: Option<&Id>,
    ) -> Result<Option<(&'r str, Arc<Link>)>, Refusal> {
        let named = request.headers.get(SESSION_ID);
        let Some(named) = named.filter(|_| !request.verdict.is_modern) else {
            return Ok(None);
        };
        let named = named.to_str().unwrap_or_default();
        let link = lock(&self.sessions).get(named, request.verdict.principal);
        let cause = "no such session: send `initialize` again";
        let link = link.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, id, cause))?;
        Ok(Some((named, link)))
    }

    /// A link for one request. On lines a legacy client must first shake hands, so that is done for it.
    fn link_without_session(&self, request: &Admitted<'_>) -> Arc<Link> {
        let link = Link::open(&self.backend, request.verdict.principal);
        if !request.verdict.is_modern {
            let named = request.headers.get(VERSION);
            let named = named.and_then(|named| named.to_str().ok());
            let revision = Quoted(named.unwrap_or(Revision::V2025_03_26.as_str()));
            let params = format!(
                r#"{{"protocolVersion":{revision},"capabilities":{{}},"clientInfo":{{"name":"unknown","version":"0"}}}}"#
            );
            link.send(message::request("initialize", params).1, &request.permit);
            link.send(message::INITIALIZED.into(), &request.permit);
        }
        link
    }
}

/// Checks the `Mcp-` headers, and against the `message` if there is one.
fn check(
    request: &Admitted<'_>,
    message: Option<&Message<'_>>,
    schemas: &Schemas,
) -> Result<(), Refusal> {
    let headers = (request.headers.iter()).map(|(name, value)| (name.as_ref(), value.as_bytes()));
    let headers = Vec::<(&[u8], _)>::from_iter(headers);
    let name = message.and_then(|message| find(message, &["params", "name"])?.as_str());
    schemas.with_tool(name.unwrap_or_default(), |tools| {
        let (server, value) = (Server::new("", "").tools(tools), message.map(|it| it.value));
        check_headers(
            headers.iter().copied(),
            value.unwrap_or(Value::NULL),
            &server,
        )
        .map_err(|mismatch| Refusal(StatusCode::BAD_REQUEST, message::encode(&mismatch)))
    })
}

/// Waits for the first frame, which decides the form of the response.
async fn relay(mut exchange: Exchange, verdict: &Verdict<'_>) -> Response {
    let first = match verdict.takes_events {
        true => timeout(KEEPALIVE, exchange.next()).await.ok().flatten(),
        false => exchange.next().await,
    };
    begin(first, exchange, verdict)
}

fn begin(first: Option<Frame>, rest: Exchange, verdict: &Verdict<'_>) -> Response {
    let answer = first.as_ref().filter(|frame| frame.is_response);
    let status = answer.map(|frame| head::status(verdict.status_of(frame.error)));
    match (first, status) {
        (Some(frame), Some(status)) if verdict.takes_json || status != StatusCode::OK => {
            response::json(status, frame.json)
        }
        // The client cancelled the request, which then gets no answer.
        (None, _) if !verdict.takes_events => response::empty(StatusCode::NO_CONTENT),
        (first, _) => response::events(first, rest),
    }
}

fn demand_events(verdict: &Verdict<'_>, id: Option<&Id>) -> Result<(), Refusal> {
    let cause = "Accept must list text/event-stream for a stream";
    let refusal = || Refusal::new(StatusCode::NOT_ACCEPTABLE, id, cause);
    verdict.takes_events.then_some(()).ok_or_else(refusal)
}
