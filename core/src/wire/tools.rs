//! Tools.

use super::{
    CacheScope, ContentBlock, Icon, InputResponses, Json, List, Object, RequestMeta, ResultMeta,
    ResultType,
};

views! {
    /// Something that a model can call.
    Tool: Listed, Meta {
        /// The name to call it by.
        name: &'a str = "name",
        /// The JSON Schema of its arguments.
        input_schema: Object<'a> = "inputSchema",
    } {
        /// The JSON Schema of its structured content.
        output_schema: Object<'a> = "outputSchema",
        /// What the server claims of its behaviour.
        annotations: ToolAnnotations<'a> = "annotations",
    }

    /// Claims about a tool, as trustworthy as their server.
    ToolAnnotations {} {
        /// A name to show to people.
        title: &'a str = "title",
        /// It changes nothing. Absent means false.
        read_only_hint: bool = "readOnlyHint",
        /// It may overwrite or delete. Absent means true.
        destructive_hint: bool = "destructiveHint",
        /// Repeating a call changes nothing more. Absent means false.
        idempotent_hint: bool = "idempotentHint",
        /// It deals with an open set of outside things. Absent means true.
        open_world_hint: bool = "openWorldHint",
    }

    /// The result of `tools/list`.
    ListToolsResult: Paged {
        /// The tools on this page.
        tools: List<'a, Tool<'a>> = "tools",
    } {}

    /// The parameters of `tools/call`.
    CallToolRequestParams: Retry, Request {
        /// The tool.
        name: &'a str = "name",
    } {
        /// Its arguments.
        arguments: Object<'a> = "arguments",
    }

    /// The result of `tools/call`.
    CallToolResult: Result {
        /// What the model is shown.
        content: List<'a, ContentBlock<'a>> = "content",
    } {
        /// The result as data, matching the tool's output schema.
        structured_content: Json<'a> = "structuredContent",
        /// Whether the tool failed. Absent means false.
        is_error: bool = "isError",
    }
}
