//! Arguments that fit their schema, and that their own type refuses.

use crate::rig::*;
use picomcp::{Describe, Tools};
use serde::de::{Deserialize, Deserializer, Error};
use serde_json::json;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;

#[derive(Describe)]
struct Span {
    from: u8,
    to: u8,
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ends = BTreeMap::<&str, u8>::deserialize(deserializer)?;
        match (ends["from"], ends["to"]) {
            (255, _) => Err(D::Error::custom("é".repeat(500))),
            (from, to) if from > to => {
                Err(D::Error::custom(format_args!("\"{from}\" is after {to}")))
            }
            (from, to) => Ok(Self { from, to }),
        }
    }
}

#[derive(Describe, serde::Deserialize)]
struct Host {
    address: Ipv4Addr,
}

#[derive(Tools)]
enum Network {
    Ping {
        address: Ipv4Addr,
        hosts: Option<Vec<Host>>,
    },
    Scan(Span),
    #[tool(input_schema = r#"{"type": "object"}"#)]
    Raw(Host),
}

#[test]
fn a_refusal_by_the_type_is_a_bad_argument_with_its_place_and_reason() {
    let good = json!({"address": "10.0.0.1"});
    for revision in ERAS {
        let rig = Rig::new(SERVER.tools(Network::LIST)).speaking(revision);
        let mut rig = rig.on_call(|reply| match reply.request().parse::<Network>().unwrap() {
            Network::Ping { address, hosts } => {
                reply.send(format_args!("{address} {}", hosts.is_some()))
            }
            Network::Scan(span) => reply.send(span.to - span.from),
            Network::Raw(host) => reply.send(host.address.is_private()),
        });
        for (name, arguments, expected) in [
            (
                "ping",
                json!({"address": "10.0.0"}),
                failure("`address`: invalid IPv4 address syntax"),
            ),
            (
                "ping",
                with(good.clone(), "hosts", json!([good, {"address": "x"}])),
                failure("`hosts[1].address`: invalid IPv4 address syntax"),
            ),
            (
                "scan",
                json!({"from": 2, "to": 1}),
                failure("\"2\" is after 1"),
            ),
            ("scan", json!({"from": 255, "to": 1}), failure("~éé...")),
            ("raw", json!({}), failure("a field is missing: address")),
            (
                "raw",
                json!({"address": 1}),
                failure("`address`: a value has the wrong type"),
            ),
            ("ping", good.clone(), text("10.0.0.1 false")),
            ("scan", json!({"from": 1, "to": 3}), text("2")),
            ("raw", good.clone(), text("true")),
        ] {
            check(rig.call(name, arguments), expected);
        }
    }
}
