"""Text that is read as one but stored in runs, as between HTML tags or in a mail header."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from ....schemas.spans import Edit


def spread(edits: Iterable[Edit], runs: Sequence[str]) -> dict[int, list[Edit]]:
    """Edits of the joined runs, by run. A replacement goes where its value starts."""
    starts = [0, *accumulate(map(len, runs))]
    by_run: dict[int, list[Edit]] = {}
    for start, end, text in edits:
        index = bisect_right(starts, start) - 1
        while index < len(runs) and (at := starts[index]) < end:
            if runs[index]:
                edit = Edit(max(start - at, 0), min(end - at, len(runs[index])), text)
                by_run.setdefault(index, []).append(edit)
                text = ""
            index += 1
    return by_run


def merged(*readings: Iterable[Edit]) -> list[Edit]:
    """Joins several lists of edits of one text, so that all that any covers is replaced."""
    edits: list[Edit] = []
    for edit in sorted((e for edits in readings for e in edits), key=lambda e: (e.start, -e.end)):
        done = edits[-1].end if edits else 0
        if edit.end > done:
            edits.append(edit._replace(start=max(edit.start, done)))
    return edits


def by_line(text: str, edits: Iterable[Edit]) -> Iterator[Edit]:
    """Divides each replacement that has as many lines as its value, such as a key's stand-in."""
    for start, end, replacement in edits:
        old, new = text[start:end].split("\n"), replacement.split("\n")
        if len(old) != len(new) or any(b and not a for a, b in zip(old, new, strict=True)):
            yield Edit(start, end, " ".join(new))
            continue
        for before, after in zip(old, new, strict=True):
            if before:
                yield Edit(start, start + len(before), after)
            start += len(before) + 1
