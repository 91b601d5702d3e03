//! MCP messages as borrowed views.
