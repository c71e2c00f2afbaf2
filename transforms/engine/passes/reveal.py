"""Puts originals back in place of tokens, or leaves the tokens and tells why."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from ....schemas.entities import CATALOGUE, TYPE_PATTERN
from ....schemas.images import ImageDecision
from ....schemas.paths import FieldPath
from ....schemas.settings import Settings
from ....schemas.spans import Edit, Number, Span, apply_edits
from ...detect.brands import is_edge
from ...detect.disguises import blobs
from ...detect.scanner import Scanner
from ...formats.base import Field, Format, Stream
from ...formats.charset import readable
from ...pseudonyms.keys import Key
from ...pseudonyms.tokens import Spelling, place_of
from ...vault.vault import Vault
from ...vault.written import Meaning, Written
from ..fields import Handling, PolicyField
from ..finder import find
from ..spellings import charset_of, in_charset, safest
from .decoding import Unpacking

# A language model may escape a token for Markdown, change its case, or cut it short.
_SLUG = re.compile(
    r"""\\?_(?: (?P<closed>[0-9a-fA-F]{1,64})\\?\]
              | (?P<cut>[0-9a-fA-F]{0,7}(?=…|\.\.\.)|(?=\\?\]))
              | [0-9A-F]{8,64}(?![0-9A-Za-z]) | [0-9a-f]{4,64}(?![0-9a-f])
              | [0-9a-f]{1,3}(?!\w) )""",
    re.VERBOSE,
)
_OPENED = re.compile(r"\[([^\[\]\n]+)\Z")
_BARE = re.compile(r"[A-Za-z](?:[A-Za-z0-9]|\\?_)*\Z")
_WITHOUT_SLUG = re.compile(rf"\[({TYPE_PATTERN})\]")
_OUR_DOMAIN = re.compile(r"(?i)(?:\\?@|%40)pseudonym\\?\.invalid(?![\w-])")
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
# With fewer digits, text such as `[PERSON_1]` would match a token by chance.
_UNMISTAKABLE_DIGITS = 8
_MOST_SHOWN = 10


class Revealing(Unpacking):
    """Nothing tells a look-alike from a real value, so only those in `written` are revealed.

    `own` says that the input is a file as that run wrote it, under these `settings`, and
    `as_read` that it has the format and encoding of the run's input.
    """

    def __init__(
        self,
        vault: Vault,
        key: Key,
        written: Written | None = None,
        settings: Settings | None = None,
        *,
        own: bool = False,
        as_read: bool = False,
    ) -> None:
        super().__init__(settings or Settings(strategy="regex", keep_layout=True))
        self._vault, self._vault_key, self._own, self._as_read = vault, key, own, as_read
        self._vault_has = lru_cache(maxsize=1 << 16)(vault.has)
        self._written = written or Written(key)
        self._of_token = lru_cache(maxsize=1 << 16)(self._look_up)
        self._of_look_alike = lru_cache(maxsize=1 << 16)(self._of_this_run)
        # If a run is lost, so is the check that none of its short tokens stands for another value.
        self._lengths = set() if own and not written else vault.slug_lengths()
        self._types = {"CUSTOM", *self.settings.known_types()}
        self._look_alikes = ({} if own else vault.look_alikes()) | self._written.look_alikes()
        # Any number could be a port's stand-in, so those need their context.
        self._has_ports = "PORT" in self._look_alikes.values()
        self._texts = [text for text, kind in self._look_alikes.items() if kind != "PORT"]
        self._automaton = AhoCorasick(self._texts)
        self._scanner = Scanner(self.settings) if self._has_ports else None
        self._charset = "utf-8"
        self.restored: set[str] = set()
        self.unknown: set[str] = set()
        self.foreign: set[str] = set()
        """What another run wrote as a look-alike."""

    def reveal(self, text: str) -> str:
        return apply_edits(text, self.treat(Handling("rules"), text, 1, ()))

    def problems(self) -> Iterator[str]:
        if self.unknown:
            yield (
                "Left as they are, being unknown to the vault, forgotten, shortened or ambiguous: "
                f"{', '.join(sorted(self.unknown)[:_MOST_SHOWN])} ({len(self.unknown):,} in all)."
            )
        if self.foreign:
            yield (
                f"Left as they are: {len(self.foreign):,} values that may be real, or may be a "
                "run's surrogates or stand-ins. If the text comes from a run, name that with "
                "`scanveil reveal --run DIR`."
            )

    def field(
        self,
        path: FieldPath,
        context: Mapping[str, str] | None = None,
        *,
        markup: bool = False,
        number: bool = False,
        blurred: bool = False,
    ) -> PolicyField:
        """In any file but the run's own, tokens can stand in any field."""
        field = super().field(path, context, markup=markup, number=number, blurred=blurred)
        kept = field.kept and self._own
        return field._replace(kept=kept, dropped=False) if field.kept or field.dropped else field

    @contextmanager
    def reading(self, file_format: Format, stream: Stream) -> Iterator[None]:
        outer, self._charset = self._charset, charset_of(file_format, stream)
        try:
            with super().reading(file_format, stream):
                yield
        finally:
            self._charset = outer

    def image_decision(self, sha256: str) -> ImageDecision:
        """Pixels hold no tokens."""
        return ImageDecision(keep=True)

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        assert isinstance(field, PolicyField)
        edited, place = super().edit_all(field, texts, counts), ""
        for at, new in enumerate(edited):
            if new and _JSON_NUMBER.fullmatch(new) and (meaning := self._of_look_alike(texts[at])):
                place = place or place_of(self._vault_key, tuple(map(self.reveal, field.path)))
                if any(spelling.number_at == place for spelling in meaning.spellings):
                    edited[at] = Number(new)
        return edited

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        spans = find(self._scanner, handling, text).spans if self._scanner else ()
        ports = [
            span
            for span in spans
            if span.type == "PORT" == self._look_alikes.get(text[span.start : span.end])
        ]
        return self._edits(text, self._charset, ports)

    def _edits(self, text: str, charset: str, ports: Sequence[Span] = ()) -> list[Edit]:
        found = list(filter(None, map(self._token, _SLUG.finditer(text))))
        ends = {end for _, end, _ in found}
        # A slug of digits alone looks like the end of a type's name.
        for mark in (mark for mark in _WITHOUT_SLUG.finditer(text) if mark.end() not in ends):
            if mark[0] in self._written or (mark[1] in self._types and not self._own):
                self.unknown.add(mark[0])
        left, letters = [], readable(text)
        for start, end in (*self._look_alikes_in(letters), *((p.start, p.end) for p in ports)):
            meaning = self._of_look_alike(letters[start:end])
            if original := meaning and safest(meaning):
                found.append((start, end, original))
            else:
                left.append(Span(start, end, "", ""))
        self.restored.update(letters[start:end] for start, end, _ in found)
        spans = [
            Span(start, ours.end() if ours else end, "", "", value=self._spelt(original, charset))
            for start, end, original in found
            for ours in [_OUR_DOMAIN.match(text, end)]
        ]
        for blob in blobs(text):
            if hidden := self._edits(blob.text, "utf-8"):
                value = blob.encode(apply_edits(blob.text, hidden))
                spans.append(Span(blob.start, blob.end, "", "", value=value))
        edits = []
        for span in _outermost([*spans, *left]):
            if span.value is not None:
                edits.append(Edit(span.start, span.end, span.value))
            elif (shown := letters[span.start : span.end]) in self._written:
                self.unknown.add(shown)
            else:
                self.foreign.add(shown)
        return edits

    def _spelt(self, original: Spelling, charset: str) -> str:
        """A file may have had no other letters that show its encoding."""
        return (
            original.raw if original.raw and self._as_read else in_charset(original.spelt, charset)
        )

    def _of_this_run(self, text: str) -> Meaning | None:
        """The vault has the last word, since the value may have been forgotten meanwhile."""
        meaning = self._written.meaning(text)
        return meaning if meaning and self._vault.has(meaning.type, meaning.hash) else None

    def _look_up(self, kind: str | None, slug: str) -> Spelling | None:
        token = f"[{kind}_{slug}]"
        ours = token in self._written
        meaning = self._of_this_run(token) if ours else self._vault.meaning(kind, slug)
        return safest(meaning) if meaning else None

    def _token(self, end: re.Match[str]) -> tuple[int, int, Spelling] | None:
        """The token that ends here, with its original."""
        text, slug, first = end.string, end[0].strip("\\_]").lower(), max(end.start() - 80, 0)
        sure = len(slug) >= _UNMISTAKABLE_DIGITS
        whole = sure or (bool(slug) and end["cut"] is None and len(slug) in self._lengths)
        opened = _OPENED.search(text, first, end.start())
        kind = readable(opened[1]).replace("\\", "") if opened else ""
        if opened and end["closed"] and whole:
            start = opened.start()
            # In `DOMAIN\[USERNAME_…]` the backslash is the text's own.
            if "\\" in text[start : end.end()] and text.endswith("\\", 0, start):
                start -= 1
            # AnonShield stored a value under the first of its types only.
            untyped = sure and kind in CATALOGUE and not self._vault_has(kind, slug)
            for candidate in (kind, kind.upper(), *[None] * untyped):
                if original := self._of_token(candidate, slug):
                    return start, end.end(), original
        bare = _BARE.search(text, first, end.start())
        named = ""
        # Without brackets, the letters before a token look like a part of its type.
        for start in range(*bare.span()) if bare else ():
            letters = text[start : end.start()].replace("\\", "")
            letters = letters.upper() if sure else letters
            if whole and len(slug) > 3 and (original := self._of_token(letters, slug)):
                return start, max(end.end("closed"), 0) or end.end(), original
            if not named and letters in self._types:
                named = letters
        bracketed = end["closed"] and whole and re.fullmatch(TYPE_PATTERN, kind)
        marked = (kind == named and end["closed"]) or end["cut"] is not None
        # `PORT_8080` is only taken for a token if one starts like that.
        if bracketed or (
            named
            and (
                (whole and len(slug) > 3)
                or (marked and not self._own)
                or (len(slug) > 3 and self._vault_has(named, slug))
            )
        ):
            self.unknown.add(f"[{kind if bracketed else named}_{slug}]")
        return None

    def _look_alikes_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Exactly as they were written, and whole words but for brands."""
        for n, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            edges = (text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1])
            inside = any(len(edge) == 2 and edge.isalnum() and edge.isascii() for edge in edges)
            escaped = re.search(r"(?:%[0-9A-F]{2}|\\[nrt])\Z", text[max(start - 3, 0) : start])
            brand = self._look_alikes[self._texts[n]] == "BRAND"
            # A password may be joined to its option, as in `-pSECRET`.
            joined = re.search(r"\s-\w\Z", text[max(start - 3, 0) : start]) and end - start > 5
            if (
                not inside
                or escaped
                or joined
                or (brand and (end - start > 4 or is_edge(text, start)))
            ):
                yield start, end


def _outermost(spans: list[Span]) -> Iterator[Span]:
    """Of spans that overlap, the first and longest, since an original cannot be stretched."""
    done = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.value is None)):
        if span.start >= done:
            done = span.end
            yield span
