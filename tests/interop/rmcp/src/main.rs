//! Drives rmcp. `../README.md` describes orders and reports.

#![allow(deprecated, reason = "the deprecated features are under test too")]

mod handler;

use handler::Handler;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ProtocolVersion, RequestMetaObject, ServerNotification,
    SubscriptionFilter,
};
use rmcp::service::{
    ClientLifecycleMode, ClientServiceExt, PeerRequestOptions, RequestHandle, RunningService,
};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, from_value, json};
use std::process::Stdio;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Listener = JoinHandle<std::result::Result<(), ServiceError>>;

fn report(kind: &str, value: Value) {
    println!("{}", json!([kind, value]));
}

struct Driver {
    client: RunningService<RoleClient, Handler>,
    modern: bool,
    meta: Option<RequestMetaObject>,
    started: Option<RequestHandle<RoleClient>>,
    listener: Option<(oneshot::Sender<()>, Listener)>,
}

impl Driver {
    async fn obey(&mut self, order: &str, params: Value) -> Result<Value> {
        let client = &self.client;
        Ok(match order {
            "tools" => json!(client.list_tools(None).await?),
            "call" => {
                client.service().answer_with(params["answer"].clone());
                let mut call: CallToolRequestParams = from_value(params)?;
                call.meta = self.meta.clone();
                json!(client.call_tool(call).await?)
            }
            "start" => {
                let call = CallToolRequest::new(from_value(params)?).into();
                let options = PeerRequestOptions::no_options();
                self.started = Some(client.send_cancellable_request(call, options).await?);
                Value::Null
            }
            "cancel" => {
                self.started.take().ok_or("no call")?.cancel(None).await?;
                json!("cancelled")
            }
            "resources" => json!(client.list_resources(None).await?),
            "read" => json!(client.read_resource(from_value(params)?).await?),
            "prompt" => json!(client.get_prompt(from_value(params)?).await?),
            "complete" => json!(client.complete(from_value(params)?).await?),
            "subscribe" if self.modern => json!(self.listen(params).await?),
            "subscribe" => json!(client.subscribe(from_value(params)?).await?),
            "unsubscribe" if self.modern => {
                let (stop, listener) = self.listener.take().ok_or("no subscription")?;
                drop(stop);
                json!(listener.await??)
            }
            "unsubscribe" => json!(client.unsubscribe(from_value(params)?).await?),
            "log_level" if self.modern => {
                let level = from_value(params["level"].clone())?;
                self.meta.get_or_insert_default().set_log_level(level);
                Value::Null
            }
            "log_level" => json!(client.set_level(from_value(params)?).await?),
            _ => return Err(format!("unknown order: {order}").into()),
        })
    }

    async fn listen(&mut self, params: Value) -> Result<()> {
        let mut filter = SubscriptionFilter::new();
        filter.resource_subscriptions = Some(vec![from_value(params["uri"].clone())?]);
        filter.resources_list_changed = Some(true);
        let mut subscription = self.client.listen(filter).await?;
        let (stop, mut stopped) = oneshot::channel();
        let listener = tokio::spawn(async move {
            loop {
                let event = tokio::select! {
                    event = subscription.next() => event?,
                    _ = &mut stopped => return subscription.cancel().await,
                };
                match event {
                    Some(ServerNotification::ResourceUpdatedNotification(event)) => {
                        report("updated", json!(event.params.uri));
                    }
                    Some(ServerNotification::ResourceListChangedNotification(_)) => {
                        report("list_changed", json!("resources"));
                    }
                    _ => return Err(ServiceError::UnexpectedResponse),
                }
            }
        });
        self.listener = Some((stop, listener));
        Ok(())
    }
}

async fn drive() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let revision: ProtocolVersion = from_value(json!(args.next()))?;
    let mut server = Command::new(args.next().ok_or("no server")?)
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let pipes = server.stdout.take().zip(server.stdin.take());

    let modern = revision == ProtocolVersion::V_2026_07_28;
    let lifecycle = if modern {
        ClientLifecycleMode::Auto {
            preferred_versions: vec![revision.clone()],
            legacy_version: None,
        }
    } else {
        ClientLifecycleMode::Initialize
    };
    let client = Handler::new(revision)?
        .serve_with_lifecycle(pipes.ok_or("no pipes")?, lifecycle)
        .await?;
    report("result", Value::Null);

    let mut driver = Driver {
        client,
        modern,
        meta: None,
        started: None,
        listener: None,
    };
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        let (order, params): (String, Value) = serde_json::from_str(&line)?;
        match driver.obey(&order, params).await {
            Ok(result) => report("result", result),
            Err(error) => report("error", json!(error.to_string())),
        }
    }
    driver.client.cancel().await?;
    server.wait().await?;
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if let Err(error) = drive().await {
        report("error", json!(error.to_string()));
    }
}
