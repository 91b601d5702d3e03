//! The derives of picomcp.
