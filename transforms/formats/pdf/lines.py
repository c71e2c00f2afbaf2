"""The lines of a PDF's page, as MuPDF gives them, but parted between the cells of a table."""

from collections.abc import Iterator
from typing import Any

import pymupdf

Line = dict[str, Any]

_JUMP = 0.4
"""Of the font's size."""


def raw_lines(text_page: Any) -> list[Line]:
    blocks = text_page.extractRAWDICT()["blocks"]
    lines: list[Line] = [line for block in blocks for line in block.get("lines", ())]
    made_up = [char["synthetic"] for line in lines for char in characters(line) if char["c"] == " "]
    # Where spaces are not drawn, as in TeX, a wide one says nothing.
    if sum(made_up) == len(made_up):
        return lines
    return [part for line in lines for part in _parted(line)]


def plain_lines(page: Any, flags: int) -> list[Line]:
    """Each with its `text`. Characters are slow to get, and needed only where spaces are drawn."""
    text_page = page.get_textpage(flags=flags)
    if " " in page.get_text(flags=flags | pymupdf.TEXT_INHIBIT_SPACES):
        return list(map(_trimmed, raw_lines(text_page)))
    lines = (line for block in text_page.extractDICT()["blocks"] for line in block.get("lines", ()))
    return [{**line, "text": "".join(span["text"] for span in line["spans"])} for line in lines]


def _trimmed(line: Line) -> Line:
    """The box of a line that runs across leaves out the spaces at its ends."""
    chars, (left, top, right, bottom) = characters(line), line["bbox"]
    drawn = [char["bbox"] for char in chars if not char["c"].isspace()]
    if drawn and line["dir"][0] > 0.99:
        left, right = min(box[0] for box in drawn), max(box[2] for box in drawn)
    return {**line, "bbox": (left, top, right, bottom), "text": "".join(c["c"] for c in chars)}


def characters(line: Line) -> list[dict[str, Any]]:
    return [char for span in line["spans"] for char in span["chars"]]


def _parted(line: Line) -> Iterator[Line]:
    """MuPDF puts a space for a jump that is narrower than a letter, such as a cell's padding."""
    parts: list[list[dict[str, Any]]] = [[]]
    for span in line["spans"]:
        chars, start = span["chars"], 0
        for at, char in enumerate(chars):
            if char["synthetic"] and char["bbox"][2] - char["bbox"][0] > span["size"] * _JUMP:
                parts[-1].append({**span, "chars": chars[start:at]})
                parts.append([])
                start = at + 1
        parts[-1].append({**span, "chars": chars[start:]})
    if len(parts) == 1 or line["dir"][0] < 0.99:
        yield line
        return
    for spans in parts:
        part = {**line, "spans": [span for span in spans if span["chars"]]}
        if boxes := [char["bbox"] for char in characters(part)]:
            left, top, right, bottom = zip(*boxes, strict=True)
            yield {**part, "bbox": (min(left), min(top), max(right), max(bottom))}
