//! Why a request is refused before its body is looked at.

use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::texts::inside;
use crate::wire::ErrorCode;

/// What a request may send besides its body and its `Mcp-` headers.
pub(super) const MAX_OVERHEAD: usize = 16 * 1024;

/// A request with several faults is told of the first, so a stranger learns nothing of the rest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fault {
    // After these there is no telling where the next request begins.
    RequestLine,
    Header,
    McpHeader,
    Length,
    Coding,
    Chunk,
    CutShort,
    LineTooLong,
    HeadTooLong,

    HostCount,
    Host,
    Origin,
    /// No fault, and answered without a body. A browser sends it without the token.
    Preflight,
    WrongToken,
    NoToken,
    Path,
    Method,
    NoLength,
    MediaType,
    Accept,
    BodyTooLong,
}

pub(crate) static MALFORMED: ErrorTemplate = ErrorTemplate::new(
    ErrorCode::HEADER_MISMATCH,
    "a header is repeated or not ASCII: Mcp-",
);
static REFUSED: ErrorTemplate = ErrorTemplate::bad_request("");
static LINE_TOO_LONG: ErrorTemplate =
    ErrorTemplate::bad_request("a line and the Mcp- headers are too long: the limit in bytes is ");
static HEAD_TOO_LONG: ErrorTemplate =
    ErrorTemplate::bad_request("the headers are too long: the limit in bytes is ");
static BODY_TOO_LONG: ErrorTemplate = ErrorTemplate::bad_request(
    "the body and the Mcp- headers are too long: the limit in bytes is ",
);
static ELSEWHERE: ErrorTemplate = ErrorTemplate::bad_request("no such path: POST to ");

pub(crate) const BAD_REQUEST: &str = "400 Bad Request";
const FORBIDDEN: &str = "403 Forbidden";
const HEAD_TOO_LARGE: &str = "431 Request Header Fields Too Large";
const INVALID_TOKEN: &str =
    "401 Unauthorized\r\nWWW-Authenticate: Bearer realm=\"mcp\", error=\"invalid_token\"";
const UNAUTHORIZED: &str = inside(
    INVALID_TOKEN,
    "401 Unauthorized\r\nWWW-Authenticate: Bearer realm=\"mcp\"",
);
/// `*` admits every `Mcp-Param-` header. It does not cover `Authorization`.
const PREFLIGHT: &str = "204 No Content\r\n\
    Access-Control-Allow-Methods: POST, GET, DELETE\r\n\
    Access-Control-Allow-Headers: Authorization, *\r\n\
    Access-Control-Max-Age: 7200";
pub(crate) const NO_CONTENT: &str = inside(PREFLIGHT, "204 No Content");

impl Fault {
    /// The status with any header that it calls for, and the error in the body.
    pub(crate) fn refusal(self, limit: usize, path: &str) -> (&'static str, Refusal<'_>) {
        let (status, cause) = match self {
            Self::McpHeader => return (BAD_REQUEST, MALFORMED.about("*")),
            Self::LineTooLong => return (HEAD_TOO_LARGE, LINE_TOO_LONG.at(limit)),
            Self::HeadTooLong => return (HEAD_TOO_LARGE, HEAD_TOO_LONG.at(MAX_OVERHEAD)),
            Self::BodyTooLong => return ("413 Content Too Large", BODY_TOO_LONG.at(limit)),
            Self::Path => return ("404 Not Found", ELSEWHERE.about(path)),
            Self::RequestLine => (BAD_REQUEST, "expected a plain HTTP/1.1 request"),
            Self::Header => (BAD_REQUEST, "a header is malformed"),
            Self::Length => (BAD_REQUEST, "the body's length is invalid or ambiguous"),
            Self::Coding => ("501 Not Implemented", "Transfer-Encoding must be chunked"),
            Self::Chunk => (BAD_REQUEST, "a chunk is malformed"),
            Self::CutShort => (BAD_REQUEST, "the request is cut short"),
            Self::HostCount => (BAD_REQUEST, "expected one Host header"),
            Self::Host => (FORBIDDEN, "this Host is not on the server's list"),
            Self::Origin => (FORBIDDEN, "this Origin is not on the server's list"),
            Self::Preflight => (PREFLIGHT, ""),
            Self::WrongToken => (INVALID_TOKEN, "the bearer token is wrong"),
            Self::NoToken => (UNAUTHORIZED, "a bearer token is missing"),
            Self::Method => (
                "405 Method Not Allowed\r\nAllow: POST",
                "use POST: there is no session, and the deprecated HTTP+SSE transport is not served",
            ),
            Self::NoLength => ("411 Length Required", "Content-Length is missing"),
            Self::MediaType => (
                "415 Unsupported Media Type",
                "the body must be uncompressed application/json",
            ),
            Self::Accept => (
                "406 Not Acceptable",
                "Accept must list application/json, or for a stream text/event-stream",
            ),
        };
        (status, REFUSED.about(cause))
    }
}
