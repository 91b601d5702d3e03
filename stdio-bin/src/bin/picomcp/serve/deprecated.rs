//! The tool `use_deprecated`.

#![allow(deprecated)]

#[cfg(any(feature = "deprecated-logging", feature = "deprecated-sampling"))]
use picomcp::wire;
use picomcp::{Ask, Error, Question};
use picomcp_stdio::Reply;

#[allow(
    unused_mut,
    unused_variables,
    reason = "each feature needs some of them"
)]
pub fn call(mut reply: Reply<'_>) -> Result<(), Error> {
    let request = reply.request();
    let mut questions: Vec<Question<'_>> = Vec::new();
    let mut lines: Vec<Option<String>> = Vec::new();

    #[cfg(feature = "deprecated-roots")]
    {
        questions.push(Question::roots("roots"));
        lines.push(request.roots("roots").map(|listed| {
            let uris: Vec<&str> = listed.roots.iter().map(|root| root.uri).collect();
            format!("roots: {}", uris.join(", "))
        }));
    }

    #[cfg(feature = "deprecated-sampling")]
    let messages = [wire::SamplingMessage::new(wire::Role::User, "Say hello.")];
    #[cfg(feature = "deprecated-sampling")]
    let params = wire::CreateMessageRequestParams::new(&messages, 20);
    #[cfg(feature = "deprecated-sampling")]
    {
        questions.push(Question::sample("sample", &params));
        lines.push(request.sample("sample").map(|sample| {
            let texts = sample.content.iter().filter_map(|block| match block {
                wire::SamplingMessageContentBlock::Text(block) => Some(block.text),
                _ => None,
            });
            format!("sample: {}", texts.collect::<String>())
        }));
    }

    let Some(mut lines) = lines.into_iter().collect::<Option<Vec<String>>>() else {
        return reply.send(Ask::new(&questions));
    };
    #[cfg(feature = "deprecated-logging")]
    {
        reply.notify(
            picomcp::Log::new(wire::LoggingLevel::Info, "use_deprecated ran").logger("picomcp"),
        )?;
        lines.push("log: at level info".into());
    }
    reply.send(lines.join("\n"))
}
