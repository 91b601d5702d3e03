//! The `picomcp` command.

fn main() {}
