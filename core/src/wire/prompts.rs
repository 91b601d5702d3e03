//! Prompts, and the completion of arguments.

use super::object::type_member;
use super::{
    CacheScope, ContentBlock, Icon, InputResponses, List, Map, RequestMeta, ResultMeta, ResultType,
    Role,
};

views! {
    /// A template of messages that a user can pick.
    Prompt: Listed, Meta {
        /// The name to get it by.
        name: &'a str = "name",
    } {
        /// What fills it in.
        arguments: List<'a, PromptArgument<'a>> = "arguments",
    }

    /// A blank in a prompt.
    PromptArgument: Described {
        /// Its key among the arguments.
        name: &'a str = "name",
    } {
        /// Whether it must be given.
        required: bool = "required",
    }

    /// One turn of a prompt.
    PromptMessage {
        /// Who speaks.
        role: Role<'a> = "role",
        /// What is said.
        content: ContentBlock<'a> = "content",
    } {}

    /// The result of `prompts/list`.
    ListPromptsResult: Paged {
        /// The prompts on this page.
        prompts: List<'a, Prompt<'a>> = "prompts",
    } {}

    /// The parameters of `prompts/get`.
    GetPromptRequestParams: Retry, Request {
        /// The prompt.
        name: &'a str = "name",
    } {
        /// What fills it in.
        arguments: Map<'a, &'a str> = "arguments",
    }

    /// The result of `prompts/get`.
    GetPromptResult: Result {
        /// The prompt, filled in.
        messages: List<'a, PromptMessage<'a>> = "messages",
    } {
        /// What the prompt is for.
        description: &'a str = "description",
    }

    /// The parameters of `completion/complete`.
    CompleteRequestParams: Request {
        /// What the argument belongs to.
        reference: Reference<'a> = "ref",
        /// The argument that is being typed.
        argument: CompletionArgument<'a> = "argument",
    } {
        /// What is settled already.
        context: CompletionContext<'a> = "context",
    }

    /// An argument that is being typed.
    CompletionArgument {
        /// Which one.
        name: &'a str = "name",
        /// The text so far.
        value: &'a str = "value",
    } {}

    /// What a completion may depend on.
    CompletionContext {} {
        /// The arguments that have their values.
        arguments: Map<'a, &'a str> = "arguments",
    }

    /// Names a prompt.
    PromptReference["type" = "ref/prompt"] {
        /// Its name for programs.
        name: &'a str = "name",
    } {
        /// Its name for people.
        title: &'a str = "title",
    }

    /// Names a resource or a template.
    ResourceTemplateReference["type" = "ref/resource"] {
        /// Its URI or URI template.
        uri: &'a str = "uri",
    } {}

    /// The result of `completion/complete`.
    CompleteResult: Result {
        /// The suggestions.
        completion: Completion<'a> = "completion",
    } {}

    /// Suggested values for an argument.
    Completion {
        /// The best of them, 100 at most.
        values: List<'a, &'a str> = "values",
    } {
        /// How many there are in all.
        total: i64 = "total",
        /// Whether some were left out.
        has_more: bool = "hasMore",
    }
}

unions! {
    /// What has an argument to complete.
    Reference by type_member {
        /// A prompt.
        Prompt(PromptReference<'a>) = "ref/prompt",
        /// A resource template.
        Resource(ResourceTemplateReference<'a>) = "ref/resource",
    }
}
