//! Error responses.

use super::object::{self, Slot};
use super::view::Field;
use super::{ClientCapabilities, ErrorCode, Extra, Json, List, RequestId, View};
use crate::json::Value;

views! {
    /// The response to a request that failed.
    ErrorResponse["jsonrpc" = "2.0"] {
        /// What went wrong.
        error: Error<'a> = "error",
    } {
        /// The id of the request, unless it could not be read.
        id: RequestId<'a> = "id",
    }

    /// The data of [`ErrorCode::UNSUPPORTED_PROTOCOL_VERSION`].
    UnsupportedVersionData {
        /// The revisions that the server speaks.
        supported: List<'a, &'a str> = "supported",
        /// The revision that the request named.
        requested: &'a str = "requested",
    } {}

    /// The data of [`ErrorCode::MISSING_CLIENT_CAPABILITY`].
    MissingCapabilityData {
        /// What the client must declare for the request to succeed.
        required_capabilities: ClientCapabilities<'a> = "requiredCapabilities",
    } {}
}

/// The `error` of a response. Its code tells the schema's error types apart.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Error<'a> {
    /// The kind of error.
    pub code: ErrorCode,
    /// One short sentence.
    pub message: &'a str,
    /// Details, whose type depends on the code.
    pub data: Option<ErrorData<'a>>,
    /// The members that have no field.
    pub extra: Extra<'a>,
}

/// The details of an [`Error`].
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ErrorData<'a> {
    /// With [`ErrorCode::UNSUPPORTED_PROTOCOL_VERSION`].
    UnsupportedVersion(UnsupportedVersionData<'a>),
    /// With [`ErrorCode::MISSING_CLIENT_CAPABILITY`].
    MissingCapability(MissingCapabilityData<'a>),
    /// With any other code, or in another shape: older servers gave those two codes meanings of
    /// their own, and their errors must still reach the caller.
    Other(Json<'a>),
}

impl<'a> ErrorData<'a> {
    fn read(code: ErrorCode, data: Value<'a>) -> Self {
        let typed = match code {
            ErrorCode::UNSUPPORTED_PROTOCOL_VERSION => {
                View::parse(data).map(Self::UnsupportedVersion).ok()
            }
            ErrorCode::MISSING_CLIENT_CAPABILITY => {
                View::parse(data).map(Self::MissingCapability).ok()
            }
            _ => None,
        };
        typed.unwrap_or(Self::Other(data.into()))
    }

    fn as_field(&self) -> &dyn Field {
        match self {
            Self::UnsupportedVersion(data) => data,
            Self::MissingCapability(data) => data,
            Self::Other(data) => data,
        }
    }
}

impl<'a> Error<'a> {
    const NAMES: &'static [&'static str] = &["code", "message", "data"];

    /// An error with no details.
    pub fn new(code: ErrorCode, message: &'a str) -> Self {
        Self {
            code,
            message,
            data: None,
            extra: Extra::default(),
        }
    }

    /// Sets `data`.
    #[must_use]
    pub fn data(mut self, data: ErrorData<'a>) -> Self {
        self.data = Some(data);
        self
    }
}

codec!(
    Error<'a>,
    |value| {
        let mut slots = [Slot::default(); 3];
        let extra = object::read(value, Self::NAMES, &mut slots)?;
        let [code, message, data] = slots;
        let code = code.required()?;
        let data = data.value.map(|data| ErrorData::read(code, data));
        Ok(Self {
            code,
            message: message.required()?,
            data,
            extra,
        })
    },
    |this, w| {
        let data = this.data.as_ref().map(ErrorData::as_field);
        object::write(
            w,
            Self::NAMES,
            &[Some(&this.code), Some(&this.message), data],
            &this.extra,
        )
    }
);
