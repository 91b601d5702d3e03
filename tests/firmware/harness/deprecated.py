"""What each deprecated feature costs in flash, and that none of it is there by default."""

from dataclasses import dataclass

from . import build, expect, require
from .build import Image
from .device import META, Device, call


@dataclass(frozen=True)
class Feature:
    name: str
    method: str
    """What the server sends when the feature is used."""
    handler: str

    def traces(self, image: Image) -> tuple[bool, bool]:
        """Whether the image was compiled from the feature's modules, and whether it has their symbols."""
        modules = [f"{parent}{len(self.name)}{self.name}" for parent in ("10deprecated", "4wire")]
        named = any(module in symbol for symbol in image.symbols for module in modules)
        files = (f"/deprecated/{self.name}.rs", f"/wire/{self.name}.rs")
        return any(source.endswith(files) for source in image.sources), named


FEATURES = [
    Feature(
        "roots",
        "roots/list",
        """match reply.request().roots("key") {
            Some(listed) => reply.send(listed.roots.iter().next().map_or("", |root| root.uri)),
            None => reply.send(picomcp::Ask::new(&[picomcp::Question::roots("key")])),
        }""",
    ),
    Feature(
        "sampling",
        "sampling/createMessage",
        """match reply.request().sample("key") {
            Some(sample) => reply.send(sample.model),
            None => {
                use picomcp::wire::{CreateMessageRequestParams, Role, SamplingMessage};
                let messages = [SamplingMessage::new(Role::User, "Say hello.")];
                let params = CreateMessageRequestParams::new(&messages, 20);
                reply.send(picomcp::Ask::new(&[picomcp::Question::sample("key", &params)]))
            }
        }""",
    ),
    Feature(
        "logging",
        "notifications/message",
        """{
            let mut reply = reply;
            reply.notify(picomcp::Log::new(picomcp::wire::LoggingLevel::Info, "Hello."))?;
            reply.send("ok")
        }""",
    ),
]

ABLE = META | {
    "io.modelcontextprotocol/clientCapabilities": {"roots": {}, "sampling": {}},
    "io.modelcontextprotocol/logLevel": "debug",
}


def check() -> None:
    base = build.minimal().flash
    print("| Flash added to `minimal`, bytes | On, but unused | Used by one tool |\n| --- | ---: | ---: |")
    for feature in FEATURES:
        flag = f"--features=picomcp/deprecated-{feature.name}"
        unused = build.build(build.MICROBIT, "minimal", flag)
        used = build.extended_minimal(
            feature.name, "", "/// Uses it.\nUse,\n", f"Board::Use => {feature.handler},\n", flag
        )
        print(f"| `deprecated-{feature.name}` | {unused.flash - base:,} | {used.flash - base:,} |", flush=True)
        with Device(used) as device:
            sent = device.ask(call("use", {}, meta=ABLE))
        require(feature.method in str(sent), f"{feature.name} was not used: {sent}")
        expect(feature.traces(used), (True, True), f"traces of {feature.name} where it is used")
        for image in build.examples():
            expect(feature.traces(image), (False, False), f"traces of {feature.name} in {image.name}")
