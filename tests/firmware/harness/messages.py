"""Links that carry messages: what they cost, and the WebSocket example against the TypeScript SDK."""

import shlex
import subprocess

from . import bridge, build, expect, require
from .build import Image
from .device import Device, call, frame, free_port, text
from .row import Row

HERE = build.ROOT / "tests/firmware"
NO_PANICS = "--features=forbid-panics"

# Each line is a message, so that the harness can talk to it.
LINK = """
struct Link(Uart);
impl embedded_io::ErrorType for Link {
    type Error = <Uart as embedded_io::ErrorType>::Error;
}
impl picomcp::blocking::MessageLink for Link {
    fn read_part(&mut self, buffer: &mut [u8]) -> Result<picomcp::Part, Self::Error> {
        let byte = buffer.get_mut(..1).unwrap_or_default();
        embedded_io::Read::read(&mut self.0, byte)?;
        Ok(core::hint::black_box(if byte == b"\\n" { picomcp::Part::Last(0) } else { picomcp::Part::More(1) }))
    }
    fn write_part(&mut self, bytes: &[u8], is_last: bool) -> Result<usize, Self::Error> {
        let count = embedded_io::Write::write(&mut self.0, bytes)?;
        if is_last && count == bytes.len() {
            embedded_io::Write::write(&mut self.0, b"\\n")?;
        }
        Ok(count)
    }
}
"""


def example() -> Image:
    return build.build(build.EMBASSY, "websocket", "--features=websocket")


def rows() -> list[Row]:
    linked = build.changed_minimal(
        "messages", {"new(uart,": "new(picomcp::Messages::new(Link(uart)),"}, LINK, NO_PANICS
    )
    with Device(linked) as device:
        expect(text(device.ask(call("add", {"a": 2, "b": 3}))), "5", "a call in a message")
    paged = build.changed_minimal("pages", {"(Board::LIST)": "(Board::LIST).page_bytes(700)"}, "", NO_PANICS)
    with Device(paged) as device:
        expect(device.ask(frame("tools/list", {}))["result"].get("nextCursor"), "2", "the end of the first page")
    for image in [build.minimal(), build.board()]:
        unused = [name for name in image.symbols if "BY_COUNT" in name]
        expect(unused, [], f"the symbols of pages in {image.name}")
    require(any("BY_COUNT" in name for name in paged.symbols), "the symbols of pages have other names")
    return [
        Row("`Messages` on a simple link, flash", linked.flash - build.minimal().flash, 768),
        Row("Lists in pages by bytes, flash", paged.flash - build.minimal().flash, 1536),
        Row("For comparison, the flash of `websocket`, with TCP/IP", example().flash),
    ]


def check() -> None:
    bridge.install_client()
    image, port = example(), free_port()
    # The board reaches nothing but the relay, which takes the place of QEMU's host.
    relay = shlex.join(["node", str(HERE / "relay.mjs"), str(port)]).replace(",", ",,")
    with Device(image, "-nic", f"user,restrict=on,host=10.0.2.9,guestfwd=tcp:10.0.2.2:8765-cmd:{relay}"):
        done = subprocess.run(["node", HERE / "websocket.mjs", str(port)], timeout=300, check=False)
    expect(done.returncode, 0, "the TypeScript client on a WebSocket")
