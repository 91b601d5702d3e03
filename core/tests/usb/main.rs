//! The USB adapters, with the real USB stacks on a mock bus.

mod embassy;
mod host;
mod serial;

use embedded_io::ErrorKind::NotConnected;
use host::{Bus, Host};
use picomcp::{Error, Hub, Server, Tools};

#[derive(Tools)]
pub enum Tool<'a> {
    /// Returns the text.
    Echo { text: &'a str },
    /// Waits until the test lets it go on.
    Block,
    /// Never answers.
    Defer,
}

static SERVER: Server = Server::new("usb", "1").tools(Tool::LIST);
static HUB: Hub = Hub::new();

const META: &str = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;
const INITIALIZE: &str = "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"initialize\",\"params\":{\"protocolVersion\":\"2025-11-25\",\"capabilities\":{},\"clientInfo\":{\"name\":\"test\",\"version\":\"1\"}}}\n";
const LEGACY_LIST: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}\n";

fn call(name: &str, text: &str) -> String {
    let params = format!(r#"{{"name":"{name}","arguments":{{"text":"{text}"}},{META}}}"#);
    format!("{{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{params}}}\n")
}

fn hung_up(bus: &Bus, error: Error) {
    assert!(
        matches!(
            error,
            Error::Read(NotConnected) | Error::Write(NotConnected)
        ),
        "{error}"
    );
    bus.with(|wires| wires.hangups += 1);
}

#[track_caller]
fn assert_echoes(host: &Host, text: &str) -> usize {
    let reply = host.ask(&call("echo", text));
    assert_eq!(reply.trim().lines().count(), 1, "{reply}");
    assert!(reply.contains(&format!(r#""text":"{text}""#)), "{reply}");
    reply.len()
}

fn opened(device: fn(Bus)) -> Host {
    let host = Host::new(device);
    host.set_dtr(true);
    host
}

fn reopen(host: &Host) {
    host.set_dtr(false);
    host.set_dtr(true);
}

fn replies_of_every_length_arrive(device: fn(Bus)) {
    let host = opened(device);
    let lengths: Vec<_> = (0..130)
        .map(|n| assert_echoes(&host, &"x".repeat(n)))
        .collect();
    assert!(lengths.iter().any(|length| length % 64 == 0));
}

fn empty_packets_from_the_host_are_skipped(device: fn(Bus)) {
    let host = opened(device);
    for packet in call("echo", "whole").as_bytes().chunks(64) {
        host.send_packet(&[]);
        host.send_packet(packet);
    }
    assert!(host.receive().contains(r#""text":"whole""#));
}

/// The frame buffer's last bytes are read in parts that are smaller than a packet.
fn a_request_that_fills_the_frame_buffer_is_whole(device: fn(Bus)) {
    assert_echoes(&opened(device), &"x".repeat(701 - call("echo", "").len()));
}

fn a_host_that_never_raises_dtr_is_served(device: fn(Bus)) {
    assert_echoes(&Host::new(device), "hello");
}

fn raising_dtr_again_keeps_the_client(device: fn(Bus)) {
    let host = opened(device);
    host.ask(INITIALIZE);
    host.set_dtr(true);
    assert!(host.ask(LEGACY_LIST).contains(r#""tools":["#));
}

fn the_era_and_half_a_line_go_with_the_client(device: fn(Bus)) {
    for leave in [reopen, Host::replug] {
        let host = opened(device);
        host.ask(INITIALIZE);
        host.send(r#"{"jsonrpc":"#);
        leave(&host);
        let reply = host.ask(LEGACY_LIST);
        assert!(reply.contains(r#""id":1,"error""#), "{reply}");
    }
}

fn deferred_calls_go_with_the_client(device: fn(Bus)) {
    for leave in [reopen, Host::replug] {
        let host = opened(device);
        host.send(&call("defer", ""));
        drop(host.bus.until(|wires| wires.deferred.is_some()));
        leave(&host);
        drop(host.bus.until(|wires| wires.deferred.is_none()));
        assert_echoes(&host, "new");
    }
}

/// Starts a long reply that the host does not read, and queues a second request behind it.
fn stall(host: &Host) {
    host.send(&call("echo", &"o".repeat(400)));
    drop(host.bus.until(|wires| wires.to_host.is_some()));
    host.send_packet(LEGACY_LIST.as_bytes());
}

fn closing_ends_a_reply_that_is_not_read(device: fn(Bus)) {
    let host = opened(device);
    stall(&host);
    let before = host.bus.with(|wires| wires.hangups);
    host.set_dtr(false);
    drop(
        host.bus
            .until(|wires| wires.hangups > before && wires.to_device.is_none()),
    );
    host.set_dtr(true);
    host.receive_packet(); // The hardware had this one already.
    assert!(
        host.ask(&call("echo", "new")).starts_with("\n{"),
        "the cut line is ended"
    );
    assert_echoes(&host, "next");
}

fn replugging_leaves_nothing_of_a_reply(device: fn(Bus)) {
    let host = opened(device);
    stall(&host);
    host.replug();
    assert_echoes(&host, "new");
}

macro_rules! on_both_stacks {
    ($($test:ident),*) => {$(
        mod $test {
            #[test]
            fn embassy_usb() {
                super::$test(crate::embassy::device);
            }

            #[test]
            fn usbd_serial() {
                super::$test(crate::serial::device);
            }
        }
    )*};
}

on_both_stacks!(
    replies_of_every_length_arrive,
    empty_packets_from_the_host_are_skipped,
    a_request_that_fills_the_frame_buffer_is_whole,
    a_host_that_never_raises_dtr_is_served,
    raising_dtr_again_keeps_the_client,
    the_era_and_half_a_line_go_with_the_client,
    deferred_calls_go_with_the_client,
    closing_ends_a_reply_that_is_not_read,
    replugging_leaves_nothing_of_a_reply
);

#[test]
fn a_client_that_came_during_a_handler_gets_no_old_reply() {
    for leave in [reopen, Host::replug] {
        let host = opened(embassy::device);
        host.send(&call("block", ""));
        drop(host.bus.until(|wires| wires.busy));
        leave(&host);
        let request = call("echo", "new");
        let (first, rest) = request.split_at(10);
        host.send_packet(first.as_bytes());
        host.bus.with(|wires| {
            wires.busy = false;
            host::wake(&mut wires.endpoint_waker);
        });
        let reply = host.ask(rest);
        assert!(
            reply.contains(r#""text":"new""#) && !reply.contains("unblocked"),
            "{reply}"
        );
    }
}
