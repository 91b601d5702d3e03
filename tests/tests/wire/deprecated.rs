//! The types of Roots, Sampling and Logging. Each `expect` fails the lints if its warning is gone.

use crate::{emitted, parsed};
use picomcp::wire;
use serde_json::json;

#[test]
#[expect(deprecated)]
fn a_sampling_request_is_built_from_slices() {
    let blocks = [
        "a".into(),
        wire::ImageContent::new("AA==", "image/png").into(),
    ];
    let messages = [
        wire::SamplingMessage::new(wire::Role::User, "Hello"),
        wire::SamplingMessage::new(wire::Role::User, &blocks),
    ];
    assert_eq!(
        messages.map(|message| message.content.iter().count()),
        [1, 2]
    );
    let params = wire::CreateMessageRequestParams::new(&messages, 20)
        .tool_choice(wire::ToolChoice::new().mode(wire::ToolChoiceMode::None));
    assert_eq!(
        emitted(&params),
        json!({"maxTokens": 20, "toolChoice": {"mode": "none"}, "messages": [
            {"role": "user", "content": {"type": "text", "text": "Hello"}},
            {"role": "user", "content": [
                {"type": "text", "text": "a"},
                {"type": "image", "data": "AA==", "mimeType": "image/png"},
            ]},
        ]})
    );
}

#[test]
#[expect(deprecated)]
fn roots_are_parsed() {
    let result =
        wire::ListRootsResult::parse(parsed(r#"{"roots":[{"uri":"file:///a"}]}"#)).unwrap();
    assert_eq!(
        Vec::from_iter(result.roots.iter().map(|root| root.uri)),
        ["file:///a"]
    );
}

#[test]
#[expect(deprecated)]
fn levels_rise_in_severity() {
    let names = [
        "debug",
        "info",
        "notice",
        "warning",
        "error",
        "critical",
        "alert",
        "emergency",
    ];
    let levels = names.map(|name| wire::LoggingLevel::from_name(name).unwrap());
    assert!(levels.is_sorted_by(|lower, higher| lower < higher));
    assert_eq!(levels.map(wire::LoggingLevel::as_str), names);
    assert_eq!(wire::LoggingLevel::from_name("DEBUG"), None);
}
