"""What a `Seal` adds to an image that asks for confirmation."""

from . import build, expect, require
from .device import META, Device, Json, frame, text
from .row import KIB, Row

VARIANT = "/// Unlocks the door.\nUnlock,\n"
CONFIRM = 'reply.request().confirm("Sure?")'
# A real key and clock are not constants, which the compiler could fold.
SEALED = 'picomcp::Seal::new(black_box(&[7; 32])).confirm(&reply.request(), black_box(0), "Sure?")'


def image(name: str, confirm: str) -> build.Image:
    arm = f"Board::Unlock => {{ let answer = {confirm}; reply.send(answer) }}\n"
    items = "use core::hint::black_box;\n" if "black_box" in confirm else ""
    return build.extended_minimal(name, items, VARIANT, arm, "--features=sealed-state")


def rows() -> list[Row]:
    plain, sealed = image("confirm", CONFIRM), image("sealed", SEALED)
    meta: Json = META | {"io.modelcontextprotocol/clientCapabilities": {"elicitation": {}}}
    with Device(sealed) as device:
        state = device.ask(frame("tools/call", {"name": "unlock"}, meta=meta))["result"]["requestState"]
        yes = {"name": "unlock", "inputResponses": {"Sure?": {"action": "accept", "content": {"confirm": True}}}}
        expect(text(device.ask(frame("tools/call", yes | {"requestState": state}, meta=meta))), "true", "a sealed yes")
        changed = device.ask(frame("tools/call", yes | {"requestState": state + " "}, meta=meta))
        require("error" in changed, f"a changed state was taken: {changed}")
    return [Row("`Seal`, flash beyond a plain confirmation", sealed.flash - plain.flash, 8 * KIB)]
