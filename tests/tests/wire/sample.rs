//! Values with every member that a schema names, which the official examples do not reach.

use serde_json::{Value, json};

/// An instance of `schema`. `turn` picks among alternatives, and an array holds several turns.
pub fn sample(definitions: &Value, schema: &Value, turn: usize) -> Value {
    let pick = |choices: &Value| choices.as_array().map(|all| all[turn % all.len()].clone());
    if let Some(name) = schema["$ref"]
        .as_str()
        .and_then(|path| path.rsplit('/').next())
    {
        return match name {
            "JSONObject" | "JSONValue" => json!({"any": [1, "é\n"]}),
            _ => with_result_type(name, sample(definitions, &definitions[name], turn)),
        };
    }
    if let Some(constant) = schema
        .get("const")
        .cloned()
        .or_else(|| pick(&schema["enum"]))
    {
        return constant;
    }
    if let Some(choices) = schema["anyOf"].as_array() {
        return sample(
            definitions,
            &choices[turn % choices.len()],
            turn / choices.len(),
        );
    }
    if let Some(parts) = schema["allOf"].as_array() {
        let members = |part| sample(definitions, part, turn).as_object().unwrap().clone();
        return Value::Object(parts.iter().flat_map(members).collect());
    }
    let kind = pick(&schema["type"]).unwrap_or_else(|| schema["type"].clone());
    match kind.as_str() {
        Some("string") => json!("text"),
        Some("integer") => json!(7),
        Some("number") => json!(0.5),
        Some("boolean") => json!(true),
        Some("array") => (turn..turn + 2)
            .map(|turn| sample(definitions, &schema["items"], turn))
            .collect(),
        Some("object") => match schema["properties"].as_object() {
            Some(members) => {
                let members = members
                    .iter()
                    .map(|(name, member)| (name.clone(), sample(definitions, member, turn)));
                Value::Object(members.collect())
            }
            None => json!({"key": sample(definitions, &schema["additionalProperties"], turn)}),
        },
        _ => json!([null]),
    }
}

/// The schema lets `resultType` be any string, and only its prose says which.
fn with_result_type(name: &str, mut value: Value) -> Value {
    if let Some(kind) = value.get_mut("resultType") {
        *kind = json!(if name == "InputRequiredResult" {
            "input_required"
        } else {
            "complete"
        });
    }
    if let Some(reason) = value.get_mut("stopReason") {
        *reason = json!("endTurn");
    }
    value
}
