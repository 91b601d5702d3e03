//! Sampling.

use super::object::type_member;
use super::{
    AudioContent, ContentBlock, ImageContent, Json, List, Object, Role, TextContent, Tool, View,
};
use crate::json::Kind;

views! {
    /// The parameters of `sampling/createMessage`.
    CreateMessageRequestParams {
        /// The conversation so far.
        messages: List<'a, SamplingMessage<'a>> = "messages",
        /// The most tokens to sample.
        max_tokens: i64 = "maxTokens",
    } {
        /// Which model the server would like.
        model_preferences: ModelPreferences<'a> = "modelPreferences",
        /// The system prompt that the server would like.
        system_prompt: &'a str = "systemPrompt",
        /// Whose context to add to the prompt.
        include_context: IncludeContext<'a> = "includeContext",
        /// How random the sampling is.
        temperature: f64 = "temperature",
        /// Texts that end the sampling.
        stop_sequences: List<'a, &'a str> = "stopSequences",
        /// Settings for the model's provider.
        metadata: Object<'a> = "metadata",
        /// The tools that the model may use.
        tools: List<'a, Tool<'a>> = "tools",
        /// Whether it must use them.
        tool_choice: ToolChoice<'a> = "toolChoice",
    }

    /// The result of `sampling/createMessage`.
    CreateMessageResult: Meta {
        /// Who speaks.
        role: Role<'a> = "role",
        /// What the model said.
        content: SamplingContent<'a> = "content",
        /// The model that said it.
        model: &'a str = "model",
    } {
        /// Why it stopped.
        stop_reason: StopReason<'a> = "stopReason",
    }

    /// One turn of a conversation with a model.
    SamplingMessage: Meta {
        /// Who speaks.
        role: Role<'a> = "role",
        /// What is said.
        content: SamplingContent<'a> = "content",
    } {}

    /// How a model may use tools.
    ToolChoice {} {
        /// Absent means auto.
        mode: ToolChoiceMode<'a> = "mode",
    }

    /// A model's call of a tool.
    ToolUseContent["type" = "tool_use"]: Meta {
        /// What pairs it with its result.
        id: &'a str = "id",
        /// The tool.
        name: &'a str = "name",
        /// Its arguments.
        input: Object<'a> = "input",
    } {}

    /// What a model's call of a tool gave.
    ToolResultContent["type" = "tool_result"]: Meta {
        /// The id of the call.
        tool_use_id: &'a str = "toolUseId",
        /// What the model is shown.
        content: List<'a, ContentBlock<'a>> = "content",
    } {
        /// The same as data.
        structured_content: Json<'a> = "structuredContent",
        /// Whether the call failed.
        is_error: bool = "isError",
    }

    /// Advice on choosing a model. Priorities run from 0 to 1.
    ModelPreferences {} {
        /// Models to try, best first.
        hints: List<'a, ModelHint<'a>> = "hints",
        /// How much a low price matters.
        cost_priority: f64 = "costPriority",
        /// How much a quick answer matters.
        speed_priority: f64 = "speedPriority",
        /// How much ability matters.
        intelligence_priority: f64 = "intelligencePriority",
    }

    /// A model to try.
    ModelHint {} {
        /// Part of its name.
        name: &'a str = "name",
    }
}

unions! {
    /// One piece of a [`SamplingMessage`].
    SamplingMessageContentBlock by type_member {
        /// Text.
        Text(TextContent<'a>) = "text",
        /// A picture.
        Image(ImageContent<'a>) = "image",
        /// A sound.
        Audio(AudioContent<'a>) = "audio",
        /// A call of a tool.
        ToolUse(ToolUseContent<'a>) = "tool_use",
        /// What such a call gave.
        ToolResult(ToolResultContent<'a>) = "tool_result",
    }
}

/// One block or an array of them. Make it from a string, a block or a slice with `into`.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SamplingContent<'a> {
    /// A block by itself.
    One(SamplingMessageContentBlock<'a>),
    /// An array of blocks.
    Many(List<'a, SamplingMessageContentBlock<'a>>),
}

impl<'a> SamplingContent<'a> {
    /// The blocks, whichever way they were written.
    pub fn iter(&self) -> impl Iterator<Item = SamplingMessageContentBlock<'a>> + use<'a> {
        let (one, many) = match *self {
            Self::One(block) => (Some(block), List::default()),
            Self::Many(blocks) => (None, blocks),
        };
        one.into_iter().chain(many.iter())
    }
}

codec!(
    SamplingContent<'a>,
    |value| match value.kind() {
        Kind::Array => View::parse(value).map(Self::Many),
        _ => View::parse(value).map(Self::One),
    },
    |this, w| match this {
        Self::One(block) => block.write(w),
        Self::Many(blocks) => blocks.write(w),
    }
);

impl<'a> From<&'a str> for SamplingMessageContentBlock<'a> {
    fn from(text: &'a str) -> Self {
        TextContent::new(text).into()
    }
}

impl<'a, T: Into<SamplingMessageContentBlock<'a>>> From<T> for SamplingContent<'a> {
    fn from(block: T) -> Self {
        Self::One(block.into())
    }
}

impl<'a> From<&'a [SamplingMessageContentBlock<'a>]> for SamplingContent<'a> {
    fn from(blocks: &'a [SamplingMessageContentBlock<'a>]) -> Self {
        Self::Many(blocks.into())
    }
}

impl<'a, const N: usize> From<&'a [SamplingMessageContentBlock<'a>; N]> for SamplingContent<'a> {
    fn from(blocks: &'a [SamplingMessageContentBlock<'a>; N]) -> Self {
        Self::Many(blocks.into())
    }
}

names! {
    /// Whose context a client adds to a prompt.
    IncludeContext {
        /// Nobody's, as when the member is absent.
        None = "none",
        /// That of the server that asks.
        ThisServer = "thisServer",
        /// That of every server.
        AllServers = "allServers",
    }

    /// Whether a model must use tools.
    ToolChoiceMode {
        /// It decides.
        Auto = "auto",
        /// It must use one.
        Required = "required",
        /// It must not.
        None = "none",
    }

    /// Why a model stopped.
    StopReason {
        /// It had finished.
        EndTurn = "endTurn",
        /// It met a stop sequence.
        StopSequence = "stopSequence",
        /// It ran out of tokens.
        MaxTokens = "maxTokens",
        /// It wants to use a tool.
        ToolUse = "toolUse",
    }
}
