//! Tools that show a form, and repeat the response.

use crate::{Reply, Sent};
use picomcp::kind::Call;
use picomcp::schema::{Annotation, Property, Schema};
use picomcp::{Describe, Question, Tools};

#[derive(Tools)]
pub enum Form<'a> {
    /// Shows the message, and asks for an account.
    #[tool(name = "test_elicitation")]
    Account { message: &'a str },
    /// Asks for a value of each type, with a default.
    #[tool(name = "test_elicitation_sep1034_defaults")]
    Defaults,
    /// Asks for a choice in each form that there is.
    #[tool(name = "test_elicitation_sep1330_enums")]
    Choices,
}

const KEY: &str = "form";

static ACCOUNT: Schema = Schema::object(&[
    Property::required("username", <&str>::SCHEMA),
    Property::required("email", <&str>::SCHEMA),
]);

static DEFAULTS: Schema = Schema::object(&[
    Property::optional("name", <&str>::SCHEMA).annotations(&[Annotation::default_text("John Doe")]),
    Property::optional("age", u8::SCHEMA).annotations(&[Annotation::default_integer(30)]),
    Property::optional("score", f64::SCHEMA).annotations(&[Annotation::default_f64(95.5)]),
    Property::optional(
        "status",
        &Schema::choice(&["active", "inactive", "pending"]),
    )
    .annotations(&[Annotation::default_text("active")]),
    Property::optional("verified", bool::SCHEMA).annotations(&[Annotation::default_boolean(true)]),
]);

static CHOICES: Schema = Schema::raw(include_str!("choices.json")).unwrap();

pub fn call(tool: Form<'_>, reply: Reply<'_, Call>) -> Sent {
    if let Some(response) = reply.request().response(KEY) {
        return reply.send(format_args!("Elicitation completed: {response}"));
    }
    let (message, schema) = match tool {
        Form::Account { message } => (message, &ACCOUNT),
        Form::Defaults => ("Review these values.", &DEFAULTS),
        Form::Choices => ("Make your choices.", &CHOICES),
    };
    reply.send(Question::form_of(KEY, message, schema))
}
