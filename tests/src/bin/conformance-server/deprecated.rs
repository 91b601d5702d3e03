//! Tools that need Sampling, Roots or Logging.

use crate::questions::{NAME, Name};
use crate::tools::PAUSE;
use crate::{Reply, Sent};
use picomcp::kind::Call;
use picomcp::wire::{
    CreateMessageRequestParams, CreateMessageResult, ListRootsResult, LoggingLevel, Role,
    SamplingMessage, SamplingMessageContentBlock,
};
use picomcp::{Ask, Elicited, Failure, Log, Question, Tools};
use std::thread;

#[derive(Tools)]
pub enum Deprecated<'a> {
    /// Gives the client's model a prompt.
    TestSampling { prompt: &'a str },
    /// Asks the client's model a question.
    #[tool(name = "test_input_required_result_sampling")]
    Sample,
    /// The same, for a client that has not declared Sampling.
    #[tool(name = "test_missing_capability")]
    SampleRegardless,
    /// Lists the client's roots.
    #[tool(name = "test_input_required_result_list_roots")]
    ListRoots,
    /// Asks the user, the model and the client in one round.
    #[tool(name = "test_input_required_result_multiple_inputs")]
    AskEveryone,
}

const ROOTS: &str = "client_roots";

pub fn call(tool: Deprecated<'_>, reply: Reply<'_, Call>) -> Sent {
    match tool {
        Deprecated::TestSampling { prompt } => complete(prompt, reply),
        Deprecated::Sample | Deprecated::SampleRegardless => sample(reply),
        Deprecated::ListRoots => match reply.request().roots(ROOTS) {
            Some(roots) => reply.send(uris(roots)),
            None => reply.send(Question::roots(ROOTS)),
        },
        Deprecated::AskEveryone => ask_everyone(reply),
    }
}

pub fn sample(reply: Reply<'_, Call>) -> Sent {
    complete("What is the capital of France?", reply)
}

fn complete(prompt: &str, reply: Reply<'_, Call>) -> Sent {
    if let Some(answer) = reply.request().sample("capital_question") {
        return reply.send(text(answer));
    }
    let messages = [SamplingMessage::new(Role::User, prompt)];
    let params = CreateMessageRequestParams::new(&messages, 100);
    reply.send(Question::sample("capital_question", &params))
}

fn ask_everyone(reply: Reply<'_, Call>) -> Sent {
    let request = reply.request();
    match (
        request.form("user_name"),
        request.sample("greeting"),
        request.roots(ROOTS),
    ) {
        (Some(Elicited::Accepted(Name { name })), Some(greeting), Some(roots)) => reply.send(
            format_args!("{} {name}, of {}", text(greeting), uris(roots)),
        ),
        (Some(Elicited::Declined | Elicited::Cancelled), ..) => {
            reply.send(Failure("The user gave no name."))
        }
        _ => {
            let messages = [SamplingMessage::new(Role::User, "Generate a greeting")];
            let params = CreateMessageRequestParams::new(&messages, 50);
            let questions = [
                NAME,
                Question::sample("greeting", &params),
                Question::roots(ROOTS),
            ];
            reply.send(Ask::new(&questions).state("asked"))
        }
    }
}

pub fn log(reply: &mut Reply<'_, Call>) -> Sent {
    for message in [
        "Tool execution started",
        "Tool processing data",
        "Tool execution completed",
    ] {
        reply.notify(Log::new(LoggingLevel::Info, message))?;
        thread::sleep(PAUSE);
    }
    Ok(())
}

fn text(result: CreateMessageResult<'_>) -> String {
    let texts = result.content.iter().filter_map(|block| match block {
        SamplingMessageContentBlock::Text(block) => Some(block.text),
        _ => None,
    });
    texts.collect()
}

fn uris(result: ListRootsResult<'_>) -> String {
    let uris: Vec<_> = result.roots.iter().map(|root| root.uri).collect();
    uris.join(", ")
}
