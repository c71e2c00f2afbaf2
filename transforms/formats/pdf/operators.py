"""Follows the text operators of a page, to tell which bytes draw a glyph at which place.

MuPDF's own redaction works by area, shifts the text that follows, and cannot put anything back.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pymupdf import Matrix, mupdf

from .. import limits

# For content that MuPDF has written: no comments, no bare brackets in strings, images in hex.
_TOKEN = re.compile(
    rb"""(?P<string>\((?:[^\\)]|\\.)*+\)|<[0-9A-Fa-f\s]*>) | (?P<number>[-+]?[\d.]+)
      | (?P<name>/[^\s/<>\[\]()]*) | << | [\[\]] | (?P<operator>BI\s.*?>\s*EI|[A-Za-z'"][\w*]*)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|.)", re.DOTALL)
_CONTROLS = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b""}
_SETTERS = {
    b"Tc": "spacing",
    b"Tw": "word_spacing",
    b"Tz": "percent",
    b"TL": "leading",
    b"Ts": "rise",
}


class _Font:
    def __init__(self, pdf: Any, resources: Any, name: bytes) -> None:
        font = _resource(resources, "Font", name)
        self.code_bytes = 2 if font.pdf_dict_gets("Subtype").pdf_to_name() == "Type0" else 1
        self._loaded = mupdf.ll_pdf_load_font(pdf.m_internal, None, font.m_internal)
        self._widths: dict[bytes, float] = {}

    def width(self, code: bytes) -> float:
        if code not in self._widths:
            glyph = mupdf.ll_pdf_lookup_cmap(self._loaded.encoding, int.from_bytes(code))
            self._widths[code] = mupdf.ll_pdf_lookup_hmtx(self._loaded, glyph).w / 1000
        return self._widths[code]

    def close(self) -> None:
        mupdf.ll_pdf_drop_font(self._loaded)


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
    """A glyph, or without a code a move along the line."""

    code: bytes
    origin: tuple[float, float]
    """On the page."""
    advance: float
    """In text space."""


class Shown(NamedTuple):
    """An operator that shows text."""

    stream: int
    owner: int
    """The page or form whose resources it uses."""
    start: int
    end: int
    prefix: bytes
    """Operators for what it does besides."""
    state: State
    to_page: Any
    """From text space."""
    steps: list[Step]


def _resource(resources: Any, kind: str, name: bytes) -> Any:
    plain = re.sub(rb"#([0-9A-Fa-f]{2})", lambda code: bytes.fromhex(code[1].decode()), name[1:])
    return resources.pdf_dict_gets(kind).pdf_dict_gets(plain.decode(errors="replace"))


def _string(token: bytes) -> bytes:
    if token.startswith(b"<"):
        return bytes.fromhex(token[1:-1].decode())

    def unescaped(escape: re.Match[bytes]) -> bytes:
        octal = escape[1][:1] in b"01234567"
        return bytes([int(escape[1], 8) & 0xFF]) if octal else _CONTROLS.get(escape[1], escape[1])

    return _ESCAPE.sub(unescaped, token[1:-1])


def _operations(content: bytes) -> Iterator[tuple[bytes, list[Any], int, int]]:
    operands: list[Any] = []
    start = 0
    for token in _TOKEN.finditer(content):
        if token.lastgroup == "operator":
            yield token[0], operands, start, token.end()
            operands, start = [], token.end()
        elif token.lastgroup:
            operands.append(float(token[0]) if token.lastgroup == "number" else token[0])


class Interpreter:
    def __init__(self, page: Any) -> None:
        self._page = page
        self._pdf = mupdf.pdf_specifics(page.parent.this)
        self._fonts: dict[tuple[int, bytes], _Font] = {}

    def shown(self) -> list[Shown]:
        start = State(self._page.transformation_matrix)
        try:
            return [
                shown
                for stream in self._page.get_contents()
                for shown in self._run(stream, self._page.xref, start, 0)
            ]
        finally:
            while self._fonts:
                self._fonts.popitem()[1].close()

    def _run(self, stream: int, owner: int, state: State, depth: int) -> Iterator[Shown]:
        resources = mupdf.pdf_load_object(self._pdf, owner).pdf_dict_gets("Resources")
        saved: list[State] = []
        line = text = Matrix(1, 1)
        for operator, operands, start, end in _operations(self._page.parent.xref_stream(stream)):
            prefix = b""
            if operator == b'"':
                state = replace(state, word_spacing=operands[0], spacing=operands[1])
                prefix, operands = b"%f Tw %f Tc " % tuple(operands[:2]), operands[2:]
            if operator in (b"T*", b"'", b'"'):
                line = text = Matrix(1, 0, 0, 1, 0, -state.leading) * line
                prefix += b"T* "
            if operator in (b"Tj", b"TJ", b"'", b'"'):
                to_page = text * state.to_page
                steps = list(_steps(operands, state, to_page))
                yield Shown(stream, owner, start, end, prefix, state, to_page, steps)
                text = Matrix(1, 0, 0, 1, sum(step.advance for step in steps), 0) * text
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
                if (owner, name) not in self._fonts:
                    self._fonts[owner, name] = _Font(self._pdf, resources, name)
                state = replace(state, font=self._fonts[owner, name], font_name=name, size=size)
            elif operator == b"Do" and depth < limits.NESTING:
                form = _resource(resources, "XObject", operands[0])
                if form.pdf_dict_gets("Subtype").pdf_to_name() == "Form":
                    matrix = Matrix(form.pdf_dict_gets("Matrix").pdf_to_matrix())
                    inner = replace(state, to_page=matrix * state.to_page)
                    yield from self._run(form.pdf_to_num(), form.pdf_to_num(), inner, depth + 1)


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
            moves = [
                (
                    code,
                    font.width(code) * state.size
                    + state.spacing
                    + state.word_spacing * (code == b" "),
                )
                for code in codes
            ]
        for code, width in moves:
            yield Step(code, (x + a * along, y + b * along), width * scale)
            along += width * scale
