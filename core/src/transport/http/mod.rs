//! Streamable HTTP: requests in, responses out.

pub(crate) mod endpoint;
pub(crate) mod fault;
mod head;
pub(crate) mod receiver;
pub(crate) mod response;
pub(crate) mod text;
