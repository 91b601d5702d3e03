//! The tasks extension. Its methods are not in the core's schema, so they parse as unknown ones.

use super::{InputRequests, InputResponses, Object, RequestMeta, ResultMeta, ResultType};

/// The extension's key in the `extensions` of a client's or a server's capabilities.
pub const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

views! {
    /// Stands in for the result of a `tools/call`, which the client is to poll for.
    CreateTaskResult["resultType" = "task"]: ResultMeta, Task {
        /// Names the task in later requests.
        task_id: &'a str = "taskId",
        /// What the task has come to.
        status: TaskStatus<'a> = "status",
        /// When it began, in ISO 8601.
        created_at: &'a str = "createdAt",
        /// When it last changed, in ISO 8601.
        last_updated_at: &'a str = "lastUpdatedAt",
    } {}

    /// The result of `tasks/get`.
    GetTaskResult: Result, Task {
        /// The task.
        task_id: &'a str = "taskId",
        /// What it has come to.
        status: TaskStatus<'a> = "status",
        /// When it began, in ISO 8601.
        created_at: &'a str = "createdAt",
        /// When it last changed, in ISO 8601.
        last_updated_at: &'a str = "lastUpdatedAt",
    } {
        /// The questions that it waits on.
        input_requests: InputRequests<'a> = "inputRequests",
        /// The call's result, once it has completed.
        result: Object<'a> = "result",
        /// The call's error, once it has failed.
        error: Object<'a> = "error",
    }

    /// The parameters of `tasks/get` and `tasks/cancel`.
    TaskRequestParams: Request {
        /// The task.
        task_id: &'a str = "taskId",
    } {}

    /// The parameters of `tasks/update`.
    UpdateTaskRequestParams: Request {
        /// The task.
        task_id: &'a str = "taskId",
        /// Answers to some or all of its questions.
        input_responses: InputResponses<'a> = "inputResponses",
    } {}
}

names! {
    /// What a task has come to.
    TaskStatus {
        /// The server is at work.
        Working = "working",
        /// The server waits for a `tasks/update`.
        InputRequired = "input_required",
        /// It has a result, which may be a tool's failure.
        Completed = "completed",
        /// It ended in a JSON-RPC error.
        Failed = "failed",
        /// It was cancelled.
        Cancelled = "cancelled",
    }
}
