"""File names run words together: `tamandua2026`, `scanTamanduaFull`."""

import re
from collections.abc import Iterator

_SEAM = re.compile(
    r"(?<=[^\W\d_])(?=\d)|(?<=\d)(?=[^\W\d_])"
    r"|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
)
_HEX_ID = re.compile(r"[0-9A-Fa-f-]{16,}")
_MOST_PIECES = 4


def slices(name: str) -> Iterator[tuple[int, int]]:
    """The stretches that start or end where letters meet digits or the case changes."""
    masked = _HEX_ID.sub(lambda found: "_" * len(found[0]), name)
    seams = [seam.start() for seam in _SEAM.finditer(masked)]
    for at, seam in enumerate(seams):
        yield from ((0, seam), (seam, len(name)))
        yield from ((seam, end) for end in seams[at + 1 : at + 1 + _MOST_PIECES])
