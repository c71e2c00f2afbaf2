"""XML's escapes: character references, entities and CDATA sections."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from ....schemas.errors import UnreadableInput
from ....schemas.offsets import Decoded
from ....schemas.spans import Edit, apply_edits
from ..charset import decode, encode
from ..limits import MIB

_REFERENCE = r"&(?P<entity>[^\s;&]+);"
_ESCAPE = re.compile(_REFERENCE)
_ESCAPE_OR_CDATA = re.compile(rf"{_REFERENCE}|<!\[CDATA\[(?P<cdata>.*?)\]\]>", re.DOTALL)
_PREDEFINED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_QUOTES = {'"': "&quot;", "'": "&apos;"}
_EXPANSION_LIMIT = 16 * MIB


class Entities:
    """Reads and edits escaped text, given the entities that the internal DTD declares."""

    def __init__(self) -> None:
        self._values = dict(_PREDEFINED)
        self._declared_size = 0

    def declare(self, name: bytes, literal: bytes) -> None:
        value = self.text(literal, cdata=False)
        self._declared_size += len(value)
        self._values.setdefault(decode(name), value)

    def text(self, raw: bytes, *, cdata: bool = True) -> str:
        text = decode(raw)
        if "&" not in text and "<" not in text:
            return text
        if len(self._values) > len(_PREDEFINED):
            added = sum(len(self._values.get(name, "")) for name in _ESCAPE.findall(text))
            if added and added + self._declared_size > _EXPANSION_LIMIT:
                raise UnreadableInput(
                    f"XML entities expand past the limit of {_EXPANSION_LIMIT // MIB} MiB"
                )
        return (_ESCAPE_OR_CDATA if cdata else _ESCAPE).sub(self._meaning, text)

    def _meaning(self, match: re.Match[str]) -> str:
        name = match["entity"]
        if name is None:
            return match["cdata"]
        if name[0] == "#":
            return chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))
        return self._values.get(name, match[0])

    def edited(self, raw: bytes, text: str, edits: Sequence[Edit], *, quoted: bool) -> bytes:
        """`raw` with the edits of its `text` put in, as character data or a quoted value."""
        source = decode(raw)
        if "&" not in source and "<" not in source:
            return encode(self._spliced(source, edits, quoted))
        pending = deque(edits)
        pieces: list[str] = []
        start = 0
        for run, plain in self._runs(source, quoted):
            end = start + len(plain)
            own: list[Edit] = []
            while pending and pending[0].start < end:
                edit = pending.popleft()
                if edit.end > end:
                    # It covers a part of an entity or section, so all is written as plain text.
                    return encode(escape(apply_edits(text, edits), _QUOTES if quoted else {}))
                own.append(Edit(edit.start - start, edit.end - start, edit.text))
            if not own:
                pieces.append(run)
            elif run.startswith("<![CDATA[") and not quoted:
                inner = apply_edits(plain, own).replace("]]>", "]]]]><![CDATA[>")
                pieces.append(f"<![CDATA[{inner}]]>")
            elif self._is_declared(run):
                pieces.append(escape(apply_edits(plain, own), _QUOTES if quoted else {}))
            else:
                pieces.append(self._spliced(run, own, quoted))
            start = end
        return encode("".join(pieces))

    def _runs(self, source: str, quoted: bool) -> Iterator[tuple[str, str]]:
        """Each CDATA section, each declared entity and the text between, with its meaning."""
        done = 0
        for match in (_ESCAPE if quoted else _ESCAPE_OR_CDATA).finditer(source):
            if match["entity"] is None or self._is_declared(match[0]):
                between = source[done : match.start()]
                yield between, _ESCAPE.sub(self._meaning, between)
                yield match[0], self._meaning(match)
                done = match.end()
        yield source[done:], _ESCAPE.sub(self._meaning, source[done:])

    def _is_declared(self, run: str) -> bool:
        name = run[1:-1]
        return run == f"&{name};" and name in self._values and name not in _PREDEFINED

    def _spliced(self, source: str, edits: Sequence[Edit], quoted: bool) -> str:
        quotes = _QUOTES if quoted else {}
        spliced = Decoded(source, _ESCAPE.finditer(source), self._meaning).splice(
            edits, lambda t: escape(t, quotes)
        )
        return spliced if quoted else spliced.replace("]]>", "]]&gt;")
