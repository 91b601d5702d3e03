//! Roots.

use super::gate::note_use;
use crate::lifecycle::ROOTS;
use crate::server::client;
use crate::server::reply::input::elicited::INVALID;
use crate::server::reply::input::question::{QuestionKind, Subject};
use crate::wire::ListRootsResult;
use crate::{Question, Request};

static KIND: QuestionKind = QuestionKind {
    method: "roots/list",
    write: |_, _, _, w| w.raw("{}"),
    check: |question, request, response| {
        note_use(request, &ROOTS);
        response
            .map(ListRootsResult::parse)
            .transpose()
            .map(drop)
            .map_err(|_| INVALID.about(question.key))
    },
};

#[deprecated(
    note = "Roots is deprecated (earliest removal 2027-07-28). Take paths from tool arguments, resource URIs or configuration"
)]
impl<'a> Question<'a> {
    /// Asks where the server may work. Read it with [`Request::roots`].
    pub const fn roots(key: &'a str) -> Self {
        Self {
            key,
            needs: client::ROOTS,
            kind: &KIND,
            message: "",
            subject: Subject::Text(""),
        }
    }
}

#[deprecated(
    note = "Roots is deprecated (earliest removal 2027-07-28). Take paths from tool arguments, resource URIs or configuration"
)]
impl<'a> Request<'a> {
    /// The response to [`Question::roots`], unless it is missing or invalid.
    pub fn roots(&self, key: &str) -> Option<ListRootsResult<'a>> {
        note_use(self, &ROOTS);
        ListRootsResult::parse(self.response(key)?).ok()
    }
}
