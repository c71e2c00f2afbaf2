"""Lays decoded RTF out as lines.

striprtf knows neither tables nor tracked changes, so noncharacters carry them through it.
"""

import re
from collections.abc import Iterator

from ..office.charts import markdown_table

IN_TABLE, CELL, ROW, INNER_CELL, INNER_ROW, LINK, LINK_END = map(chr, range(0xFDD0, 0xFDD7))
OPEN, CLOSE, DELETED, INSERTED, PLAIN = map(chr, range(0xFDD7, 0xFDDC))

_CHANGE = re.compile(f"([{OPEN}-{PLAIN}])")
_LINKS = re.compile(f"{LINK}([^{LINK}{LINK_END}]*){LINK_END}")
_MARKS = dict.fromkeys(range(ord(IN_TABLE), ord(PLAIN) + 1))
_UNNESTED = str.maketrans(INNER_CELL + INNER_ROW, CELL + ROW)
_LOOSE = str.maketrans(CELL + INNER_CELL + INNER_ROW, "\t\t\n")


def laid_out(text: str) -> str:
    """The text with its tracked changes accepted, followed by what it was before them."""
    blocks = list(_blocks(_without(text, DELETED)))
    if DELETED in text:
        same = {"", *blocks}
        before = [block for block in _blocks(_without(text, INSERTED)) if block not in same]
        blocks += ["", "(Before tracked changes)", *before] if before else []
    return "\n".join(blocks).translate(_MARKS)


def _without(text: str, change: str) -> str:
    states, kept = [PLAIN], []
    for piece in _CHANGE.split(text):
        if piece == OPEN:
            states.append(states[-1])
        elif piece == CLOSE:
            states = states[:-1] or [PLAIN]
        elif piece in (DELETED, INSERTED, PLAIN):
            states[-1] = piece
        else:
            kept.append(
                piece if states[-1] != change else re.sub(f"[^{CELL}-{INNER_ROW}]", "", piece)
            )
    return "".join(kept)


def _blocks(text: str) -> Iterator[str]:
    """Each paragraph, and each table as Markdown, whose header is evidence for its columns."""
    *chunks, end = text.split(ROW)
    rows: list[list[str]] = []
    for chunk in chunks:
        start = chunk.rfind("\n", 0, len(re.split(f"[{IN_TABLE}{CELL}]", chunk, maxsplit=1)[0]))
        if start >= 0:
            yield from _table(rows)
            yield from map(_with_links, chunk[:start].split("\n"))
            rows = []
        *cells, rest = chunk[start + 1 :].replace(IN_TABLE, "").split(CELL)
        rows.append([*cells, rest] if rest.strip() else cells)
    yield from _table(rows)
    yield from map(_with_links, end.translate(_LOOSE).split("\n"))


def _table(rows: list[list[str]]) -> Iterator[str]:
    inner: list[str] = []
    rows = [[_without_tables(cell, inner) for cell in row] for row in rows]
    # A title that is merged across the top is not the header.
    top = next((n for n, row in enumerate(rows) if len(row) > 1), len(rows))
    yield from (_with_links("".join(row)) for row in rows[:top])
    if lines := markdown_table([dict(enumerate(row)) for row in rows[top:]]):
        yield _with_links("\n".join(("", *lines, "")))
    for table in inner:
        yield from _blocks(table.translate(_UNNESTED))


def _without_tables(cell: str, inner: list[str]) -> str:
    """Adds the tables in a cell to `inner`, since their columns have headers of their own."""
    if end := cell.rfind(INNER_ROW) + 1:
        start = cell.rfind("\n", 0, min(cell.find(INNER_CELL), end)) + 1
        inner.append(cell[start:end])
        cell = cell[:start] + cell[end:]
    return cell.translate(_LOOSE)


def _with_links(block: str) -> str:
    shown = _LINKS.sub("", block)
    links = (link for link in dict.fromkeys(_LINKS.findall(block)) if link not in shown)
    return "\n".join((shown, *(f"(Link) {link}" for link in links)))
