//! Roots.

use super::List;

views! {
    /// The parameters of `roots/list`.
    ListRootsRequestParams: Meta {} {}

    /// The result of `roots/list`.
    ListRootsResult {
        /// Where the server may work.
        roots: List<'a, Root<'a>> = "roots",
    } {}

    /// A directory or file that a server may work in.
    Root: Meta {
        /// Its `file://` URI.
        uri: &'a str = "uri",
    } {
        /// A name to show to people.
        name: &'a str = "name",
    }
}
