//! The probe's course: a modern connection, then one for each legacy revision.

use std::time::Duration;

use picomcp::lifecycle::{HTTP_SSE, INITIALIZE, RESOURCE_SUBSCRIBE};
use serde_json::Value;

use super::answers::{self, constant};
use super::facts::{Facts, Fault, PLACE, Problem};
use super::session::{Scope, Session};
use super::{Call, MODERN, empty_object, excerpt, http};
use crate::audit::Args;
use crate::audit::report::Usage;
use crate::connection::LEGACY;

/// Servers often ask for roots from a timer, and log once they have them. A request follows each
/// pause, so that a server that was merely slow has caught up before the next one.
const PAUSES_MS: [u64; 3] = [1000, 100, 100];
/// How often a tool may ask for more input.
const MAX_ROUNDS: usize = 10;

/// Fails only if the server cannot be started or addressed. Its own faults go into `facts`.
pub fn run(args: &Args, facts: &mut Facts) -> Result<(), String> {
    let url = args.probe.url.as_deref();
    let outcome = modern(&mut Session::open(args, facts, url, MODERN, Scope::All)?);
    if let Err(problem) = outcome {
        let is_final = !matches!(problem.fault, Fault::Hung | Fault::Ended);
        facts.problems.push(problem);
        if is_final {
            return Ok(());
        }
    }
    if !legacy(args, facts, false)? {
        return Ok(());
    }
    if let Some(url) = url {
        let Some(is_at_url) = http::find_old_transport(args, facts, url)? else {
            facts.is_complete = true;
            return Ok(());
        };
        let is_needed = is_at_url && facts.revisions.is_empty();
        let (usage, evidence) = match (is_needed, is_at_url) {
            (true, _) => (Usage::Used, "an endpoint event"),
            (_, true) => (Usage::Declared, "an endpoint event"),
            (_, false) => (Usage::Declared, "an endpoint event beside the URL"),
        };
        facts.audit.add(PLACE, &HTTP_SSE, usage, evidence);
        if is_needed && !legacy(args, facts, true)? {
            return Ok(());
        }
    }
    facts.is_complete = true;
    Ok(())
}

fn modern(session: &mut Session<'_>) -> Result<(), Problem> {
    let answer = match session.ask("server/discover", empty_object()) {
        Ok(answer) => answer,
        Err(problem) => {
            session.facts.discover = Some(problem.cause.clone());
            session.facts.has_discover_timed_out = problem.fault == Fault::Hung;
            // Legacy servers may ignore an unknown first request, or exit.
            let is_legacy = matches!(problem.fault, Fault::Hung | Fault::Ended);
            return if is_legacy { Ok(()) } else { Err(problem) };
        }
    };
    let mut versions = answer.result["supportedVersions"].as_array().into_iter();
    let mut description = answer.result.clone();
    if !versions.any(|versions| versions.iter().any(|version| version == MODERN)) {
        let lacking = || format!("a result that does not list {MODERN}");
        session.facts.discover = Some(answer.refusal().unwrap_or_else(lacking));
        // A legacy server may answer this too, but would not name the result's type.
        match session.ask("tools/list", empty_object()) {
            Ok(answer) if answer.result["resultType"].is_string() => {}
            Err(problem) if problem.fault == Fault::Interrupted => return Err(problem),
            _ => return Ok(()),
        }
        description = constant(r#"{"capabilities":{"tools":{}}}"#);
    }
    session.facts.revisions.push(MODERN.into());
    (session.facts).identify(&description["_meta"]["io.modelcontextprotocol/serverInfo"]);
    http::note_session(session, &answer);
    exercise(session, &description["capabilities"])?;
    match session.facts.is_http {
        true => http::check_headers(session),
        false => settle(session, "server/discover"),
    }
}

/// Tries each legacy revision, and says whether it got through them all.
fn legacy(args: &Args, facts: &mut Facts, is_old_transport: bool) -> Result<bool, String> {
    let mut scope = match facts.is_modern() {
        true => Scope::Deprecated,
        false => Scope::All,
    };
    for revision in LEGACY {
        if facts.revisions.iter().any(|served| served == revision) {
            continue;
        }
        let mut session = Session::open(args, facts, args.probe.url.as_deref(), revision, scope)?;
        let outcome = match is_old_transport {
            true => http::open_old_transport(&mut session),
            false => Ok(()),
        };
        let outcome = outcome.and_then(|()| shake_hands(&mut session, revision));
        drop(session);
        match outcome {
            Ok(true) => scope = Scope::Nothing,
            Ok(false) => {}
            Err(problem) => {
                facts.problems.push(problem);
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Asks for `revision`, and says whether the server agreed on any.
fn shake_hands(session: &mut Session<'_>, revision: &str) -> Result<bool, Problem> {
    let answer = session.ask("initialize", answers::handshake(revision))?;
    let agreed = answer.result["protocolVersion"].as_str();
    let Some(agreed) = agreed.filter(|&agreed| agreed != MODERN).map(excerpt) else {
        let refusal = answer.refusal();
        let refusal = refusal.unwrap_or("a result without a legacy revision".into());
        session.facts.initialize.get_or_insert(refusal);
        return Ok(false);
    };
    if !session.facts.revisions.contains(&agreed) {
        session.facts.revisions.push(agreed);
    }
    session.notify("notifications/initialized");
    if session.scope == Scope::Nothing {
        return Ok(true);
    }
    session.facts.identify(&answer.result["serverInfo"]);
    session.add(&INITIALIZE, Usage::Used, "initialize");
    http::note_session(session, &answer);
    http::open_stream(session)?;

    let capabilities = &answer.result["capabilities"];
    if capabilities["resources"]["subscribe"] == true {
        let evidence = "server capability resources.subscribe";
        session.add(&RESOURCE_SUBSCRIBE, Usage::Declared, evidence);
    }
    if capabilities["logging"].is_object() {
        session.ask("logging/setLevel", constant(r#"{"level":"debug"}"#))?;
    }
    session.notify("notifications/roots/list_changed");
    exercise(session, capabilities)?;
    settle(session, "ping")?;
    Ok(true)
}

/// Lists what the server offers, and calls the tools that the user named.
fn exercise(session: &mut Session<'_>, capabilities: &Value) -> Result<(), Problem> {
    let calls = &session.args.probe.calls;
    let (mut count, mut schemas) = (0, vec![None; calls.len()]);
    if capabilities["tools"].is_object() {
        list(session, "tools", "tools/list", &mut |tool| {
            let mut is_called = false;
            for (call, schema) in calls.iter().zip(&mut schemas) {
                if tool["name"] == *call.tool {
                    (*schema, is_called) = (Some(tool["inputSchema"].clone()), true);
                }
            }
            count += u64::from(!is_called);
        })?;
    }
    session.facts.tools_not_called = session.facts.tools_not_called.max(count);
    for (family, method) in [("prompts", "prompts/list"), ("resources", "resources/list")] {
        if capabilities[family].is_object() {
            session.facts.has_content = true;
            list(session, family, method, &mut |_| {})?;
        }
    }
    if capabilities["resources"].is_object() {
        // The code of this error has changed.
        session.ask("resources/read", answers::missing_resource())?;
    }
    for (call, schema) in calls.iter().zip(schemas) {
        session.tool = Some(&call.tool);
        let failure = match schema {
            Some(schema) => call_tool(session, call, &schema)?,
            None => Some("the server lists no such tool".into()),
        };
        if let Some(failure) = failure {
            let cause = format!("{}: {failure}", excerpt(&call.tool));
            let mut problem = session.problem(Fault::Refused, cause);
            problem.method = "tools/call";
            session.facts.problems.push(problem);
        }
    }
    session.tool = None;
    Ok(())
}

/// Passes each item of every page to `visit`.
fn list(
    session: &mut Session<'_>,
    family: &str,
    method: &'static str,
    visit: &mut dyn FnMut(&Value),
) -> Result<(), Problem> {
    let mut params = empty_object();
    loop {
        let answer = session.ask(method, params.clone())?;
        // Servers with nothing to list often declare the capability and lack the method.
        if let Some(refusal) = answer.refusal().filter(|_| answer.code() != Some(-32601)) {
            let problem = session.problem(Fault::Refused, refusal);
            session.facts.problems.push(problem);
        }
        (answer.result[family].as_array().into_iter().flatten()).for_each(&mut *visit);
        match answer.result["nextCursor"].as_str() {
            Some(cursor) if params["cursor"] != cursor => params["cursor"] = cursor.into(),
            _ => return Ok(()),
        }
    }
}

/// Calls a tool to its end, and says why it failed if it did.
fn call_tool(
    session: &mut Session<'_>,
    call: &Call,
    schema: &Value,
) -> Result<Option<String>, Problem> {
    let mut first = empty_object();
    (first["name"], first["arguments"]) = (call.tool.as_str().into(), call.arguments.clone());
    let (mut params, is_modern) = (first.clone(), session.is_modern());
    for _ in 0..MAX_ROUNDS {
        let answer = session.ask_with("tools/call", params, &|request| {
            if is_modern {
                request.mirror(schema, &call.arguments);
            }
        })?;
        let result = &answer.result;
        if result["isError"] == true {
            let text = excerpt(result["content"][0]["text"].as_str().unwrap_or_default());
            return Ok(Some(format!("the tool failed ({text})")));
        } else if result["resultType"] != "input_required" {
            return Ok(answer.refusal());
        }
        params = answers::retry(&first, result);
    }
    Ok(Some(format!("it asked for input {MAX_ROUNDS} times")))
}

fn settle(session: &mut Session<'_>, method: &'static str) -> Result<(), Problem> {
    for pause in PAUSES_MS {
        session.listen(Duration::from_millis(pause))?;
        session.ask(method, empty_object())?;
    }
    Ok(())
}
