//! A stdio server whose handlers make ordinary mistakes, for `tests/stdio`.

use picomcp::{Describe, Server, Structured, Ticket, Tools};
use picomcp_stdio::{Schemars, Stdio};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;
use std::{process, thread};

#[derive(Tools)]
enum Tool {
    Quick,
    /// Holds up the server until the file exists.
    Slow {
        until: PathBuf,
    },
    Refuse,
    Panic,
    /// Ends the process as a panic does under `panic = "abort"`.
    Abort,
    Exit,
    Print,
    Defer {
        then: Fate,
    },
    Ping {
        address: Ipv4Addr,
    },
    Long {
        items: usize,
    },
    Note {
        text: Box<heapless::String<16384>>,
    },
    #[tool(output = Count)]
    Count {
        as_map: bool,
    },
    #[tool(output_schema = r#"{"type": "object"}"#)]
    Raw,
    #[serde(default)]
    Defaults {
        count: u8,
        #[schema(range = 1..=10)]
        level: u8,
    },
    Configure(Settings),
    #[tool(output = Schemars<Tree>)]
    Prune(Schemars<Tree>),
}

#[derive(Describe, Deserialize)]
enum Fate {
    HandlerPanics,
    ThreadPanics,
    ResumePanics,
    WorkerPanics,
    Waits,
}

#[derive(Describe, Serialize)]
struct Count {
    count: Option<u8>,
}

#[derive(Describe, Deserialize, Default)]
#[serde(default)]
struct Settings {
    #[schema(range = 1..=10)]
    level: u8,
}

#[derive(Deserialize, Serialize, schemars::JsonSchema)]
struct Tree {
    #[schemars(regex(pattern = "^[a-z]+$"))]
    name: String,
    #[schemars(range(min = 1))]
    height: Option<u8>,
    #[serde(default)]
    branches: Vec<Tree>,
}

static SERVER: Server = Server::new("faults", "1").tools(Tool::LIST);

extern "C" fn panic_without_unwinding() {
    panic!("as planned");
}

fn main() -> std::io::Result<()> {
    let mut stdio = Stdio::new();
    let (handle, workers_handle) = (stdio.handle(), stdio.handle());
    let (worker, tickets) = mpsc::channel::<Ticket>();
    thread::spawn(move || {
        let _handle = workers_handle;
        assert!(tickets.recv().is_err(), "as planned");
    });
    let mut waiting = Vec::new();
    stdio.serve::<Tool>(&SERVER, move |tool, reply| match tool {
        Tool::Quick => {
            for (ticket, handle) in waiting.drain(..) {
                picomcp_stdio::Handle::resume(&handle, ticket, |reply| reply.send("waited"));
            }
            reply.send("quick")
        }
        Tool::Slow { until } => {
            while !until.exists() {
                thread::sleep(Duration::from_millis(10));
            }
            reply.send("slow")
        }
        Tool::Refuse => reply.send(Err::<String, String>("no".into())),
        Tool::Panic => panic!("as planned"),
        Tool::Abort => {
            panic_without_unwinding();
            Ok(())
        }
        Tool::Exit => {
            reply.send("bye")?;
            process::exit(0)
        }
        Tool::Print => {
            println!("a line");
            print!("half a line");
            reply.send("printed")
        }
        Tool::Defer { then } => {
            let ticket = reply.defer().unwrap();
            match then {
                Fate::HandlerPanics => panic!("as planned"),
                Fate::ThreadPanics => {
                    let handle = handle.clone();
                    thread::spawn(move || {
                        let _handle = handle;
                        panic!("as planned")
                    });
                }
                Fate::ResumePanics => handle.resume(ticket, |_| panic!("as planned")),
                Fate::WorkerPanics => worker.send(ticket).unwrap(),
                Fate::Waits => waiting.push((ticket, handle.clone())),
            }
            Ok(())
        }
        Tool::Ping { address } => reply.send(address.is_private()),
        Tool::Long { items } => reply.send(Structured(BTreeMap::from([(
            "lines",
            vec!["é\n".repeat(250); items],
        )]))),
        Tool::Note { text } => reply.send(text.len()),
        Tool::Count { as_map: true } => {
            reply.send(Structured(BTreeMap::from([("count", None::<u8>)])))
        }
        Tool::Count { as_map: false } => reply.send(Structured(serde_json::json!({"count": null}))),
        Tool::Raw => reply.send(Structured([1])),
        Tool::Defaults { count, level } => reply.send((count, " ", level)),
        Tool::Configure(settings) => reply.send(settings.level),
        Tool::Prune(Schemars(mut tree)) => {
            tree.branches.clear();
            tree.height = tree.height.map(|height| height - 1);
            reply.send(Structured(Schemars(tree)))
        }
    })
}
