"""Puts originals back in place of tokens."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from ....schemas.entities import CATALOGUE, TYPE_PATTERN
from ....schemas.images import ImageDecision
from ....schemas.paths import FieldPath
from ....schemas.settings import Settings
from ....schemas.spans import Edit, Span, apply_edits
from ...detect.brands import is_edge
from ...detect.disguises import blobs
from ...detect.resolve import resolve
from ...detect.scanner import Scanner
from ...formats.charset import readable
from ...vault.vault import Vault
from ..fields import Handling
from ..finder import find
from .decoding import Unpacking

# A language model may escape a token for Markdown, or change its case.
_SLUG = re.compile(
    r"""\\?_(?: (?P<closed>[0-9a-fA-F]{1,64})\\?\] | [0-9A-F]{8,64}(?![0-9A-Za-z])
              | [0-9a-f]{4,64}(?![0-9a-f]) )""",
    re.VERBOSE,
)
_OPENED = re.compile(r"\[([^\[\]\n]+)\Z")
_BARE = re.compile(r"[A-Za-z](?:[A-Za-z0-9]|\\?_)*\Z")
# With fewer digits, text such as `[PERSON_1]` would match a token by chance.
_UNMISTAKABLE_DIGITS = 8


class Revealing(Unpacking):
    def __init__(self, vault: Vault) -> None:
        super().__init__(Settings(keep_layout=True))
        self._original = lru_cache(maxsize=1 << 16)(vault.original)
        self._lengths = vault.slug_lengths()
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
        spans += filter(None, map(self._token, _SLUG.finditer(text)))
        self.restored.update(text[span.start : span.end] for span in spans)
        for blob in blobs(text):
            if hidden := self._edits(blob.text):
                value = blob.encode(apply_edits(blob.text, hidden))
                spans.append(Span(blob.start, blob.end, "", "", value=value))
        return [Edit(span.start, span.end, span.value_in(text)) for span in resolve(spans)]

    def _token(self, end: re.Match[str]) -> Span | None:
        """The token that ends here, with its original."""
        slug, first = end[0].strip("\\_]").lower(), max(end.start() - 80, 0)
        sure = len(slug) >= _UNMISTAKABLE_DIGITS
        if not (sure or len(slug) in self._lengths):
            return None
        opened = end["closed"] and _OPENED.search(end.string, first, end.start())
        kind = opened[1].replace("\\", "") if opened else ""
        if opened:
            start = opened.start()
            # In `DOMAIN\[USERNAME_…]` the backslash is the text's own.
            if "\\" in end.string[start : end.end()] and end.string.endswith("\\", 0, start):
                start -= 1
            # AnonShield stored a value under the first of its types only.
            for candidate in (kind, kind.upper(), *[None] * (sure and kind in CATALOGUE)):
                if (original := self._original(candidate, slug)) is not None:
                    return Span(start, end.end(), "", "", value=original)
        bare = len(slug) > 3 and _BARE.search(end.string, first, end.start())
        # Without brackets, the letters before a token look like a part of its type.
        for start in range(*bare.span()) if bare else ():
            named = end.string[start : end.start()].replace("\\", "")
            named = named.upper() if sure else named
            if (original := self._original(named, slug)) is not None:
                return Span(start, max(end.end("closed"), 0) or end.end(), "", "", value=original)
            if not kind and named in CATALOGUE and len(slug) in self._lengths:
                kind = named
        if re.fullmatch(TYPE_PATTERN, kind):
            self.unknown.add(f"[{kind}_{slug}]")
        return None

    def image_decision(self, sha256: str) -> ImageDecision:
        """Pixels hold no tokens."""
        return ImageDecision(keep=True)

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
