//! Logging.

use super::view::Field;
use super::{Json, NotificationMeta, ParseError, View};
use crate::json::{Value, Writer};

views! {
    /// The parameters of `notifications/message`.
    LoggingMessageNotificationParams: Notification {
        /// How severe it is.
        level: LoggingLevel = "level",
        /// What is logged: a string or any other value.
        data: Json<'a> = "data",
    } {
        /// The part of the server that logs it.
        logger: &'a str = "logger",
    }
}

/// The severities of RFC 5424. A more severe one compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum LoggingLevel {
    /// Detail for developers.
    Debug,
    /// Ordinary events.
    Info,
    /// Ordinary events that matter.
    Notice,
    /// Something may go wrong.
    Warning,
    /// An operation failed.
    Error,
    /// A component failed.
    Critical,
    /// Someone must act now.
    Alert,
    /// The system is unusable.
    Emergency,
}

impl LoggingLevel {
    /// The name on the wire, such as `warning`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Notice => "notice",
            Self::Warning => "warning",
            Self::Error => "error",
            Self::Critical => "critical",
            Self::Alert => "alert",
            Self::Emergency => "emergency",
        }
    }

    /// The level of that name.
    pub fn from_name(name: &str) -> Option<Self> {
        use LoggingLevel::*;
        let all = &[
            Debug, Info, Notice, Warning, Error, Critical, Alert, Emergency,
        ];
        all.iter().copied().find(|level| level.as_str() == name)
    }

    /// The level that `value` names.
    pub fn parse(value: Value<'_>) -> Result<Self, ParseError> {
        let level = value.as_str().and_then(Self::from_name);
        level.ok_or_else(|| ParseError::expected("a logging level, from debug to emergency"))
    }
}

impl<'a> View<'a> for LoggingLevel {
    fn parse(value: Value<'a>) -> Result<Self, ParseError> {
        Self::parse(value)
    }
}

impl Field for LoggingLevel {
    fn write(&self, w: &mut Writer<'_>) {
        w.string(self.as_str());
    }
}
