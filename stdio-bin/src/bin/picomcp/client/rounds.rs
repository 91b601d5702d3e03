//! Sees a request through to its final result, past the server's questions and through a task.

use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::failure::Failure;
use super::progress;
use super::session::{Reply, Session};
use super::text::str_of;

const MAX_ROUNDS: usize = 32;
/// Before a retry that carries no answer, and between polls if the server does not say.
const PAUSE: Duration = Duration::from_millis(500);
const POLL_MS: [u64; 2] = [20, 60_000];
const CANCEL_WAIT: Duration = Duration::from_secs(3);

pub fn complete(
    session: &mut Session<'_>,
    method: &'static str,
    params: &Value,
) -> Result<Reply, Failure> {
    let mut retry = params.clone();
    for _ in 0..MAX_ROUNDS {
        let mut reply = session.request(method, retry)?;
        match str_of(&reply.json["resultType"]) {
            "" if params["task"].is_object() && reply.json["task"].is_object() => {
                return follow(session, reply.json["task"].take());
            }
            "" | "complete" => return Ok(reply),
            "task" => return follow(session, reply.json),
            "input_required" => {}
            other => {
                return Err(Failure::Broken(format!(
                    "the result is of the unknown type `{other}`"
                )));
            }
        }
        retry = params.clone();
        match answer(session, &reply.json, &mut Vec::new())? {
            Some(responses) => retry["inputResponses"] = responses,
            None => session.pause(Instant::now() + PAUSE)?,
        }
        if let state @ Value::String(_) = reply.json["requestState"].take() {
            retry["requestState"] = state;
        }
    }
    Err(Failure::Failed(format!(
        "the server still wants input after {MAX_ROUNDS} rounds"
    )))
}

/// The responses to those `inputRequests` that are not yet `answered`, if there are any.
fn answer(
    session: &Session<'_>,
    result: &Value,
    answered: &mut Vec<String>,
) -> Result<Option<Value>, Failure> {
    let mut responses = Map::new();
    for (key, request) in result["inputRequests"].as_object().into_iter().flatten() {
        if !answered.contains(key) {
            responses.insert(key.clone(), session.answer(request)?);
            answered.push(key.clone());
        }
    }
    Ok((!responses.is_empty()).then(|| responses.into()))
}

/// Waits for a task, and cancels it if the wait is given up.
fn follow(session: &mut Session<'_>, task: Value) -> Result<Reply, Failure> {
    let params = json!({"taskId": str_of(&task["taskId"])});
    let last = poll(session, &params, task).inspect_err(|_| {
        let pending = session.send("tasks/cancel", params.clone());
        // A signal that ended a prompt is only now received.
        if let Err(Failure::Interrupted) = session.wait(&pending, Some(CANCEL_WAIT)) {
            let _ = session.wait(&pending, Some(CANCEL_WAIT));
        }
    })?;
    if !session.is_modern {
        return Ok(last);
    }
    match str_of(&last.json["status"]) {
        "completed" => Ok(last.result()),
        "failed" => Err(Failure::Refused(last.json["error"].clone())),
        status => {
            let cause = format!(
                "the task is {status}. {}",
                str_of(&last.json["statusMessage"])
            );
            Err(Failure::Failed(cause.trim_end().into()))
        }
    }
}

/// The task in its last state. For the tasks of 2025-11-25, it is their result instead.
fn poll(session: &mut Session<'_>, params: &Value, mut task: Value) -> Result<Reply, Failure> {
    let mut answered = Vec::new();
    loop {
        if let Some(responses) = answer(session, &task, &mut answered)? {
            let mut update = params.clone();
            update["inputResponses"] = responses;
            session.request("tasks/update", update)?;
        }
        if is_running(&task) {
            progress::show_status(task["statusMessage"].as_str().unwrap_or("working"));
            let interval = task["pollIntervalMs"]
                .as_u64()
                .or(task["pollInterval"].as_u64());
            let interval =
                interval.map(|ms| Duration::from_millis(ms.clamp(POLL_MS[0], POLL_MS[1])));
            session.pause(Instant::now() + interval.unwrap_or(PAUSE))?;
        }
        let reply = session.request("tasks/get", params.clone())?;
        if !session.is_modern && reply.json["status"] != "working" {
            // The server's questions come while this waits.
            return session.request("tasks/result", params.clone());
        } else if !is_running(&reply.json) {
            return Ok(reply);
        }
        task = reply.json;
    }
}

fn is_running(task: &Value) -> bool {
    matches!(str_of(&task["status"]), "working" | "input_required")
}
