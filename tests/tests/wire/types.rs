//! Which view stands for each type of the official schema.

use crate::{emitted, parsed};
use picomcp::json::Encode;
use picomcp::wire::*;
use std::fmt::Debug;

/// What became of a value on its way through a view.
pub struct Trip {
    pub emitted: serde_json::Value,
    /// The first unknown member of each object that has one, and `Other` for each unknown variant.
    pub untyped: Vec<String>,
}

/// `Debug` descends through every field, list and map, so it shows whatever was left untyped.
pub fn trip<'a, T: View<'a> + Encode + Debug>(text: &str) -> Trip {
    let view = T::parse(parsed(text)).unwrap_or_else(|error| panic!("{error} in {text}"));
    let tree = format!("{view:?}");
    let members = tree
        .split("extra: {\"")
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap());
    let variants = tree.matches("Other(").map(|_| "Other");
    Trip {
        emitted: emitted(&view),
        untyped: members.chain(variants).map(String::from).collect(),
    }
}

macro_rules! by_name {
    ($name:ident; $($same:ident)*; $($pattern:pat => $view:ty,)*) => {
        match $name {
            $(stringify!($same) => Some(trip::<$same> as fn(&str) -> Trip),)*
            $($pattern => Some(trip::<$view> as fn(&str) -> Trip),)*
            _ => None,
        }
    };
}

/// The trip through the view of the schema's type `name`, if this build has one.
pub fn view_of(name: &str) -> Option<fn(&str) -> Trip> {
    active(name).or_else(|| deprecated(name))
}

fn active(name: &str) -> Option<fn(&str) -> Trip> {
    by_name! { name;
        Annotations AudioContent BlobResourceContents BooleanSchema CallToolRequestParams
        CallToolResult CancelledNotificationParams ClientCapabilities CompleteRequestParams
        CompleteResult ContentBlock DiscoverResult ElicitRequestFormParams ElicitRequestParams
        ElicitResult EmbeddedResource EmptyResult GetPromptRequestParams GetPromptResult Icon
        ImageContent Implementation InputRequests InputRequiredResult InputResponses
        ListPromptsResult ListResourceTemplatesResult ListResourcesResult ListToolsResult
        NumberSchema PaginatedRequestParams PrimitiveSchemaDefinition ProgressNotificationParams
        Prompt ReadResourceResult Resource ResourceLink ResourceTemplate
        ResourceUpdatedNotificationParams ServerCapabilities StringSchema
        SubscriptionsListenResult TextContent TextResourceContents Tool;

        "CallToolRequest" | "CompleteRequest" | "DiscoverRequest" | "GetPromptRequest"
        | "ListPromptsRequest" | "ListResourceTemplatesRequest" | "ListResourcesRequest"
        | "ListToolsRequest" | "ReadResourceRequest" | "SubscriptionsListenRequest" => Request,
        "CancelledNotification" | "ProgressNotification" | "PromptListChangedNotification"
        | "ResourceListChangedNotification" | "ResourceUpdatedNotification"
        | "SubscriptionsAcknowledgedNotification" | "ToolListChangedNotification" => Notification,
        "HeaderMismatchError" | "MissingRequiredClientCapabilityError"
        | "UnsupportedProtocolVersionError" => ErrorResponse,
        "InternalError" | "InvalidParamsError" | "InvalidRequestError" | "MethodNotFoundError"
        | "ParseError" => Error,
        "ElicitRequest" => InputRequest,
        "ElicitRequestURLParams" => ElicitRequestUrlParams,
        "LegacyTitledEnumSchema" | "TitledSingleSelectEnumSchema"
        | "UntitledSingleSelectEnumSchema" => SingleSelectEnumSchema,
        "TitledMultiSelectEnumSchema" | "UntitledMultiSelectEnumSchema" => MultiSelectEnumSchema,
        "CallToolResultResponse" => ResultResponse<Outcome<CallToolResult>>,
        "GetPromptResultResponse" => ResultResponse<Outcome<GetPromptResult>>,
        "ReadResourceResultResponse" => ResultResponse<Outcome<ReadResourceResult>>,
        "CompleteResultResponse" => ResultResponse<CompleteResult>,
        "DiscoverResultResponse" => ResultResponse<DiscoverResult>,
        "ListPromptsResultResponse" => ResultResponse<ListPromptsResult>,
        "ListResourceTemplatesResultResponse" => ResultResponse<ListResourceTemplatesResult>,
        "ListResourcesResultResponse" => ResultResponse<ListResourcesResult>,
        "ListToolsResultResponse" => ResultResponse<ListToolsResult>,
        "SubscriptionsListenResultResponse" => ResultResponse<SubscriptionsListenResult>,
    }
}

#[cfg(feature = "deprecated")]
#[expect(deprecated)]
fn deprecated(name: &str) -> Option<fn(&str) -> Trip> {
    by_name! { name;
        CreateMessageRequestParams CreateMessageResult ListRootsResult
        LoggingMessageNotificationParams ModelPreferences Root SamplingMessage ToolResultContent
        ToolUseContent;

        "CreateMessageRequest" | "ListRootsRequest" => InputRequest,
        "LoggingMessageNotification" => Notification,
    }
}

#[cfg(not(feature = "deprecated"))]
fn deprecated(_: &str) -> Option<fn(&str) -> Trip> {
    None
}
