//! How a request ended.

use serde_json::Value;

/// The response to a request, and what came before it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The `result`, or null after an error.
    pub result: Value,
    /// The JSON-RPC `error`, or null.
    pub error: Value,
    /// The parameters of each progress notification.
    pub progress: Vec<Value>,
    /// The message of each question that was asked.
    pub questions: Vec<String>,
}

impl Outcome {
    /// The first text of a tool's result or a resource's contents. It panics if the request failed.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert!(
            self.result["isError"] != true,
            "the call failed: {}",
            self.result
        );
        self.first_text()
    }

    /// The text of a result with `isError`. It panics on any other response.
    #[track_caller]
    pub fn failure(&self) -> &str {
        let text = self.first_text();
        assert!(
            self.result["isError"] == true,
            "the call did not fail: {text}"
        );
        text
    }

    #[track_caller]
    fn first_text(&self) -> &str {
        assert!(
            self.error.is_null(),
            "the response is an error: {}",
            self.error
        );
        let blocks = ["content", "contents"]
            .into_iter()
            .filter_map(|key| self.result[key].as_array());
        match blocks.flatten().find_map(|block| block["text"].as_str()) {
            Some(text) => text,
            None => panic!("the result has no text: {}", self.result),
        }
    }
}
