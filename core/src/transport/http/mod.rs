//! Streamable HTTP: requests in, responses out.

pub(crate) mod endpoint;
pub(crate) mod fault;
pub(crate) mod head;
mod reader;
pub(crate) mod receiver;
pub(crate) mod response;
pub(crate) mod terms;
pub(crate) mod text;
pub(crate) mod verdict;
