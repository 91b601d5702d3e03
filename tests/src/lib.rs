//! What the tests share.

use std::path::PathBuf;

/// The path of `name` in the folder of outside test data.
///
/// # Panics
/// If `PICOMCP_TEST_DATA` is not set: a test that needs the data must not pass without it.
pub fn test_data(name: &str) -> PathBuf {
    let folder = std::env::var_os("PICOMCP_TEST_DATA")
        .expect("set PICOMCP_TEST_DATA to the absolute path of the test data folder");
    PathBuf::from(folder).join(name)
}

#[cfg(doctest)]
mod manual {
    #[cfg(feature = "deprecated")]
    #[doc = include_str!("../../docs/deprecation.md")]
    mod deprecation {}

    #[doc = include_str!("../../docs/http.md")]
    mod http {}

    #[doc = include_str!("../../docs/large-requests.md")]
    mod large_requests {}

    #[doc = include_str!("../../docs/link.md")]
    mod link {}

    #[doc = include_str!("../../docs/messages.md")]
    mod messages {}

    #[doc = include_str!("../../docs/protocol.md")]
    mod protocol {}

    #[doc = include_str!("../../docs/stdio.md")]
    mod stdio {}

    #[doc = include_str!("../../docs/tasks.md")]
    mod tasks {}

    #[doc = include_str!("../../docs/tools.md")]
    mod tools {}

    #[doc = include_str!("../../docs/wire.md")]
    mod wire {}
}
