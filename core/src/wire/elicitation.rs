//! Questions for the user, and the fields of their forms.

use super::object::{first_given, member, type_member};
use super::{List, Map, Object, ParseError};
use crate::json::Value;

unions! {
    /// The parameters of `elicitation/create`.
    ElicitRequestParams by mode_member {
        /// A form that the client shows.
        Form(ElicitRequestFormParams<'a>) = "form",
        /// A page that the user visits.
        Url(ElicitRequestUrlParams<'a>) = "url",
    }

    /// One field of a form.
    PrimitiveSchemaDefinition by field_kind {
        /// Text.
        String(StringSchema<'a>) = "string",
        /// A number.
        Number(NumberSchema<'a>) = "number",
        /// Yes or no.
        Boolean(BooleanSchema<'a>) = "boolean",
        /// One of some strings.
        SingleSelect(SingleSelectEnumSchema<'a>) = "enum",
        /// Any of some strings.
        MultiSelect(MultiSelectEnumSchema<'a>) = "array",
    }
}

fn mode_member(params: Value<'_>) -> Result<&str, ParseError> {
    Ok(member(params, "mode").optional()?.unwrap_or("form"))
}

fn field_kind(schema: Value<'_>) -> Result<&str, ParseError> {
    // Schema generators also write `anyOf`, `$ref` or a list of types, which stay unknown kinds.
    Ok(match type_member(schema).unwrap_or_default() {
        "string" if !first_given(schema, &["enum", "oneOf"]).is_empty() => "enum",
        "integer" => "number",
        kind @ ("string" | "number" | "boolean" | "array") => kind,
        _ => "",
    })
}

views! {
    /// Asks the user to fill in a form.
    ElicitRequestFormParams {
        /// What is asked, and why.
        message: &'a str = "message",
        /// The form.
        requested_schema: RequestedSchema<'a> = "requestedSchema",
    } {
        /// `form`, which `new` sets and older peers leave out.
        mode: &'a str = "mode" => "form",
    }

    /// Asks the user to visit a page, so that a secret does not pass through the client.
    ElicitRequestUrlParams["mode" = "url"] {
        /// Why the visit is needed.
        message: &'a str = "message",
        /// The page.
        url: &'a str = "url",
    } {}

    /// The user's answer.
    ElicitResult {
        /// What the user did.
        action: ElicitAction<'a> = "action",
    } {
        /// The values of an accepted form, not yet checked against it.
        content: Object<'a> = "content",
    }

    /// A form: the JSON Schema of a flat object.
    RequestedSchema["type" = "object"] {
        /// The fields, by name.
        properties: Map<'a, PrimitiveSchemaDefinition<'a>> = "properties",
    } {
        /// The fields that must be filled in.
        required: List<'a, &'a str> = "required",
        /// The dialect of JSON Schema.
        schema: &'a str = "$schema",
    }

    /// A field for text.
    StringSchema["type" = "string"]: Described {} {
        /// The fewest characters.
        min_length: i64 = "minLength",
        /// The most characters.
        max_length: i64 = "maxLength",
        /// What the text must be.
        format: StringFormat<'a> = "format",
        /// The text to start with.
        default_value: &'a str = "default",
    }

    /// A field for a number.
    NumberSchema: Described {
        /// Whether it may have a fraction.
        kind: NumberKind<'a> = "type",
    } {
        /// The lowest value.
        minimum: f64 = "minimum",
        /// The highest value.
        maximum: f64 = "maximum",
        /// The value to start with.
        default_value: f64 = "default",
    }

    /// A field for yes or no.
    BooleanSchema["type" = "boolean"]: Described {} {
        /// The value to start with.
        default_value: bool = "default",
    }

    /// A field for one choice: the schema's untitled, titled and legacy forms. Set `values` or `one_of`.
    SingleSelectEnumSchema["type" = "string"]: Described {} {
        /// The choices, without titles.
        values: List<'a, &'a str> = "enum",
        /// The choices, with titles.
        one_of: List<'a, EnumOption<'a>> = "oneOf",
        /// Titles for `values`, as older peers give them.
        enum_names: List<'a, &'a str> = "enumNames",
        /// The choice to start with.
        default_value: &'a str = "default",
    }

    /// A field for several choices: the schema's untitled and titled forms.
    MultiSelectEnumSchema["type" = "array"]: Described {
        /// The choices.
        items: EnumItems<'a> = "items",
    } {
        /// The fewest to choose.
        min_items: i64 = "minItems",
        /// The most to choose.
        max_items: i64 = "maxItems",
        /// The choices to start with.
        default_value: List<'a, &'a str> = "default",
    }

    /// The choices of a [`MultiSelectEnumSchema`]. Set `values` or `any_of`.
    EnumItems {} {
        /// `string`, which `new` sets.
        kind: &'a str = "type" => "string",
        /// The choices, without titles.
        values: List<'a, &'a str> = "enum",
        /// The choices, with titles.
        any_of: List<'a, EnumOption<'a>> = "anyOf",
    }

    /// A choice with a title.
    EnumOption {
        /// What the answer holds.
        value: &'a str = "const",
        /// What the user sees.
        title: &'a str = "title",
    } {}
}

names! {
    /// What a user did with a question.
    ElicitAction {
        /// Agreed, or submitted the form.
        Accept = "accept",
        /// Said no.
        Decline = "decline",
        /// Dismissed it without choosing.
        Cancel = "cancel",
    }

    /// The type of a [`NumberSchema`].
    NumberKind {
        /// Any number.
        Number = "number",
        /// A whole number.
        Integer = "integer",
    }

    /// The format of a [`StringSchema`].
    StringFormat {
        /// An email address.
        Email = "email",
        /// A URI.
        Uri = "uri",
        /// A day.
        Date = "date",
        /// A day and a time.
        DateTime = "date-time",
    }
}
