//! Answers that are sent in one call, progress, and confirmation.

use crate::foreign::{String, Text, array};
use crate::link::Link;
use crate::request::{self, any_reply};
use crate::status::{Result, Status};
use picomcp::{Answer, Decimal, Failure, NotFound, Progress, kind};

/// Answers a call. An answer that is in error leaves the call open for another.
#[inline(always)]
fn answer_call(request: Option<&Link>, answer: Result<impl Answer<kind::Call>>) -> Status {
    request::with(request, |exchange| {
        let answer = answer?;
        Ok(exchange.call()?.send(answer)?)
    })
}

fn answer_read(request: Option<&Link>, answer: Result<impl Answer<kind::Read>>) -> Status {
    request::with(request, |exchange| {
        let answer = answer?;
        Ok(exchange.read()?.send(answer)?)
    })
}

#[inline(never)]
fn answer_text(request: Option<&Link>, text: Result<&str>) -> Status {
    answer_call(request, text)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reply_text(request: Option<&Link>, text: Text) -> Status {
    answer_text(request, text.required())
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reply_string(request: Option<&Link>, string: String) -> Status {
    answer_text(request, string.text())
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reply_int(request: Option<&Link>, number: i64) -> Status {
    answer_call(request, Ok(number))
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reply_float(request: Option<&Link>, number: f32, places: u8) -> Status {
    answer_call(request, Ok(Decimal::new(number, places)))
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reply_double(request: Option<&Link>, number: f64) -> Status {
    answer_call(request, Ok(number))
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reply_contents(request: Option<&Link>, text: Text) -> Status {
    answer_read(request, text.required())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_reply_blob(
    request: Option<&Link>,
    bytes: *const u8,
    length: usize,
) -> Status {
    // SAFETY: the header asks for bytes and their count.
    answer_read(request, unsafe { array(bytes, length) })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reply_not_found(request: Option<&Link>) -> Status {
    answer_read(request, Ok(NotFound))
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_reply_prompt(request: Option<&Link>, text: Text) -> Status {
    request::with(request, |exchange| {
        let text = text.required()?;
        Ok(exchange.prompt()?.send(text)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_fail(request: Option<&Link>, reason: Text) -> Status {
    request::with(request, |exchange| {
        let failure = Failure(reason.required()?);
        Ok(any_reply!(exchange.event.take(), |reply| reply.send(failure))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_progress(
    request: Option<&Link>,
    done: u32,
    total: u32,
    message: Text,
) -> Status {
    request::with(request, |exchange| {
        let mut progress = Progress::new(done).message(message.optional()?);
        if total != 0 {
            progress = progress.total(total);
        }
        Ok(any_reply!(exchange.event, |reply| reply.notify(progress))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_confirm(request: Option<&Link>, message: Text) -> Status {
    request::with(request, |exchange| {
        let message = message.required()?;
        match any_reply!(&*exchange.event, |reply| reply.request().confirm(message)) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Status::Declined),
            Err(question) => {
                exchange.call()?.send(question)?;
                Err(Status::Asked)
            }
        }
    })
}
