//! The prompts.

use crate::media::PNG;
use crate::{Reply, Sent};
use picomcp::{
    Argument, Content, Contents, Describe, Elicited, Failure, Message, Prompt, Question, kind,
};
use serde::Deserialize;

pub const LIST: &[Prompt] = &[
    Prompt::new("test_simple_prompt").description("A fixed text."),
    Prompt::new("test_prompt_with_arguments")
        .description("Repeats its arguments.")
        .arguments(&[Argument::required("arg1"), Argument::required("arg2")]),
    Prompt::new("test_prompt_with_embedded_resource")
        .description("Embeds a resource.")
        .arguments(&[Argument::required("resourceUri")]),
    Prompt::new("test_prompt_with_image").description("Shows a picture."),
    Prompt::new("test_input_required_result_prompt").description("Asks for its context."),
];

#[derive(Describe, Deserialize)]
struct Context<'a> {
    context: &'a str,
}

pub fn get(reply: Reply<'_, kind::Prompt>) -> Sent {
    let request = reply.request();
    let argument = |name| request.argument(name).unwrap_or_default();
    match request.name() {
        "test_simple_prompt" => reply.send("This is a simple prompt for testing."),
        "test_prompt_with_arguments" => reply.send(format_args!(
            "Prompt with arguments: arg1='{}', arg2='{}'",
            argument("arg1"),
            argument("arg2")
        )),
        "test_prompt_with_embedded_resource" => {
            let text = "Embedded resource content for testing.";
            let contents = Contents::text(argument("resourceUri"), text).mime_type("text/plain");
            reply.send([
                Message::user(Content::embedded(contents)),
                Message::user("Please process the embedded resource above."),
            ])
        }
        "test_prompt_with_image" => reply.send([
            Message::user(Content::image("image/png", PNG)),
            Message::user("Please analyze the image above."),
        ]),
        _ => match request.form("user_context") {
            Some(Elicited::Accepted(Context { context })) => reply.send(context),
            Some(_) => reply.send(Failure("the user gave no context")),
            None => reply.send(Question::form::<Context>(
                "user_context",
                "What context should the prompt use?",
            )),
        },
    }
}
