"""Puts originals back in place of tokens."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ...schemas.entities import TYPE_PATTERN
from ...schemas.paths import FieldPath
from ...schemas.policies import template
from ...schemas.settings import Settings
from ...schemas.spans import Edit, Span, apply_edits
from ..detect.disguises import blobs
from ..detect.phrases import Phrases
from ..detect.resolve import resolve
from ..detect.scanner import Scanner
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
        stand_ins: Mapping[str, str] = vault.stand_ins()
        self._stand_ins = Phrases(item for item in stand_ins.items() if not item[0].isdigit())
        # Any number could be a port's stand-in, so those need their context.
        self._ports = {text: port for text, port in stand_ins.items() if text.isdigit()}
        self._scanner = Scanner(Settings(strategy="regex"))
        self.restored: set[str] = set()
        self.unknown: set[str] = set()

    def reveal(self, text: str) -> str:
        return apply_edits(text, self._edits(text))

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        edits = self._edits(text)
        if "PORT" in handling.stand_ins:
            for span in find(self._scanner, handling, text).spans:
                if span.type == "PORT" and (port := self._ports.get(span.value_in(text))):
                    edits.append(Edit(span.start, span.end, port))
        return sorted(edits)

    def _edits(self, text: str) -> list[Edit]:
        spans = [Span(s, e, "", "", value=value) for s, e, value in self._stand_ins.find(text)]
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
