//! Tools that ask the user.

use crate::{Key, Reply, Sent};
use picomcp::kind::Call;
use picomcp::{Ask, Capability, Describe, Elicited, Failure, Question, Seal, Tools};
use serde::Deserialize;
use std::time::UNIX_EPOCH;

#[derive(Tools)]
pub enum Asking {
    /// Asks for a name, and greets it.
    #[tool(name = "test_input_required_result_elicitation")]
    Greet,
    /// The same, under the name that the stateless scenario calls.
    #[tool(name = "test_streaming_elicitation")]
    GreetOnStream,
    /// Asks with a state, which must come back.
    #[tool(name = "test_input_required_result_request_state")]
    KeepState,
    /// Asks for a confirmation with a sealed state.
    #[tool(name = "test_input_required_result_tampered_state")]
    Confirm,
    /// Asks for a name and then for a colour.
    #[tool(name = "test_input_required_result_multi_round")]
    Interview,
    /// Asks only what the client can answer.
    #[tool(name = "test_input_required_result_capabilities")]
    Adapt,
}

#[derive(Describe, Deserialize)]
pub struct Name<'a> {
    pub name: &'a str,
}

#[derive(Describe, Deserialize)]
struct Color<'a> {
    color: &'a str,
}

#[derive(Describe, Deserialize)]
struct Approval {
    ok: bool,
}

pub const NAME: Question = Question::form::<Name>("user_name", "What is your name?");
const APPROVAL: Question = Question::form::<Approval>("confirm", "Please confirm");
const STEP_1: Question = Question::form::<Name>("step1", "Step 1: What is your name?");
const STEP_2: Question = Question::form::<Color>("step2", "Step 2: What is your favorite color?");
const REFUSED: Failure<&str> = Failure("The user did not answer.");

pub fn call(tool: Asking, reply: Reply<'_, Call>, key: &Key) -> Sent {
    let request = reply.request();
    let mut seal = Seal::new(key);
    let now = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
    match tool {
        #[cfg(feature = "deprecated")]
        Asking::Adapt if request.client_can(Capability::Sampling) => {
            crate::deprecated::sample(reply)
        }
        Asking::Adapt if !request.client_can(Capability::Form) => {
            reply.send("This client can answer nothing that this server asks.")
        }
        Asking::Greet | Asking::GreetOnStream | Asking::Adapt => match request.form("user_name") {
            Some(Elicited::Accepted(Name { name })) => reply.send(format_args!("Hello, {name}!")),
            Some(_) => reply.send(REFUSED),
            None => reply.send(NAME),
        },
        Asking::KeepState => match (seal.open(&request, now), request.form("confirm")) {
            (Err(refusal), _) => reply.send(refusal),
            (Ok(Some(_)), Some(Elicited::Accepted(Approval { ok }))) => {
                reply.send(format_args!("state-ok: {ok}"))
            }
            (Ok(Some(_)), Some(_)) => reply.send(REFUSED),
            _ => reply.send(seal.seal(&request, now, APPROVAL)),
        },
        Asking::Confirm => match seal.confirm(&request, now, "Go ahead?") {
            Ok(true) => reply.send("Confirmed."),
            Ok(false) => reply.send("Declined."),
            Err(ask) => reply.send(ask),
        },
        Asking::Interview => interview(reply),
    }
}

/// The state of the second round carries the answer of the first.
fn interview(reply: Reply<'_, Call>) -> Sent {
    let request = reply.request();
    match request
        .state()
        .and_then(|state| state.strip_prefix("name:"))
    {
        None => match request.form("step1") {
            Some(Elicited::Accepted(Name { name })) => {
                reply.send(Ask::from(STEP_2).state(&format!("name:{name}")))
            }
            Some(_) => reply.send(REFUSED),
            None => reply.send(Ask::from(STEP_1).state("begun")),
        },
        Some(name) => match request.form("step2") {
            Some(Elicited::Accepted(Color { color })) => {
                reply.send(format_args!("{name} likes {color}."))
            }
            Some(_) => reply.send(REFUSED),
            None => reply.send(Ask::from(STEP_2).state(&format!("name:{name}"))),
        },
    }
}
