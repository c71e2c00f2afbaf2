"""Follows the text operators of a page, to tell which bytes draw a glyph at which place.

MuPDF's own redaction works by area, shifts the text that follows, and cannot put anything back.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

from pymupdf import Matrix

from .. import limits
from .bindings import Object, object_at
from .reader import Point

# This suffices because MuPDF writes no comments, no bare brackets in strings, and images in hex.
_TOKEN = re.compile(
    rb"""(?P<string>\((?:[^\\)]|\\.)*+\)|<[0-9A-Fa-f\s]*>) | (?P<number>[-+]?[\d.]+)
      | (?P<name>/[^\s/<>\[\]()]*) | << | [\[\]] | (?P<operator>BI\s.*?>\s*EI|[A-Za-z][\w*]*)""",
    re.VERBOSE | re.DOTALL,
)
_SETTERS = {
    b"Tc": "spacing",
    b"Tw": "word_spacing",
    b"Tz": "percent",
    b"TL": "leading",
    b"Ts": "rise",
}


class _Font(NamedTuple):
    code_bytes: int
    width: Callable[[bytes], float]


@dataclass(frozen=True)
class State:
    to_page: Any
    font: _Font | None = None
    font_name: bytes = b""
    size: float = 0
    spacing: float = 0
    word_spacing: float = 0
    percent: float = 100
    leading: float = 0
    rise: float = 0


class Step(NamedTuple):
    """A glyph, or a move along the line if the code is empty."""

    code: bytes
    origin: Point  # In page space.
    advance: float  # In text space.


class Shown(NamedTuple):
    """An operator that shows text."""

    stream: int
    owner: int  # The page or form whose resources it uses.
    start: int
    end: int
    state: State
    to_page: Any  # The matrix from text space to page space.
    steps: list[Step]


def _resource(document: Any, owner: int, kind: str, name: bytes) -> Object:
    plain = re.sub(rb"#([0-9A-Fa-f]{2})", lambda code: bytes.fromhex(code[1].decode()), name[1:])
    return object_at(document, owner)["Resources"][kind][plain.decode(errors="replace")]


def _font(document: Any, owner: int, name: bytes) -> _Font:
    font = _resource(document, owner, "Font", name)
    return _Font(2 if font["Subtype"].name == "Type0" else 1, cache(font.glyph_width))


def _string(token: bytes) -> bytes:
    if token.startswith(b"<"):
        return bytes.fromhex(token[1:-1].decode())
    # But for those of brackets, the escapes that MuPDF writes are Python's too.
    return re.sub(rb"\\([()])", rb"\1", token[1:-1]).decode("unicode_escape").encode("latin-1")


def _operations(content: bytes) -> Iterator[tuple[bytes, list[Any], int, int]]:
    operands: list[Any] = []
    start = 0
    for token in _TOKEN.finditer(content):
        if token.lastgroup == "operator":
            yield token[0], operands, start, token.end()
            operands, start = [], token.end()
        elif token.lastgroup:
            operands.append(float(token[0]) if token.lastgroup == "number" else token[0])


def shown_text(page: Any) -> list[Shown]:
    """The operators that show text on a cleaned page, with those of the forms that it draws."""
    document = page.parent
    font = cache(partial(_font, document))

    def run(stream: int, owner: int, state: State, depth: int) -> Iterator[Shown]:
        saved: list[State] = []
        line = text = Matrix(1, 1)
        for operator, operands, start, end in _operations(document.xref_stream(stream)):
            # Cleaning has rewritten the operators ' and " in terms of these.
            if operator in (b"Tj", b"TJ"):
                to_page = text * state.to_page
                steps = list(_steps(operands, state, to_page))
                yield Shown(stream, owner, start, end, state, to_page, steps)
                text = Matrix(1, 0, 0, 1, sum(step.advance for step in steps), 0) * text
            elif operator == b"T*":
                line = text = Matrix(1, 0, 0, 1, 0, -state.leading) * line
            elif operator == b"q":
                saved.append(state)
            elif operator == b"Q" and saved:
                state = saved.pop()
            elif operator == b"cm":
                state = replace(state, to_page=Matrix(*operands) * state.to_page)
            elif operator in (b"BT", b"Tm"):
                line = text = Matrix(*operands or (1, 1))
            elif operator in (b"Td", b"TD"):
                line = text = Matrix(1, 0, 0, 1, *operands) * line
                state = replace(state, leading=-operands[1]) if operator == b"TD" else state
            elif operator in _SETTERS:
                state = replace(state, **{_SETTERS[operator]: operands[0]})
            elif operator == b"Tf":
                name, size = operands
                state = replace(state, font=font(owner, name), font_name=name, size=size)
            elif operator == b"Do" and depth < limits.NESTING:
                form = _resource(document, owner, "XObject", operands[0])
                if form["Subtype"].name == "Form":
                    inner = replace(state, to_page=form["Matrix"].matrix() * state.to_page)
                    yield from run(form.xref, form.xref, inner, depth + 1)

    initial = State(page.transformation_matrix)
    try:
        return [shown for xref in page.get_contents() for shown in run(xref, page.xref, initial, 0)]
    finally:
        font.cache_clear()  # Frees MuPDF's objects while its lock is still held.


def _steps(operands: list[Any], state: State, to_page: Any) -> Iterator[Step]:
    if not (font := state.font):
        return
    a, b, c, d, e, f = to_page
    x, y, along, scale = e + c * state.rise, f + d * state.rise, 0.0, state.percent / 100
    for operand in operands:
        if isinstance(operand, float):
            moves = [(b"", -operand / 1000 * state.size)]
        else:
            data, size = _string(operand), font.code_bytes
            codes = (data[at : at + size] for at in range(0, len(data), size))
            moves = [(code, font.width(code) * state.size + state.spacing) for code in codes]
        for code, width in moves:
            width += state.word_spacing * (code == b" ")
            yield Step(code, (x + a * along, y + b * along), width * scale)
            along += width * scale
