//! Answers that are written a part at a time.

use crate::foreign::{Text, array};
use crate::link::Link;
use crate::port::Port;
use crate::request::{self, Exchange};
use crate::status::{Result, Status};

type Stream = picomcp::blocking::Stream<'static, Port>;

fn begin(
    request: Option<&Link>,
    open: impl FnOnce(&mut Exchange<'static, 'static>) -> Result<Stream>,
) -> Status {
    request::with(request, |exchange| {
        exchange.stream = Some(open(exchange)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_stream_text(request: Option<&Link>) -> Status {
    begin(request, |exchange| match exchange.call() {
        Ok(reply) => Ok(reply.stream_text()?),
        Err(_) => Ok(exchange.read()?.stream_text()?),
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_stream_image(request: Option<&Link>, mime_type: Text) -> Status {
    begin(request, |exchange| {
        let mime_type = mime_type.required()?;
        Ok(exchange.call()?.stream_image(mime_type)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_stream_blob(request: Option<&Link>) -> Status {
    begin(request, |exchange| Ok(exchange.read()?.stream_blob()?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_stream_write(
    request: Option<&Link>,
    bytes: *const u8,
    length: usize,
) -> Status {
    request::with(request, |exchange| {
        // SAFETY: the header asks for bytes and their count.
        let bytes = unsafe { array(bytes, length) }?;
        let refusal = exchange.refusal();
        Ok(exchange.stream.as_mut().ok_or(refusal)?.write(bytes)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_stream_finish(request: Option<&Link>) -> Status {
    request::with(request, |exchange| {
        Ok(exchange.stream.take().ok_or(exchange.refusal())?.finish()?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_stream_fail(request: Option<&Link>, reason: Text) -> Status {
    request::with(request, |exchange| {
        let reason = reason.required()?;
        Ok(exchange
            .stream
            .take()
            .ok_or(exchange.refusal())?
            .fail(reason)?)
    })
}
