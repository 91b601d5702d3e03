"""Builds, boots and measures the firmware."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


class Failed(Exception):
    """A check did not hold."""


def expect(actual: object, wanted: object, what: str) -> None:
    if actual != wanted:
        raise Failed(f"{what}: expected {wanted!r:.300}, got {actual!r:.300}")


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def in_parallel(check: Callable[[T], None], subjects: Iterable[T]) -> None:
    """For checks that mostly wait: QEMU's micro:bit idles for a second before it takes its first byte."""
    with ThreadPoolExecutor(max_workers=8) as pool:
        list(pool.map(check, subjects))
