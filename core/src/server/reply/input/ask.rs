//! One round of questions.

use super::Question;
use crate::json::Writer;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::WRONG_TYPE;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::server::client::{
    CapabilitySet, FORM, ROOTS, SAMPLING, SAMPLING_CONTEXT, SAMPLING_TOOLS, URL,
};
use crate::server::context::Scratch;
use crate::server::frame::{Members, end_meta};
use crate::server::kind::{Call, Prompt, Read};
use crate::server::reply::Answer;
use crate::server::request::Request;
use crate::wire::ErrorCode;
use crate::wire::envelope::Member;

static EMPTY: ErrorTemplate =
    ErrorTemplate::internal("the server asked for input, but gave no question and no state");
static SAME_KEY: ErrorTemplate = ErrorTemplate::internal("two questions have the key: ");
static RESUMED: ErrorTemplate = ErrorTemplate::internal("a deferred call cannot ask for input");
#[cfg(feature = "legacy")]
static NO_PARKING: ErrorTemplate = ErrorTemplate::internal(
    "this request needs the client's input, which this server can ask for here only with MCP 2026-07-28",
);
static INCAPABLE: ErrorTemplate = ErrorTemplate::custom(
    ErrorCode::MISSING_CLIENT_CAPABILITY,
    "this request needs capabilities that the client did not declare:",
    write_incapable,
);

/// A round of questions, and the state that comes back with their responses.
///
/// A client sends only the responses of the latest round, so keep earlier ones in the state.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ask<'a> {
    several: &'a [Question<'a>],
    one: Option<Question<'a>>,
    state: Option<&'a str>,
    /// Goes before the state, or replaces the round with an error.
    #[cfg(feature = "sealed-state")]
    pub(super) seal: Option<Result<super::seal::Header, super::seal::Rejection>>,
}

impl<'a> Ask<'a> {
    /// Asks all of `questions` at once. With none, the client just tries again with the state.
    pub const fn new(questions: &'a [Question<'a>]) -> Self {
        Self {
            several: questions,
            one: None,
            state: None,
            #[cfg(feature = "sealed-state")]
            seal: None,
        }
    }

    /// Has the client send `state` back, for [`Request::state`]. Seal what must not be changed.
    pub const fn state(self, state: &'a str) -> Self {
        Self {
            state: Some(state),
            ..self
        }
    }

    pub(crate) fn questions(&self) -> &[Question<'a>] {
        self.one
            .as_ref()
            .map_or(self.several, core::slice::from_ref)
    }

    #[cfg(feature = "sealed-state")]
    pub(super) fn plain_state(&self) -> &'a str {
        self.state.unwrap_or_default()
    }

    pub(crate) fn write_state(&self, w: &mut Writer<'_>) {
        let Some(state) = self.state else { return };
        w.raw(r#","requestState":""#);
        #[cfg(feature = "sealed-state")]
        if let Some(Ok(header)) = &self.seal {
            w.base64(header);
        }
        w.escaped(state);
        w.raw("\"");
    }

    fn check<'s>(&self, request: &Request<'s>) -> Result<(), Refusal<'s>>
    where
        'a: 's,
    {
        #[cfg(feature = "sealed-state")]
        if let Some(Err(rejection)) = self.seal {
            return Err(rejection.error());
        }
        if !request.info.envelope.has(Member::Method) && !request.is_task() {
            return Err(RESUMED.plain());
        }
        let responses = request.param("inputResponses");
        if responses.is_some_and(|responses| !responses.is_null() && !responses.is_object_like()) {
            return Err(WRONG_TYPE.about("inputResponses"));
        }
        let mut needs = 0;
        let mut later = self.questions();
        while let [question, rest @ ..] = later {
            if rest.iter().any(|other| other.key == question.key) {
                return Err(SAME_KEY.about(question.key));
            }
            (question.kind.check)(question, request, request.response(question.key))?;
            needs |= question.needs;
            later = rest;
        }
        if needs == 0 && self.state.is_none() {
            return Err(EMPTY.plain());
        }
        #[cfg(feature = "legacy")]
        if request.is_legacy() && request.info.is_stateless.get() {
            return Err(NO_PARKING.plain());
        }
        match needs & !request.capabilities() {
            0 => Ok(()),
            missing => Err(INCAPABLE.at(missing.into())),
        }
    }

    fn into_members<'s>(
        self,
        request: &Request<'s>,
        scratch: Scratch<'s>,
    ) -> Result<impl Members + use<'a, 's>, Refusal<'s>>
    where
        'a: 's,
    {
        self.check(request)?;
        #[cfg(feature = "legacy")]
        let first = match request.is_legacy() {
            true => {
                let parking = scratch.parking.ok_or(NO_PARKING.plain())?;
                let keys = self.questions().iter().map(|question| question.key);
                Some(parking.park(request, scratch.progress, keys, |w| self.write_state(w))?)
            }
            false => None,
        };
        #[cfg(not(feature = "legacy"))]
        let (first, _) = (None, scratch);
        Ok(Round {
            ask: self,
            first,
            place: 0,
        })
    }
}

/// An [`Ask`] as frames: one result for a modern client, or a request for each question.
struct Round<'a> {
    ask: Ask<'a>,
    /// The id of the first request, for a legacy client.
    first: Option<usize>,
    /// The question that is being sent.
    place: usize,
}

impl Members for Round<'_> {
    fn purpose(&self) -> Purpose {
        match self.first {
            None => Purpose::ExtendedResult,
            Some(_) if self.ask.questions().is_empty() => Purpose::Flush,
            Some(_) => Purpose::Unsolicited,
        }
    }

    fn write(&self, request: &Request<'_>, w: &mut Writer<'_>) {
        let questions = self.ask.questions();
        if let (Some(first), Some(question)) = (self.first, questions.get(self.place)) {
            let id = first + self.place;
            w.raw(r#""id":"#);
            w.unsigned(id as u64);
            w.raw(",");
            return question.write(request, Some(id), w);
        }
        // A task keeps each question in an array, where its response will go.
        let (opening, before, after) = if request.is_task() {
            (r#"{"inputResponses":{"#, ":[{", "}]")
        } else {
            end_meta("input_required", w);
            (r#","inputRequests":{"#, ":{", "}")
        };
        w.raw(opening);
        w.each(questions, |w, question| {
            w.string(question.key);
            w.raw(before);
            question.write(request, None, w);
            w.raw(after);
        });
        w.raw("}");
        self.ask.write_state(w);
    }

    fn has_next(&self) -> bool {
        self.first.is_some() && self.place + 1 < self.ask.questions().len()
    }

    fn advance(&mut self) {
        self.place += 1;
    }
}

impl<'a> From<Question<'a>> for Ask<'a> {
    fn from(question: Question<'a>) -> Self {
        Self {
            one: Some(question),
            ..Self::new(&[])
        }
    }
}

macro_rules! asks {
    ($($kind:ty)*) => {$(
        impl Answer<$kind> for Ask<'_> {
            fn prepare<'s>(&'s self, request: &Request<'s>, scratch: Scratch<'s>) -> Result<impl Members, Refusal<'s>> {
                self.into_members(request, scratch)
            }
        }

        impl Answer<$kind> for Question<'_> {
            fn prepare<'s>(&'s self, request: &Request<'s>, scratch: Scratch<'s>) -> Result<impl Members, Refusal<'s>> {
                Ask::from(*self).into_members(request, scratch)
            }
        }
    )*};
}
asks!(Call Read Prompt);

type Parts = &'static [(&'static str, CapabilitySet)];

/// Each capability, the abilities that make it needed, and its parts.
const CAPABILITIES: &[(&str, CapabilitySet, Parts)] = &[
    ("elicitation", FORM | URL, &[("form", FORM), ("url", URL)]),
    ("roots", ROOTS, &[]),
    (
        "sampling",
        SAMPLING | SAMPLING_TOOLS | SAMPLING_CONTEXT,
        &[("tools", SAMPLING_TOOLS), ("context", SAMPLING_CONTEXT)],
    ),
];

fn write_incapable(refusal: &Refusal<'_>, w: &mut Writer<'_>) {
    let is_missing = |abilities: CapabilitySet| refusal.number() & usize::from(abilities) != 0;
    let missing = || CAPABILITIES.iter().filter(|(_, any, _)| is_missing(*any));
    let open_member = |w: &mut Writer<'_>, place: usize, name: &str| {
        w.optional(if place == 0 { "" } else { "," }, name);
        w.raw(":{");
    };
    w.raw(refusal.text());
    for (name, ..) in missing() {
        w.raw(" ");
        w.raw(name);
    }
    w.raw(r#"","data":{"requiredCapabilities":{"#);
    for (place, (name, _, parts)) in missing().enumerate() {
        open_member(w, place, name);
        for (place, (name, _)) in parts
            .iter()
            .filter(|(_, part)| is_missing(*part))
            .enumerate()
        {
            open_member(w, place, name);
            w.raw("}");
        }
        w.raw("}");
    }
    w.raw("}}");
}
