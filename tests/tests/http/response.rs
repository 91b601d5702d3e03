//! Reads responses strictly, as a client would.

use serde_json::Value;

#[derive(Debug, PartialEq)]
pub struct Response {
    pub status: u16,
    head: String,
    pub body: String,
    /// Whether the body reached the end that its head announced.
    pub is_whole: bool,
}

impl Response {
    pub fn all(bytes: &[u8]) -> Vec<Self> {
        let (mut rest, mut all) = (bytes, Vec::new());
        while let Some(head) = until(&mut rest, "\r\n\r\n") {
            let status = head.strip_prefix("HTTP/1.1 ").expect(head)[..3]
                .parse()
                .unwrap();
            let mut response = Self {
                status,
                head: head.into(),
                body: String::new(),
                is_whole: true,
            };
            let body = match (
                response.header("Content-Length"),
                response.header("Transfer-Encoding"),
            ) {
                (Some(length), None) => take(&mut rest, length.parse().unwrap())
                    .map(Vec::from)
                    .map_err(Vec::from),
                (None, Some("chunked")) => dechunk(&mut rest),
                (None, None) if matches!(status, 100 | 204) => Ok(Vec::new()),
                (None, None) if response.closes() => Ok(std::mem::take(&mut rest).into()),
                _ => panic!("the body has no clear length: {head}"),
            };
            response.is_whole = body.is_ok();
            response.body = String::from_utf8_lossy(&body.unwrap_or_else(|part| part)).into();
            all.push(response);
        }
        assert!(rest.is_empty(), "stray bytes: {}", rest.escape_ascii());
        all
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .split("\r\n")
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn closes(&self) -> bool {
        self.header("Connection") == Some("close")
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(
            self.header("Content-Type"),
            Some("application/json"),
            "{self:?}"
        );
        assert!(self.is_whole, "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }

    /// The events that are complete, without comments.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        assert_eq!(
            (self.status, self.header("Content-Type")),
            (200, Some("text/event-stream"))
        );
        let events = self
            .body
            .split_inclusive("\n\n")
            .filter_map(|event| event.strip_suffix("\n\n"));
        let data = events
            .filter(|event| *event != ":")
            .map(|event| event.strip_prefix("data: ").unwrap());
        data.inspect(|data| assert!(!data.contains(['\r', '\n'])))
            .map(|data| serde_json::from_str(data).unwrap())
            .collect()
    }

    /// The text of a tool's result.
    #[track_caller]
    pub fn text(&self) -> String {
        assert_eq!(self.status, 200, "{self:?}");
        text(&self.json())
    }

    #[track_caller]
    pub fn check_error(&self, status: u16, code: i32, cause: &str) {
        let error = &self.json()["error"];
        assert_eq!(
            (self.status, &error["code"]),
            (status, &code.into()),
            "{self:?}"
        );
        assert!(
            error["message"].as_str().unwrap().contains(cause),
            "{error} lacks {cause:?}"
        );
    }
}

#[track_caller]
pub fn text(frame: &Value) -> String {
    let text = frame["result"]["content"][0]["text"].as_str();
    text.unwrap_or_else(|| panic!("no text in {frame}")).into()
}

fn until<'a>(rest: &mut &'a [u8], end: &str) -> Option<&'a str> {
    let at = rest
        .windows(end.len())
        .position(|window| window == end.as_bytes())?;
    let text = str::from_utf8(&rest[..at]).unwrap();
    *rest = &rest[at + end.len()..];
    Some(text)
}

/// The `Err` is what there was.
fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8], &'a [u8]> {
    rest.split_off(..count).ok_or_else(|| std::mem::take(rest))
}

fn dechunk(rest: &mut &[u8]) -> Result<Vec<u8>, Vec<u8>> {
    let mut body = Vec::new();
    while let Some(size) = until(rest, "\r\n") {
        let size = usize::from_str_radix(size, 16).unwrap();
        match take(rest, size + 2) {
            Ok(chunk) => body.extend(
                chunk
                    .strip_suffix(b"\r\n")
                    .expect("a chunk's size is wrong"),
            ),
            Err(part) => {
                body.extend(part);
                break;
            }
        }
        if size == 0 {
            return Ok(body);
        }
    }
    *rest = &[];
    Err(body)
}
