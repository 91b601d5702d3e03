//! The request that a handler is answering.

use super::client::{self, Capability, CapabilitySet, Client};
use crate::catalog::{Catalog, Resource, Tool, Tools};
use crate::json::{self, Value, search};
use crate::tuning;
use crate::wire::Revision;
use crate::wire::envelope::{Envelope, Member};
use core::cell::Cell;
use core::fmt;
use core::ops::Range;

/// What the engine knows about the request in hand, apart from its text.
#[derive(Default)]
#[repr(C)] // Small offsets make short instructions.
pub(crate) struct RequestInfo<'b> {
    pub(crate) client: Cell<Client>,
    /// The client that sent `initialize`.
    #[cfg(feature = "legacy")]
    pub(crate) session: Cell<Option<Client>>,
    /// Whether this client can be told of changes.
    pub(crate) announces: Cell<bool>,
    /// Whether it is a legacy client on a transport that has no sessions.
    pub(crate) is_stateless: Cell<bool>,
    /// Whether it is a `tools/call` whose arguments have been validated.
    pub(crate) is_call: Cell<bool>,
    pub(crate) is_pruned: bool,
    /// One bit for each of `lifecycle::COMPILED_IN` that has been used.
    pub(crate) deprecated_used: Cell<u8>,
    /// The place in the server's lists of the tool, resource or prompt that the request names.
    /// For a list, the place at which its page ends.
    pub(crate) entry: Cell<Option<usize>>,
    /// Where the id lies in the last frame that came in.
    pub(crate) id: Range<usize>,
    pub(crate) envelope: Envelope,
    pub(crate) principal: &'b str,
}

impl RequestInfo<'_> {
    /// Describes a frame that has come in. See [`Envelope::scan`].
    #[inline(always)]
    pub(crate) fn scan(&mut self, frame: &mut [u8]) -> Result<(), json::Error> {
        self.client.set(Client::MODERN);
        self.entry.set(None);
        self.is_call.set(false);
        let scanned = self.envelope.scan(frame);
        self.id = self.envelope.span(Member::Id);
        scanned
    }

    /// Describes a text that begins with an id of that length.
    pub(crate) fn only_id(&mut self, length: usize) {
        self.client.set(Client::MODERN);
        self.envelope = Envelope::default();
        self.envelope.set(Member::Id, 0..length);
    }

    /// Describes the id of the last `frame`, and returns it. An error's frame reads nothing else.
    #[tuning::for_size(inline(never))]
    pub(crate) fn only_id_of<'a>(&mut self, frame: &'a [u8]) -> &'a str {
        self.envelope
            .set(Member::Id, 0..self.id.end.wrapping_sub(self.id.start));
        search::text_within(frame, self.id.clone())
    }

    /// The request whose `text` this describes.
    pub(crate) fn request<'a>(&'a self, text: &'a str, catalog: &'a Catalog<'a>) -> Request<'a> {
        Request {
            text,
            info: self,
            catalog,
        }
    }

    pub(crate) fn end_session(&self) {
        #[cfg(feature = "legacy")]
        self.session.set(None);
    }
}

/// A request and who sent it, borrowed from the frame buffer.
///
/// That of a [resumed](crate::blocking::Connection::resume) call has no parameters any more.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub(crate) text: &'a str,
    pub(crate) info: &'a RequestInfo<'a>,
    pub(crate) catalog: &'a Catalog<'a>,
}

impl<'a> Request<'a> {
    /// The call as one of the tools in `T`, or `None` if it is for another set or is no call.
    pub fn parse<T: Tools>(&self) -> Option<T::Call<'a>> {
        self.info.is_call.get().then_some(())?;
        let (name, arguments) = (self.text(Member::Name)?, self.arguments());
        T::__parse(
            name,
            arguments,
            self.info.envelope.indexed(self.text, arguments),
        )
    }

    /// The name of the tool or prompt, or of the resource or template that the URI matched.
    pub fn name(&self) -> &'a str {
        match self.info.entry.get() {
            Some(entry) => match self.method() {
                "resources/read" => self.readable().map_or("", |found| found.label.name),
                "completion/complete" => self.catalog.completable_name(entry),
                "prompts/get" => self.string(Member::Name),
                _ => self.tool().map_or("", Tool::name),
            },
            None => "",
        }
    }

    /// The arguments of a tool or prompt: an object, empty if the client sent none.
    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline(never))]
    pub fn arguments(&self) -> Value<'a> {
        let arguments = self.member(Member::Arguments);
        if !arguments.is_object() && (arguments.is_null() || arguments.is_object_like()) {
            core::hint::cold_path();
            return Value::EMPTY_OBJECT;
        }
        arguments
    }

    /// The argument `name` if it is a string, as those of prompts are. For a completion, that is
    /// an argument that the user has already chosen.
    pub fn argument(&self, name: &str) -> Option<&'a str> {
        let arguments = match self.method() {
            "completion/complete" => self.param("context")?.get("arguments")?,
            _ => self.arguments(),
        };
        arguments.get(name)?.as_str()
    }

    /// The URI of the resource to read.
    pub fn uri(&self) -> &'a str {
        self.string(Member::Uri)
    }

    /// The client's revision. Use [`Revision::is_legacy`] for its era.
    pub fn revision(&self) -> Revision {
        self.info.client.get().revision
    }

    /// Whether the client declared `capability`.
    pub fn client_can(&self, capability: Capability) -> bool {
        self.capabilities() & capability as CapabilitySet != 0
    }

    /// Who the application says is at the other end, or `""`. See [`Engine::set_principal`](crate::Engine::set_principal).
    pub fn principal(&self) -> &'a str {
        if self.is_task() {
            // Another connection may have begun it, so it is kept with the task.
            let end = self.info.envelope.span(Member::Params).start;
            return self.text.get(..end).unwrap_or_default();
        }
        self.info.principal
    }

    /// The member `key` of the request's `_meta`, such as `traceparent`.
    pub fn meta(&self, key: &str) -> Option<Value<'a>> {
        self.member(Member::Meta).get(key)
    }

    /// Whether metadata was dropped to make the request fit the frame buffer: members of `_meta`
    /// that the protocol does not define, or parts of the client's description, such as icons.
    pub fn is_pruned(&self) -> bool {
        self.info.is_pruned
    }

    /// All of the request's parameters, or `null`.
    pub fn params(&self) -> Value<'a> {
        self.member(Member::Params)
    }

    /// The parameter `name`. Tuned for speed it steps over `_meta`, whose end is known.
    pub(crate) fn param(&self, name: &str) -> Option<Value<'a>> {
        if !tuning::FOR_SPEED {
            return self.params().get(name);
        }
        let (mut reader, meta) = (self.params().as_object()?.0, self.member(Member::Meta));
        while !reader.at_close() {
            let key = reader.string();
            if key == "_meta" && meta.is_object() {
                reader.peek();
                reader.at += meta.source().len();
            } else if let value = reader.value()
                && key == name
            {
                return Some(value);
            }
        }
        None
    }

    /// The request's id: a string or an integer.
    pub fn id(&self) -> Value<'a> {
        self.member(Member::Id)
    }

    /// The tool that a `tools/call` names.
    pub(crate) fn tool(&self) -> Option<&'a Tool<'a>> {
        self.catalog.tools.get(self.info.entry.get()?)
    }

    /// The resource or template that a `resources/read` matched.
    pub(crate) fn readable(&self) -> Option<&'a Resource<'a>> {
        self.catalog.readable(self.info.entry.get()?)
    }

    pub(crate) fn method(&self) -> &'a str {
        self.string(Member::Method)
    }

    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    pub(crate) fn member(&self, member: Member) -> Value<'a> {
        self.info.envelope.get(self.text, member)
    }

    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    pub(crate) fn text(&self, member: Member) -> Option<&'a str> {
        self.info.envelope.text(self.text, member)
    }

    /// The first byte of the member's value, or `n` as of `null`.
    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    pub(crate) fn initial(&self, member: Member) -> u8 {
        self.info.envelope.initial(self.text, member)
    }

    /// The member's text, or `""` if it is not a string.
    pub(crate) fn string(&self, member: Member) -> &'a str {
        self.text(member).unwrap_or_default()
    }

    /// Whether this is a task that was resumed, whose answer is kept and not sent.
    #[inline(always)]
    pub(crate) fn is_task(&self) -> bool {
        let capabilities = self.info.client.get().capabilities;
        cfg!(feature = "tasks") && capabilities.is_some_and(|set| set & client::IN_TASK != 0)
    }

    pub(crate) fn is_legacy(&self) -> bool {
        !self.revision().knows(Revision::V2026_07_28)
    }

    pub(crate) fn capabilities(&self) -> CapabilitySet {
        let declared = || client::capabilities(self.member(Member::Capabilities), self.revision());
        self.info.client.get().capabilities.unwrap_or_else(declared)
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Request");
        fields
            .field("id", &self.id())
            .field("method", &self.method());
        fields
            .field("params", &self.params())
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Request<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Request {} {=str:?}", self.id(), self.method());
    }
}
