"""Enough of the bridge's end of the checked link to run a board in a session, from docs/link.md."""

import queue
import zlib

from . import Failed, expect
from .device import TIMEOUT, Device

ETB, ENQ, ZERO, REPORT = b"\x17", b"\x05", 0x7C, 0xFD
SYMBOLS = bytes.maketrans(b"{\n", b"\xc0\xc1")
MAX_SYMBOLS = 49


def digits(value: int, count: int) -> bytes:
    return bytes(ZERO + (value >> 7 * place & 0x7F) for place in range(count))


def piece(header: bytes, symbols: bytes) -> bytes:
    return header + symbols + digits(zlib.crc32(header + symbols), 5)


def next_report(device: Device) -> bytes:
    while True:
        try:
            line = device.lines.get(timeout=TIMEOUT)
        except queue.Empty:
            raise Failed(f"{device.image.name} sent no report") from None
        expect(line[-6:-1], digits(zlib.crc32(line[:-6]), 5), "the CRC of a piece")
        if line[0] == REPORT and line[4] != ZERO + 127:
            return line


def send_checked(device: Device, text: bytes) -> None:
    """Opens a session, sends the text, and waits until the board has dealt with it."""
    device.send(ETB + piece(b"1", b"") + ENQ)
    expect([next_report(device)[3] - ZERO for _ in range(2)], [65, 0], "the states in opening")
    symbols = text.translate(SYMBOLS)
    for number, start in enumerate(range(0, len(symbols), MAX_SYMBOLS)):
        device.send(piece(digits(number % 64, 1), symbols[start : start + MAX_SYMBOLS]) + ETB)
        expect(next_report(device)[3] - ZERO, (number + 1) % 64, "the next piece")
    device.send(b"A" + ENQ)
    expect(next_report(device)[4] - ZERO, ord("A"), "the cause of the last report")
