//! The course of one upload.
//!
//! While its request is still arriving, the argument is cut out of the frame buffer each time that
//! is full. Once the request is whole and valid, the rest of the argument goes the same way, and
//! only then the call.

use super::partial;
use crate::catalog::Catalog;
use crate::json::{Value, search};
use crate::rpc::envelope::scan_alone;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::schema::Streaming;
use crate::server::client::Client;
use crate::server::outcome::Outcome;
use crate::server::request::{Request, RequestInfo};
use crate::transport::{Partial, Receiver};
use crate::wire::ErrorCode;
use crate::wire::envelope::Envelope;
use base64ct::{Base64, Encoding};
use core::ops::Range;

static TOO_LONG: ErrorTemplate =
    ErrorTemplate::bad_params("the streamed argument is too long: the limit in bytes is ");
static INVALID: ErrorTemplate = ErrorTemplate::bad_params("the streamed argument is not ");
static NOT_JSON: ErrorTemplate = ErrorTemplate::new(
    ErrorCode::PARSE_ERROR,
    "the streamed argument is not a valid JSON string",
);
static NAME_TOO_LATE: ErrorTemplate = ErrorTemplate::bad_request(
    "the arguments are too long to keep until the tool is known: send `name` before `arguments`",
);

/// What an [engine](crate::Engine::uploads) needs to hand on arguments that are larger than memory.
///
/// A tool may have one argument of the type [`StreamedBytes`](crate::StreamedBytes) or
/// [`StreamedText`](crate::StreamedText). Its content comes in `Event::Upload`s. After them comes
/// either its `Event::Call`, before any other request, with the other arguments validated, or
/// `Event::UploadAborted`. So stage the pieces, and commit in the call.
///
/// ```
/// use picomcp::blocking::{Connection, Event};
/// use picomcp::{Buffers, Engine, Error, Server, StreamedBytes, Tools, Uploads};
///
/// #[derive(Tools)]
/// enum Updater {
///     /// Sums the bytes of a file.
///     Sum { data: StreamedBytes<1_000_000> },
/// }
///
/// static SERVER: Server = Server::new("updater", "1.0.0").tools(Updater::LIST);
///
/// fn run(uart: impl embedded_io::Read + embedded_io::Write) -> Result<(), Error> {
///     let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
///     let mut uploads = Uploads::new();
///     let mut mcp = Connection::new(uart, Engine::new(buffers).uploads(&mut uploads));
///     let mut sum = 0u32;
///     while mcp.wait()? {
///         match mcp.next(&SERVER)? {
///             Some(Event::Upload(piece)) => sum += piece.bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>(),
///             Some(Event::UploadAborted) => sum = 0,
///             Some(Event::Call(reply)) => reply.send(core::mem::take(&mut sum))?,
///             _ => {}
///         }
///     }
///     Ok(())
/// }
/// ```
#[derive(Default)]
pub struct Uploads {
    phase: Phase,
    /// Whether the application has had a piece, and neither the call nor an abort.
    has_begun: bool,
    streaming: Streaming,
    /// The tool's place in the list.
    entry: usize,
    /// Where the argument's value is in the frame. Its end is known only once the frame is whole.
    value: Range<usize>,
    /// How many bytes have been handed on, and whether their Base64 has ended with padding.
    offset: usize,
    is_padded: bool,
    /// What the engine knew of the request. The application may resume another between the steps.
    envelope: Envelope,
    client: Client,
    is_pruned: bool,
}

#[derive(Clone, Default)]
enum Phase {
    #[default]
    Idle,
    /// The frame is still arriving. The range has been handed on, and is to be cut out.
    Arriving(Range<usize>),
    /// The frame is still arriving, and cannot be served. `None` means that its refusal was sent.
    Failed(Option<Refusal<'static>>),
    /// The frame is whole and valid, and the range is the content that is still in it.
    Whole(Range<usize>),
    /// All has been handed on.
    Complete,
}

/// What an upload has the engine do next. Spans are in the bytes that the transport has taken.
pub(crate) enum Next {
    Piece {
        offset: usize,
        span: Range<usize>,
    },
    Aborted,
    /// The request that the engine's info now describes is refused.
    Refused(Refusal<'static>),
    /// It is served.
    Call,
}

impl Uploads {
    /// No upload is in progress.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether [`next`](Self::next) has something, even with no more input.
    pub(crate) fn has_work(&self) -> bool {
        match self.phase {
            Phase::Idle | Phase::Failed(_) => self.has_begun,
            Phase::Arriving(_) => false,
            Phase::Whole(_) | Phase::Complete => true,
        }
    }

    /// The transport has started over.
    pub(crate) fn reset(&mut self) {
        self.phase = Phase::Idle;
    }

    pub(crate) fn next<'b, T: Receiver<'b>>(
        &mut self,
        input: &mut T,
        info: &mut RequestInfo<'_>,
        catalog: &Catalog<'_>,
    ) -> Option<Next> {
        let next = match self.phase.clone() {
            Phase::Idle | Phase::Failed(_) if core::mem::take(&mut self.has_begun) => {
                Some(Next::Aborted)
            }
            Phase::Failed(_) => None,
            Phase::Idle | Phase::Arriving(_) => {
                let mut next = None;
                input.relieve(&mut |partial| {
                    self.relieve(partial, info, catalog, !T::IS_CONNECTION, &mut next)
                });
                next
            }
            Phase::Whole(content) => {
                self.restore(info);
                let piece = self.decode(input.taken(), content, true);
                self.phase = if piece.is_ok() {
                    Phase::Complete
                } else {
                    Phase::Idle
                };
                Some(piece.map_or_else(Next::Refused, |(piece, _)| piece))
            }
            Phase::Complete => {
                self.restore(info);
                let value = input
                    .taken()
                    .get_mut(self.value.clone())
                    .unwrap_or_default();
                search::blank(value, 0..value.len());
                search::copy(value, br#""""#);
                info.envelope.forget_arguments();
                (self.phase, self.has_begun) = (Phase::Idle, false);
                Some(Next::Call)
            }
        };
        if let Some(Next::Piece { .. }) = next {
            self.has_begun = true;
            info.entry.set(Some(self.entry));
        }
        next
    }

    /// Takes the `outcome` of a whole message, and holds back a call whose upload is to come first.
    pub(crate) fn intercept<'a>(&mut self, request: &Request<'a>, outcome: &mut Outcome<'a>) {
        let phase = core::mem::take(&mut self.phase);
        if let (Phase::Failed(cause), Outcome::Refuse(refusal)) = (&phase, *outcome)
            && refusal.purpose() == Purpose::Error(ErrorCode::INVALID_REQUEST)
        {
            *outcome = cause.map_or(Outcome::Idle, Outcome::Refuse);
        }
        let (Outcome::Call, Some(entry)) = (*outcome, request.info.entry.get()) else {
            return;
        };
        let streamed = request
            .tool()
            .and_then(|tool| tool.input.streamed_property());
        let value = streamed.and_then(|(name, _)| request.arguments().get(name));
        let span = |part: &str| {
            let start = part
                .as_ptr()
                .addr()
                .wrapping_sub(request.text.as_ptr().addr());
            start..start + part.len()
        };
        let found = value.and_then(|value| Some((span(value.source()), span(value.as_str()?))));
        if matches!(phase, Phase::Arriving(_)) {
            // A name with an escape is read only now, and may make the pieces another member's.
            if entry != self.entry
                || found
                    .as_ref()
                    .is_none_or(|(value, _)| value.start != self.value.start)
            {
                *outcome = Outcome::Refuse(INVALID.about("the one that the call names"));
                return;
            }
        } else {
            (self.offset, self.is_padded) = (0, false);
        }
        if let (Some((_, streaming)), Some((value, content))) = (streamed, found) {
            (self.entry, self.streaming, self.value) = (entry, streaming, value);
            (self.envelope, self.client) =
                (request.info.envelope.clone(), request.info.client.get());
            (self.phase, self.is_pruned, *outcome) =
                (Phase::Whole(content), request.info.is_pruned, Outcome::Idle);
        }
    }

    fn restore(&self, info: &mut RequestInfo<'_>) {
        (info.envelope, info.is_pruned) = (self.envelope.clone(), self.is_pruned);
        info.client.set(self.client);
        info.entry.set(Some(self.entry));
    }

    /// Makes room in a full frame buffer, or begins to, and says whether it did.
    fn relieve(
        &mut self,
        partial: Partial<'_>,
        info: &mut RequestInfo<'_>,
        catalog: &Catalog<'_>,
        may_refuse_early: bool,
        next: &mut Option<Next>,
    ) -> bool {
        let Partial {
            pruner,
            buffer,
            name,
        } = partial;
        match self.phase.clone() {
            Phase::Arriving(handed_on) if !handed_on.is_empty() => {
                pruner.remove(buffer, handed_on);
                self.phase = Phase::Arriving(0..0);
                return true;
            }
            Phase::Arriving(_) => {}
            _ if self.begin(buffer, name, catalog).is_none() => return false,
            _ => {}
        }
        match self.cut(buffer) {
            Ok(piece) => *next = piece,
            Err(refusal) => {
                pruner.keep_only_id(buffer);
                // A sender that hears of it now can stop sending.
                _ = info.scan(buffer.get_mut(..pruner.length()).unwrap_or_default());
                let is_early = may_refuse_early && !info.id.is_empty();
                self.phase = Phase::Failed(Some(refusal).filter(|_| !is_early));
                *next = is_early.then_some(Next::Refused(refusal));
                return false;
            }
        }
        next.is_some()
    }

    /// Begins an upload, if `text` is the start of a call with a streamed argument in it.
    fn begin(&mut self, text: &[u8], header: Option<&[u8]>, catalog: &Catalog<'_>) -> Option<()> {
        partial::string_member(text, 0, "method")
            .is_none_or(|method| method == b"tools/call")
            .then_some(())?;
        let params = partial::member(text, 0, "params")?;
        let arguments = partial::member(text, params, "arguments")?;
        let name = partial::string_member(text, params, "name").or(header);
        let mut tools = catalog.tools.iter().enumerate();
        let (entry, streaming, start) = tools.find_map(|(entry, tool)| {
            name.is_none_or(|name| name == tool.name().as_bytes())
                .then_some(())?;
            let (property, streaming) = tool.input.streamed_property()?;
            let start = partial::member(text, arguments, property)?;
            (search::byte_at(text, start) == b'"').then_some((entry, streaming, start))
        })?;
        if name.is_none() {
            self.phase = Phase::Failed(Some(NAME_TOO_LATE.plain()));
            return None;
        }
        (self.entry, self.streaming, self.value) = (entry, streaming, start..start);
        (self.phase, self.offset, self.is_padded) = (Phase::Arriving(0..0), 0, false);
        Some(())
    }

    /// Decodes what has come of the argument. `None` if that is too little to make any room.
    fn cut(&mut self, buffer: &mut [u8]) -> Result<Option<Next>, Refusal<'static>> {
        let start = self.value.start;
        let end = partial::whole_characters(buffer, start);
        if end == start + 1 {
            return Ok(None);
        }
        // For the scanner, the part is closed as a string of its own.
        let string = buffer.get_mut(start..=end).unwrap_or_default();
        let after = string.last_mut().map(|last| core::mem::replace(last, b'"'));
        let base = string.as_ptr().addr();
        let content =
            scan_alone(string).and_then(|text| Value::scanned(text.trim_ascii_end()).as_str());
        let content = content.map(|text| (start + text.as_ptr().addr() - base, text.len()));
        let piece = content
            .ok_or(NOT_JSON.plain())
            .and_then(|(at, length)| self.decode(buffer, at..at + length, false));
        let (piece, rest) = piece.inspect_err(|_| {
            // The pruner is about to read this again, and decoded text would mislead it.
            search::blank(buffer, start + 1..end);
            put_quotes(buffer, start, end, after);
        })?;
        let kept = end - rest.len();
        for (to, from) in (kept..end).zip(rest).rev() {
            let byte = search::byte_at(buffer, from);
            search::copy(buffer.get_mut(to..).unwrap_or_default(), &[byte]);
        }
        put_quotes(buffer, start, end, after);
        self.phase = Phase::Arriving(start + 1..kept);
        Ok((kept > start + 1).then_some(piece))
    }

    /// Turns the text at `content` into a piece, and also returns the text that must wait for more.
    fn decode(
        &mut self,
        buffer: &mut [u8],
        content: Range<usize>,
        is_last: bool,
    ) -> Result<(Next, Range<usize>), Refusal<'static>> {
        let (mut length, mut rest) = (content.len(), content.end..content.end);
        if self.streaming.is_base64 {
            let invalid = INVALID.about("padded standard Base64");
            rest.start -= content.len() % 4;
            let is_letter =
                |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
            if !rest.is_empty()
                && (is_last || !search::within(buffer, rest.clone()).iter().all(is_letter))
            {
                return Err(invalid);
            }
            let groups = buffer
                .get_mut(content.start..rest.start)
                .unwrap_or_default();
            if self.is_padded && !groups.is_empty() {
                return Err(invalid);
            }
            self.is_padded |= groups.ends_with(b"=");
            length = Base64::decode_in_place(groups).map_err(|_| invalid)?.len();
        }
        let offset = self.offset;
        self.offset = offset.saturating_add(length);
        if self.offset > self.streaming.capacity {
            return Err(TOO_LONG.at(self.streaming.capacity));
        }
        let span = content.start..content.start + length;
        Ok((Next::Piece { offset, span }, rest))
    }
}

/// Puts back the opening quote at `start`, and the byte that was at `end`.
fn put_quotes(buffer: &mut [u8], start: usize, end: usize, after: Option<u8>) {
    for (at, byte) in [(start, Some(b'"')), (end, after)] {
        if let (Some(slot), Some(byte)) = (buffer.get_mut(at), byte) {
            *slot = byte;
        }
    }
}
