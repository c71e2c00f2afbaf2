"""Puts originals back in place of tokens."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from ...schemas.entities import TYPE_PATTERN
from ...schemas.paths import FieldPath
from ...schemas.policies import template
from ...schemas.settings import Settings
from ...schemas.spans import Edit, Span, apply_edits
from ..detect.brands import is_edge
from ..detect.disguises import blobs
from ..detect.resolve import resolve
from ..detect.scanner import Scanner
from ..formats.charset import readable
from ..pseudonyms.vault import Vault
from .base import Pass
from .fields import Handling
from .finder import find

_TOKEN = re.compile(
    rf"\[(?P<type>{TYPE_PATTERN})_(?P<slug>[0-9a-f]{{1,64}})\]"
    rf"|(?P<bare_type>{TYPE_PATTERN}?)_(?P<bare_slug>[0-9a-f]{{4,64}})(?![0-9a-f])"
)


class Revealing(Pass):
    def __init__(self, vault: Vault) -> None:
        super().__init__(template("generic"))
        self._original = lru_cache(maxsize=1 << 16)(vault.original)
        stand_ins = list(vault.stand_ins())
        # Any number could be a port's stand-in, so those need their context.
        self._ports = {text: port for text, port, kind in stand_ins if kind == "PORT"}
        self._stand_ins = [entry for entry in stand_ins if entry[2] != "PORT"]
        self._automaton = AhoCorasick([text for text, _, _ in self._stand_ins])
        self._scanner = Scanner(Settings(strategy="regex"))
        self.restored: set[str] = set()
        self.unknown: set[str] = set()

    def reveal(self, text: str) -> str:
        return apply_edits(text, self._edits(text))

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        edits = self._edits(text)
        for span in find(self._scanner, handling, text).spans if self._ports else ():
            port = span.type == "PORT" and self._ports.get(span.value_in(text))
            if port and not any(e.start < span.end and span.start < e.end for e in edits):
                edits.append(Edit(span.start, span.end, port))
        return sorted(edits)

    def _edits(self, text: str) -> list[Edit]:
        spans = list(self._stand_ins_in(text))
        for token in _TOKEN.finditer(text):
            kind, slug = token["type"] or token["bare_type"], token["slug"] or token["bare_slug"]
            # Without brackets, capitals before a token look like a part of its type.
            cuts = range(1 if token["type"] else len(kind))
            found = ((cut, self._original(kind[cut:], slug)) for cut in cuts)
            cut, original = next((pair for pair in found if pair[1] is not None), (0, None))
            if original is not None:
                spans.append(Span(token.start() + cut, token.end(), "", "", value=original))
            elif token["type"]:
                self.unknown.add(token[0])
        self.restored.update(text[span.start : span.end] for span in spans)
        for blob in blobs(text):
            if hidden := self._edits(blob.text):
                value = blob.encode(apply_edits(blob.text, hidden))
                spans.append(Span(blob.start, blob.end, "", "", value=value))
        return [Edit(span.start, span.end, span.value_in(text)) for span in resolve(spans)]

    def _stand_ins_in(self, text: str) -> Iterator[Span]:
        """Exactly as they were written, and whole words but for brands."""
        text = readable(text)
        for n, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            _, original, kind = self._stand_ins[n]
            edges = (text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1])
            inside = any(len(edge) == 2 and edge.isalnum() and edge.isascii() for edge in edges)
            escaped = re.search(r"(?:%[0-9A-F]{2}|\\[nrt])\Z", text[max(start - 3, 0) : start])
            if (
                not inside
                or escaped
                or (kind == "BRAND" and (end - start > 4 or is_edge(text, start)))
            ):
                yield Span(start, end, "", "", value=original)
