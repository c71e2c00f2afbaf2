"""A workbook's strings: their escapes, and the runs that formatting splits them into."""

import re
from collections.abc import Sequence

from .....schemas.spans import Edit, apply_edits
from ...common.runs import spread
from ..markup import XML_SPACE, Element, local
from ..parts import Find

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def unescaped(text: str) -> str:
    """Excel writes characters that XML forbids as `_x000D_`."""
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def edited_pieces(pieces: Sequence[str], edits: Sequence[Edit]) -> list[str]:
    """Applies edits of the joined text. A replacement goes into the piece where it starts."""
    by_piece = spread(edits, pieces)
    return [apply_edits(piece, by_piece.get(n, ())) for n, piece in enumerate(pieces)]


def runs_of(holder: Element) -> list[Element]:
    """The text elements and line breaks of a string or paragraph, without phonetic guides."""
    return [e for e in holder.iter("{*}t", "{*}br") if local(e.getparent()) != "rPh"]


def _piece(run: Element) -> str:
    return "\n" if local(run) == "br" else unescaped(run.text or "")


def text_of(holder: Element) -> str:
    return "".join(map(_piece, runs_of(holder)))


def edit_runs(holder: Element, find: Find) -> None:
    runs = runs_of(holder)
    pieces = list(map(_piece, runs))
    if not (edits := find("".join(pieces))):
        return
    for run, old, new in zip(runs, pieces, edited_pieces(pieces, edits), strict=True):
        if new != old and local(run) == "t":
            run.text = escaped(new)
            if new != new.strip() and "drawingml" not in run.tag:
                run.set(XML_SPACE, "preserve")
    # A phonetic guide spells out the text that was replaced.
    for guide in holder.findall("{*}rPh"):
        holder.remove(guide)
