"""One figure of the budget."""

from dataclasses import dataclass

KIB = 1024


@dataclass(frozen=True)
class Row:
    name: str
    measured: int
    limit: int | None = None

    @property
    def over(self) -> bool:
        return self.limit is not None and self.measured > self.limit

    def __str__(self) -> str:
        limit = "" if self.limit is None else f"{self.limit:,}"
        return f"| {self.name:<58} | {self.measured:>8,} | {limit:>7} |{' OVER' if self.over else ''}"
