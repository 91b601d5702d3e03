//! Logging, Roots and Sampling.

#![allow(deprecated, reason = "the header passes the warning on")]

use crate::foreign::{Out, Text};
use crate::link::Link;
use crate::request::{self, Exchange, any_reply};
use crate::status::{Result, Status, given};
use crate::value::Value;
use picomcp::wire::{CreateMessageRequestParams, LoggingLevel, Role, SamplingMessage};
use picomcp::{Log, Question};

#[unsafe(no_mangle)]
extern "C" fn picomcp_log(request: Option<&Link>, level: Text, message: Text) -> Status {
    request::with(request, |exchange| {
        let level = LoggingLevel::from_name(level.required()?).ok_or(Status::ErrorMissing)?;
        let log = Log::new(level, message.required()?);
        Ok(any_reply!(exchange.event, |reply| reply.notify(log))?)
    })
}

/// Sends the `question`, and says so.
fn ask(exchange: &mut Exchange<'_, '_>, question: Question<'_>) -> Result {
    exchange.call()?.send(question)?;
    Err(Status::Asked)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_ask_roots(request: Option<&Link>, result: Out<Value>) -> Status {
    const KEY: &str = "roots";
    request::with(request, |exchange| {
        let result = given(result)?.write(None.into());
        if exchange.request.roots(KEY).is_none() {
            return ask(exchange, Question::roots(KEY));
        }
        *result = exchange.request.response(KEY).into();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_ask_model(
    request: Option<&Link>,
    prompt: Text,
    max_tokens: u32,
    result: Out<Value>,
) -> Status {
    const KEY: &str = "sample";
    request::with(request, |exchange| {
        let result = given(result)?.write(None.into());
        if exchange.request.sample(KEY).is_none() {
            let messages = [SamplingMessage::new(Role::User, prompt.required()?)];
            let params = CreateMessageRequestParams::new(&messages, max_tokens);
            return ask(exchange, Question::sample(KEY, &params));
        }
        *result = exchange.request.response(KEY).into();
        Ok(())
    })
}
