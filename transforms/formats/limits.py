"""Bounds on what one input may cost. They lie well above real use."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from ...schemas.errors import UnreadableInput

MIB = 1 << 20
RECORD_BYTES = 128 * MIB
NESTING = 250
FILES_IN_FILES = 6
ENCODINGS = 12
"""Layers of base64, hex, compression and HTTP inside one text."""
PIXELS = 200_000_000
EXPANSION = 1000
"""How many times its own size compressed data may become, beyond `EXPANSION_FREE_BYTES`."""
EXPANSION_FREE_BYTES = 64 * MIB
ENCODED_FREE_BYTES = MIB // 4
"""In place of those, for a value in base64 or hex, since an input can hold any number of them."""
MEMBERS = 100_000
"""In one input, counting those of the archives inside it."""
WINDOW_BYTES = 256 * MIB
"""The memory that a compressed stream may ask of its reader."""
MAIL_NESTING = 50


def check_record(size: int, line: int) -> None:
    if size > RECORD_BYTES:
        raise UnreadableInput(
            f"a record is longer than the limit of {RECORD_BYTES // MIB} MiB. "
            "A quote may have been left open",
            f"line {line}",
        )


def too_deep(line: int) -> UnreadableInput:
    return UnreadableInput(f"nested deeper than the limit of {NESTING} levels", f"line {line}")


class TooLarge(UnreadableInput):
    """A budget is overdrawn."""


class Budget:
    """What is left to unpack from an input of some size. All layers inside it draw on one."""

    def __init__(self, size: float) -> None:
        self._bytes = EXPANSION_FREE_BYTES + EXPANSION * size
        self._members = MEMBERS
        self._outer: Budget | None = None

    @classmethod
    def of_encoded(cls, size: int, outer: "Budget | None") -> "Budget":
        """For a value in a text, which is unpacked in memory. It draws on `outer` as well."""
        budget = cls(0)
        budget._bytes = min(ENCODED_FREE_BYTES + EXPANSION * size, RECORD_BYTES)
        budget._outer = outer
        return budget

    def spend(self, size: int = 0, members: int = 0) -> None:
        self._bytes -= size
        self._members -= members
        if self._outer:
            self._outer.spend(size, members)
        self.check()

    @contextmanager
    def on_trial(self) -> Iterator[None]:
        """What is spent meanwhile comes back, unless it was too much."""
        size, members = self._bytes, self._members
        yield
        if math.isfinite(size):
            self.spend(round(self._bytes - size), self._members - members)

    def check(self, size: int = 0) -> None:
        """Refuses if the budget is overdrawn, or would be by so many bytes more."""
        if self._outer:
            self._outer.check(size)
        if size > self._bytes:
            raise TooLarge(
                f"unpacks to more than the limit of {EXPANSION} times its size. "
                "If you trust it, unpack it first"
            )
        if self._members < 0:
            raise too_many_members()


def too_many_members() -> UnreadableInput:
    return TooLarge(f"holds more than the limit of {MEMBERS} members. Unpack it first")
