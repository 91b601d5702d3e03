//! One application, blocking and async, in both eras. This also tests the core's `Handler` loops.

use picomcp::{
    Buffers, Change, Describe, Elicited, Engine, Error, Failure, Hub, Progress, Question, Resource,
    Server, Structured, Tables, Ticket, Tools, kind,
};
use picomcp_test::{Client, json};

#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text.
    Echo { text: &'a str },
    /// Boils the water.
    Boil,
    /// Empties the kettle.
    Drain,
    /// Adds water.
    Fill,
}

#[derive(Describe, serde::Deserialize, serde::Serialize)]
struct Water {
    cups: u8,
}

const URI: &str = "kettle://cups";
static SERVER: Server = Server::new("kettle", "1")
    .tools(Tool::LIST)
    .resources(&[Resource::new(URI, "cups")]);

#[derive(Default)]
struct Kettle {
    cups: u8,
    celsius: u32,
    has_power: bool,
    boiling: Option<Ticket>,
}

macro_rules! suite {
    ($driver:ident, $io:ident, { $($ready:tt)* }, $($async:ident)?, $($await:tt)*) => {
        mod $driver {
            use super::*;
            use picomcp::$driver::{Event, Handler, Reply};
            use $io::Write;

            impl Handler for Kettle {
                type Tools = Tool<'static>;

                $($async)? fn call(&mut self, tool: Tool<'_>, reply: Reply<'_, kind::Call, impl Write>) -> Result<(), Error> {
                    match tool {
                        Tool::Echo { text } => reply.send(text)$($await)*,
                        Tool::Boil if self.cups == 0 => reply.send(Failure("It is empty."))$($await)*,
                        Tool::Boil => {
                            self.boiling = reply.defer();
                            Ok(())
                        }
                        Tool::Drain => match reply.request().confirm("Drain it?") {
                            Ok(yes) => reply.send(yes)$($await)*,
                            Err(question) => reply.send(question)$($await)*,
                        },
                        Tool::Fill => match reply.request().form::<Water>("water") {
                            Some(Elicited::Accepted(water)) => reply.send(Structured(water))$($await)*,
                            _ => reply.send(Question::form::<Water>("water", "How much?"))$($await)*,
                        },
                    }
                }

                $($async)? fn event(&mut self, event: Event<'_, impl Write>) -> Result<(), Error> {
                    match event {
                        Event::Read(reply) => reply.send(self.cups)$($await)*?,
                        Event::Cancelled(_) => self.boiling = None,
                        _ => {}
                    }
                    Ok(())
                }

                $($ready)*

                $($async)? fn resume(&mut self, _: Ticket, mut reply: Reply<'_, kind::Call, impl Write>) -> Result<(), Error> {
                    self.celsius += 25;
                    if self.celsius < 100 {
                        return reply.notify(Progress::new(self.celsius))$($await)*;
                    }
                    self.boiling = None;
                    reply.send("Boiled.")$($await)*
                }
            }

            fn clients(cups: u8) -> [Client<'static, Kettle>; 2] {
                let client = || Client::$driver(&SERVER, Kettle { cups, ..Kettle::default() });
                [client(), client().legacy()]
            }

            #[test]
            fn results_failures_and_errors() {
                for mut client in clients(0) {
                    assert_eq!(client.call("echo", json!({"text": "é\n"})).text(), "é\n");
                    assert_eq!(client.call("boil", json!({})).failure(), "It is empty.");
                    assert!(client.call("echo", json!({})).failure().contains("`text`"));
                    assert_eq!(client.call("brew", json!({})).error["code"], -32602);
                    assert_eq!(client.request("resources/read", json!({"uri": URI})).text(), "0");
                }
            }

            #[test]
            fn the_eras_differ_on_the_wire() {
                let [modern, legacy] = clients(0).map(|mut client| client.request("ping", json!({})));
                assert_eq!((&modern.error["code"], &legacy.result), (&json!(-32601), &json!({})));
            }

            #[test]
            fn a_deferred_call_reports_progress_while_others_are_served() {
                for mut client in clients(1) {
                    let boil = client.start("boil", json!({}));
                    assert_eq!(client.call("echo", json!({"text": "meanwhile"})).text(), "meanwhile");
                    client.handler().has_power = true;
                    let boiled = client.finish(boil);
                    assert_eq!(boiled.text(), "Boiled.");
                    assert!(boiled.progress.iter().map(|step| &step["progress"]).eq(&[25, 50, 75]));
                }
            }

            #[test]
            fn cancelling_reaches_the_handler() {
                for mut client in clients(1) {
                    let boil = client.start("boil", json!({}));
                    assert!(client.handler().boiling.is_some());
                    client.cancel(boil);
                    assert!(client.handler().boiling.is_none());
                }
            }

            #[test]
            fn questions_take_the_answers_in_order() {
                for mut client in clients(1) {
                    let drained = client.confirm().call("drain", json!({}));
                    assert_eq!(drained.text(), "true");
                    assert_eq!(drained.questions, ["Drain it?"]);
                    assert_eq!(client.decline().call("drain", json!({})).text(), "false");
                    let filled = client.decline().accept(json!({"cups": 3})).call("fill", json!({}));
                    assert_eq!(filled.result["structuredContent"], json!({"cups": 3}));
                    assert_eq!(filled.questions, ["How much?"; 2]);
                }
            }

            #[test]
            #[should_panic = "the server asks \"Drain it?\""]
            fn an_unexpected_question_fails_the_test() {
                Client::$driver(&SERVER, Kettle::default()).call("drain", json!({}));
            }

            #[test]
            #[should_panic = "the call failed"]
            fn a_failure_is_no_text() {
                Client::$driver(&SERVER, Kettle::default()).call("boil", json!({})).text();
            }

            #[test]
            fn the_firmwares_own_engine_has_its_limits_and_its_hub() {
                let hub: Hub = Hub::new();
                let mut tables: Tables = Tables::new(&hub);
                let buffers = Buffers { frame: &mut [0; 400], output: &mut [0; 64], scratch: &mut [] };
                let engine = Engine::new(buffers).tables(&mut tables);
                let mut client = Client::$driver(&SERVER, Kettle::default()).legacy().engine(engine);
                assert_eq!(client.call("echo", json!({"text": "x".repeat(400)})).error["code"], -32600);
                client.request("resources/subscribe", json!({"uri": URI}));
                hub.announce(Change::Resource(URI));
                assert_eq!(client.notifications()[0]["params"]["uri"], URI);
            }
        }
    };
}

suite!(blocking, embedded_io, {
    fn ready(&mut self) -> Option<Ticket> {
        self.boiling.filter(|_| self.has_power)
    }
},,);

suite!(asynch, embedded_io_async, {
    async fn ready(&mut self) -> Ticket {
        match self.boiling {
            Some(ticket) if self.has_power => ticket,
            _ => std::future::pending().await,
        }
    }
}, async, .await);
