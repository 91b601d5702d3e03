//! The content of tool results and prompts.

use super::object::type_member;
use super::{Icon, List, ResourceContents};

unions! {
    /// One piece of content.
    ContentBlock by type_member {
        /// Text.
        Text(TextContent<'a>) = "text",
        /// A picture.
        Image(ImageContent<'a>) = "image",
        /// A sound.
        Audio(AudioContent<'a>) = "audio",
        /// A resource that the client can read.
        ResourceLink(ResourceLink<'a>) = "resource_link",
        /// A resource with its contents.
        Resource(EmbeddedResource<'a>) = "resource",
    }
}

impl<'a> From<&'a str> for ContentBlock<'a> {
    fn from(text: &'a str) -> Self {
        TextContent::new(text).into()
    }
}

views! {
    /// Text for a model or a user.
    TextContent["type" = "text"]: Annotated {
        /// The text.
        text: &'a str = "text",
    } {}

    /// A picture for a model or a user.
    ImageContent["type" = "image"]: Annotated {
        /// The picture, in Base64.
        data: &'a str = "data",
        /// Its media type, such as `image/png`.
        mime_type: &'a str = "mimeType",
    } {}

    /// A sound for a model or a user.
    AudioContent["type" = "audio"]: Annotated {
        /// The sound, in Base64.
        data: &'a str = "data",
        /// Its media type, such as `audio/wav`.
        mime_type: &'a str = "mimeType",
    } {}

    /// A pointer to a resource, which `resources/list` need not include.
    ResourceLink["type" = "resource_link"]: Listed, Media, Annotated {
        /// Where to read it.
        uri: &'a str = "uri",
        /// Its name for programs.
        name: &'a str = "name",
    } {
        /// Its length in bytes, before any Base64.
        size: i64 = "size",
    }

    /// The contents of a resource, in place.
    EmbeddedResource["type" = "resource"]: Annotated {
        /// The contents.
        resource: ResourceContents<'a> = "resource",
    } {}

    /// Hints on how a client should use content.
    Annotations {} {
        /// Whom it is meant for.
        audience: List<'a, Role<'a>> = "audience",
        /// From 0, optional, to 1, essential.
        priority: f64 = "priority",
        /// When it last changed, in ISO 8601.
        last_modified: &'a str = "lastModified",
    }
}

names! {
    /// A party to a conversation.
    Role {
        /// The person.
        User = "user",
        /// The model.
        Assistant = "assistant",
    }
}
