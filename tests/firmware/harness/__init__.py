"""Builds, boots and measures the firmware."""


class Failed(Exception):
    """A check did not hold."""


def expect(actual: object, wanted: object, what: str) -> None:
    if actual != wanted:
        raise Failed(f"{what}: expected {wanted!r:.300}, got {actual!r:.300}")


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)
