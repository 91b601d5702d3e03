//! Resources.

use super::{
    Annotations, CacheScope, Icon, InputResponses, List, ParseError, RequestMeta, ResultMeta,
    ResultType,
};
use crate::json::Value;

views! {
    /// Something that a client can read.
    Resource: Listed, Media, Annotated {
        /// What to ask `resources/read` for.
        uri: &'a str = "uri",
        /// Its name for programs.
        name: &'a str = "name",
    } {
        /// The length of its contents in bytes, before any Base64.
        size: i64 = "size",
    }

    /// A family of resources.
    ResourceTemplate: Listed, Media, Annotated {
        /// The pattern of their URIs, as in RFC 6570.
        uri_template: &'a str = "uriTemplate",
        /// Its name for programs.
        name: &'a str = "name",
    } {}

    /// The result of `resources/list`.
    ListResourcesResult: Paged {
        /// The resources on this page.
        resources: List<'a, Resource<'a>> = "resources",
    } {}

    /// The result of `resources/templates/list`.
    ListResourceTemplatesResult: Paged {
        /// The templates on this page.
        resource_templates: List<'a, ResourceTemplate<'a>> = "resourceTemplates",
    } {}

    /// The parameters of `resources/read`.
    ReadResourceRequestParams: Retry, Request {
        /// The resource.
        uri: &'a str = "uri",
    } {}

    /// The result of `resources/read`.
    ReadResourceResult: Result, Cached {
        /// The resource, or its parts.
        contents: List<'a, ResourceContents<'a>> = "contents",
    } {}

    /// A resource that is text.
    TextResourceContents: Media, Meta {
        /// The resource.
        uri: &'a str = "uri",
        /// Its text.
        text: &'a str = "text",
    } {}

    /// A resource that is bytes.
    BlobResourceContents: Media, Meta {
        /// The resource.
        uri: &'a str = "uri",
        /// Its bytes, in Base64.
        blob: &'a str = "blob",
    } {}
}

unions! {
    /// What a resource holds.
    ResourceContents by payload_member {
        /// Text.
        Text(TextResourceContents<'a>) = "text",
        /// Bytes.
        Blob(BlobResourceContents<'a>) = "blob",
    }
}

fn payload_member(contents: Value<'_>) -> Result<&str, ParseError> {
    Ok(super::object::first_given(contents, &["text", "blob"]))
}
