//! Error codes.

/// The `code` of a JSON-RPC error. Applications choose their own outside -32768 to -32000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ErrorCode(pub i32);

impl ErrorCode {
    /// The frame is not JSON.
    pub const PARSE_ERROR: Self = Self(-32700);
    /// The frame is not a JSON-RPC request, or is past a limit.
    pub const INVALID_REQUEST: Self = Self(-32600);
    /// The server has no such method.
    pub const METHOD_NOT_FOUND: Self = Self(-32601);
    /// A parameter is wrong, or names a tool, prompt or resource that does not exist.
    pub const INVALID_PARAMS: Self = Self(-32602);
    /// The server failed.
    pub const INTERNAL_ERROR: Self = Self(-32603);
    /// An HTTP header is missing, or disagrees with the body.
    pub const HEADER_MISMATCH: Self = Self(-32020);
    /// The request needs a capability that the client did not declare.
    pub const MISSING_CLIENT_CAPABILITY: Self = Self(-32021);
    /// The server does not speak the revision that the request names.
    pub const UNSUPPORTED_PROTOCOL_VERSION: Self = Self(-32022);
    /// No such resource, before 2026-07-28.
    pub const LEGACY_RESOURCE_NOT_FOUND: Self = Self(-32002);
}
