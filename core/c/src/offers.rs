//! Resources, their templates, and prompts.

use crate::arena::Arena;
use crate::foreign::{Text, array};
use crate::request::Handler;
use crate::server::Server;
use crate::status::{Result, Status, ensure, given};

#[repr(C)]
pub struct Resource {
    uri: Text,
    name: Text,
    description: Text,
    mime_type: Text,
    handler: Option<Handler>,
}

#[repr(C)]
pub struct PromptArgument {
    name: Text,
    description: Text,
    required: bool,
}

#[repr(C)]
pub struct Prompt {
    name: Text,
    description: Text,
    arguments: *const PromptArgument,
    argument_count: usize,
    handler: Option<Handler>,
}

/// The tables that a server was given, for their handlers.
#[derive(Clone, Copy, Default)]
pub struct Offers {
    resources: &'static [Resource],
    templates: &'static [Resource],
    prompts: &'static [Prompt],
}

impl Offers {
    /// The handler of a resource or, counting on, of a template.
    pub fn reader(&self, entry: usize) -> Option<Handler> {
        match entry.checked_sub(self.resources.len()) {
            Some(entry) => self.templates.get(entry)?.handler,
            None => self.resources.get(entry)?.handler,
        }
    }

    pub fn prompter(&self, entry: usize) -> Option<Handler> {
        self.prompts.get(entry)?.handler
    }
}

type Definition = picomcp::Server<'static>;

/// Changes the server's definition and its handlers together, or neither.
fn offer(
    server: Option<&Server>,
    arena: Option<&mut Arena>,
    add: impl FnOnce(Definition, &mut Offers, &mut Arena) -> Result<Definition>,
) -> Status {
    Arena::undo_on_error(arena, |arena| {
        let server = given(server)?;
        server.change(|definition| {
            let offers = arena.put(server.offers.get().copied().unwrap_or_default())?;
            let definition = add(definition, offers, arena)?;
            server.offers.set(Some(offers));
            Ok(definition)
        })
    })
}

/// Converts a table of resources to the type `$core`, which has their setters.
macro_rules! convert {
    ($core:ident, $arena:ident, $table:expr) => {
        $arena.convert_named(
            $table,
            |entry| entry.uri,
            |arena, entry, uri| {
                ensure(entry.handler.is_some(), Status::ErrorTable)?;
                Ok(picomcp::$core::new(uri, arena.enter(entry.name)?)
                    .description(entry.description.optional()?)
                    .mime_type(entry.mime_type.optional()?))
            },
        )
    };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_offer_resources(
    server: Option<&Server>,
    arena: Option<&mut Arena>,
    resources: *const Resource,
    count: usize,
) -> Status {
    offer(server, arena, |definition, offers, arena| {
        // SAFETY: the header asks for an array and its length.
        offers.resources = unsafe { array(resources, count) }?;
        Ok(definition.resources(convert!(Resource, arena, offers.resources)?))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_offer_templates(
    server: Option<&Server>,
    arena: Option<&mut Arena>,
    templates: *const Resource,
    count: usize,
) -> Status {
    offer(server, arena, |definition, offers, arena| {
        // SAFETY: the header asks for an array and its length.
        offers.templates = unsafe { array(templates, count) }?;
        Ok(definition.templates(convert!(Template, arena, offers.templates)?))
    })
}

impl Prompt {
    fn convert(&self, name: &'static str, arena: &mut Arena) -> Result<picomcp::Prompt<'static>> {
        ensure(self.handler.is_some(), Status::ErrorTable)?;
        let prompt = picomcp::Prompt::new(name).description(self.description.optional()?);
        // SAFETY: the two fields are an array and its length.
        let arguments = unsafe { array(self.arguments, self.argument_count) }?;
        let name = |argument: &PromptArgument| argument.name;
        let arguments = arena.convert_named(arguments, name, |_, argument, name| {
            let converted = match argument.required {
                true => picomcp::Argument::required(name),
                false => picomcp::Argument::optional(name),
            };
            Ok(converted.description(argument.description.optional()?))
        });
        Ok(prompt.arguments(arguments?))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_offer_prompts(
    server: Option<&Server>,
    arena: Option<&mut Arena>,
    prompts: *const Prompt,
    count: usize,
) -> Status {
    offer(server, arena, |definition, offers, arena| {
        // SAFETY: the header asks for an array and its length.
        offers.prompts = unsafe { array(prompts, count) }?;
        let name = |prompt: &Prompt| prompt.name;
        let listed = arena.convert_named(offers.prompts, name, |arena, prompt, name| {
            prompt.convert(name, arena)
        });
        Ok(definition.prompts(listed?))
    })
}
