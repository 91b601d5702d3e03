//! Logging.

use super::gate::note_use;
use crate::json::{self, Value, Writer};
use crate::lifecycle::LOGGING;
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::Refusal;
use crate::rpc::refusal::WRONG_TYPE;
use crate::server::client::Client;
use crate::server::frame::{Members, members};
use crate::server::reply::structured::serialize;
use crate::server::reply::text::PreparedText;
use crate::wire::LoggingLevel;
use crate::{Notice, Request, Server, Structured, Text};
use serde::Serialize;

/// A log message about a request, as a [`Notice`]: any [`Text`], or [`Structured`] data.
///
/// It is sent only if the client asked for its level. One that does not fit in the scratch buffer
/// is replaced by a text that says so.
#[deprecated(
    note = "Logging is deprecated (earliest removal 2027-07-28). Log to stderr, or use OpenTelemetry"
)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Log<'a, D> {
    level: LoggingLevel,
    logger: &'a str,
    data: D,
}

impl<'a, D> Log<'a, D> {
    /// A message of that severity.
    pub const fn new(level: LoggingLevel, data: D) -> Self {
        Self {
            level,
            logger: "",
            data,
        }
    }

    /// Names the part of the server that logs it.
    pub const fn logger(mut self, logger: &'a str) -> Self {
        self.logger = logger;
        self
    }

    fn is_wanted(&self, request: &Request<'_>) -> bool {
        note_use(request, &LOGGING);
        request
            .info
            .client
            .get()
            .log_level
            .is_some_and(|least| self.level >= least)
    }

    fn message<T>(
        &self,
        data: Result<T, Refusal<'static>>,
        write: impl Fn(&T, &mut Writer<'_>),
    ) -> impl Members {
        members(Purpose::Unsolicited, move |_, w| {
            w.optional(
                r#""method":"notifications/message","params":{"level":"#,
                self.level.as_str(),
            );
            w.optional(r#","logger":"#, self.logger);
            w.raw(r#","data":"#);
            match &data {
                Ok(data) => write(data, w),
                Err(error) => {
                    w.raw("\"");
                    error.write_message(w);
                }
            }
            w.raw("}");
        })
    }
}

impl<T: Text> Notice for Log<'_, T> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: &'s mut [u8],
        _: &core::cell::Cell<Option<u32>>,
    ) -> Option<impl Members> {
        self.is_wanted(request).then_some(())?;
        Some(self.message(self.data.words(scratch), |words, w| {
            w.raw("\"");
            words.write(w);
            w.raw("\"");
        }))
    }
}

impl<T: Serialize> Notice for Log<'_, Structured<T>> {
    fn prepare<'s>(
        &'s self,
        request: &Request<'s>,
        scratch: &'s mut [u8],
        _: &core::cell::Cell<Option<u32>>,
    ) -> Option<impl Members> {
        self.is_wanted(request).then_some(())?;
        let data = serialize(&|scratch| json::to_slice(&self.data.0, scratch), scratch);
        Some(self.message(data, |json, w| w.bytes(json)))
    }
}

impl Server<'_> {
    /// Sets the level of legacy clients that have not set one, or cannot, as over HTTP. The default
    /// is `Info`.
    #[deprecated(
        note = "Logging is deprecated (earliest removal 2027-07-28). Log to stderr, or use OpenTelemetry"
    )]
    pub const fn log_level(mut self, level: LoggingLevel) -> Self {
        self.catalog.log_level = level;
        self
    }
}

/// Takes the level that a request of 2026-07-28 asks for.
pub(crate) fn read_level(request: &Request<'_>) -> Result<(), Refusal<'static>> {
    let name = request.meta("io.modelcontextprotocol/logLevel");
    let log_level = name.filter(|name| !name.is_null()).map(level).transpose()?;
    request.info.client.update(|client| Client {
        log_level,
        ..client
    });
    Ok(())
}

fn level(name: Value<'_>) -> Result<LoggingLevel, Refusal<'static>> {
    name.as_str()
        .and_then(LoggingLevel::from_name)
        .ok_or(WRONG_TYPE.about("the log level, from debug to emergency"))
}

#[cfg(feature = "legacy")]
pub(crate) fn set_level<'a>(request: &Request<'a>) -> crate::server::methods::Served<'a> {
    note_use(request, &LOGGING);
    let level = level(request.params().get("level").unwrap_or(Value::NULL))?;
    let log_level = Some(level);
    let session = &request.info.session;
    session.update(|client| {
        client.map(|client| Client {
            log_level,
            ..client
        })
    });
    Ok(crate::server::outcome::Outcome::EMPTY_RESULT)
}
