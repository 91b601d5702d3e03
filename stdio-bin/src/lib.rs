//! MCP servers on standard input and output.
