"""Bounds on what one input may cost. They lie well above real use."""

from ...schemas.errors import UnreadableInput

MIB = 1 << 20
RECORD_BYTES = 128 * MIB
NESTING = 250
FILES_IN_FILES = 6
PIXELS = 200_000_000
EXPANSION = 1000
"""How many times its own size compressed data may become, beyond `EXPANSION_FREE_BYTES`."""
EXPANSION_FREE_BYTES = 64 * MIB


def check_record(size: int, line: int) -> None:
    if size > RECORD_BYTES:
        raise UnreadableInput(
            f"a record is longer than the limit of {RECORD_BYTES // MIB} MiB. "
            "A quote may have been left open",
            f"line {line}",
        )


def too_deep(line: int) -> UnreadableInput:
    return UnreadableInput(f"nested deeper than the limit of {NESTING} levels", f"line {line}")
