//! Puts a server's question to the person at the terminal.

use std::io;

use dialoguer::console::Term;
use dialoguer::{Confirm, Input, MultiSelect, Select};
use serde_json::{Map, Value};

use super::arguments::typed;
use super::schema::Property;
use super::text::{bare, items_of, one_line, str_of};
use crate::terminal;

/// The content of an accepted form, or `None` if it was declined.
pub type Content = Option<Map<String, Value>>;

pub fn confirm(prompt: &str, default: bool) -> io::Result<bool> {
    let confirm = Confirm::new().with_prompt(prompt).default(default);
    restoring(confirm.wait_for_newline(true).interact())
}

/// Asks for each field until the person sends or declines the form. `given` are first suggestions.
pub fn form(fields: &[Property<'_>], mut given: Map<String, Value>) -> io::Result<Content> {
    loop {
        for field in fields {
            let suggested = given.remove(field.name);
            let suggested = suggested.as_ref().unwrap_or(field.schema.get("default"));
            if let Some(value) = ask(field, suggested)? {
                given.insert(field.name.into(), value);
            }
        }
        match select(
            "These answers",
            &["Send", "Change", "Decline"].map(String::from),
            0,
        )? {
            0 => return Ok(Some(given)),
            1 => {}
            _ => return Ok(None),
        }
    }
}

pub fn label(field: &Property<'_>) -> String {
    let title = field.schema.get("title").as_str().unwrap_or(field.name);
    match str_of(field.schema.get("description")) {
        "" => one_line(title),
        description => one_line(&format!("{title} ({description})")),
    }
}

fn ask(field: &Property<'_>, suggested: &Value) -> io::Result<Option<Value>> {
    let schema = &field.schema;
    let prompt = label(field);
    let is_list = schema.types() == ["array"];
    let choices = if is_list {
        schema.items().choices()
    } else {
        schema.choices()
    };
    let mut labels = Vec::from_iter(choices.iter().map(|(_, label)| one_line(label)));

    if schema.types() == ["boolean"] {
        Ok(Some(confirm(&prompt, *suggested == true)?.into()))
    } else if choices.is_empty() {
        text(field, &prompt, suggested)
    } else if is_list {
        let checked = Vec::from_iter(
            choices
                .iter()
                .map(|(value, _)| items_of(suggested).contains(value)),
        );
        let list = MultiSelect::new()
            .with_prompt(prompt)
            .items(&labels)
            .defaults(&checked);
        let picked = restoring(list.interact())?;
        let values = Vec::from_iter(picked.into_iter().map(|index| choices[index].0.clone()));
        Ok((field.is_required || !values.is_empty()).then(|| values.into()))
    } else {
        if !field.is_required {
            labels.push("(no answer)".into());
        }
        let suggested = choices.iter().position(|(value, _)| *value == suggested);
        let first = suggested.unwrap_or(if field.is_required { 0 } else { choices.len() });
        Ok((choices.get(select(&prompt, &labels, first)?)).map(|(value, _)| (*value).clone()))
    }
}

fn text(field: &Property<'_>, prompt: &str, suggested: &Value) -> io::Result<Option<Value>> {
    loop {
        let mut input = Input::<String>::new()
            .with_prompt(prompt)
            .allow_empty(!field.is_required);
        if !suggested.is_null() {
            input = input.with_initial_text(one_line(&bare(suggested)));
        }
        let text = restoring(input.interact_text())?;
        if text.is_empty() {
            return Ok(None);
        }
        match typed(&text, &field.schema) {
            Ok(value) => return Ok(Some(value)),
            Err(cause) => terminal::note(one_line(&cause)),
        }
    }
}

fn select(prompt: &str, labels: &[String], first: usize) -> io::Result<usize> {
    restoring(
        Select::new()
            .with_prompt(prompt)
            .items(labels)
            .default(first)
            .interact(),
    )
}

/// A prompt that Ctrl-C ends leaves the cursor hidden, and on its line.
fn restoring<T>(outcome: dialoguer::Result<T>) -> io::Result<T> {
    outcome.map_err(|error| {
        let _ = Term::stderr().show_cursor();
        terminal::note("");
        error.into()
    })
}
