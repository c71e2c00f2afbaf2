"""The first pass: collects names, and text for the model. It changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from ....schemas.cache import Cache
from ....schemas.paths import FieldPath
from ....schemas.settings import Settings
from ....schemas.spans import SURE, Edit
from ...detect import slm
from ...detect.brand_hints import hints_in
from ...detect.encoded.blob import Blob
from ...detect.glued import slices
from ...detect.known import as_blurred
from ...detect.memo import Memo
from ...detect.names import Name, names_from_span
from ...detect.ner.models import Model
from ...detect.ner.segments import segments
from ...detect.occurrence import words_in
from ...detect.scanner import Scanner
from ...formats.base import Field
from ...formats.charset import readable
from ...pseudonyms.keys import Key
from ..fields import Handling, PolicyField
from ..finder import find
from ..findings import FILE_NAME
from .bulk import whole_type
from .decoding import Decoding


class InText(NamedTuple):
    names: frozenset[Name]
    segments: frozenset[str]
    words: frozenset[str]
    payloads: Sequence[Blob] = ()


_NOTHING = InText(frozenset(), frozenset(), frozenset())

TextCache = Cache[tuple[Handling, str, bool], InText]


class Discovering(Decoding):
    """`cache` outlives the pass, so a text that repeats is read once for each worker."""

    def __init__(
        self,
        settings: Settings,
        memo: Memo | None,
        scanner: Scanner,
        model: Model | None,
        cache: TextCache,
        with_words: bool,
        key: Key,
    ) -> None:
        super().__init__(settings, memo, key)
        self._scanner = scanner.remembering(self.memo)
        self._model = model
        self._cache = cache
        self._with_words = with_words
        self.names: set[Name] = set()
        self.segments: set[str] = set()
        self.words: set[str] = set()

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        assert isinstance(field, PolicyField)
        if field.handling.action == "expect" and whole_type(field.handling, texts):
            # A column of UUIDs gives no names, so it need not be searched.
            self.words |= words_in(" ".join(texts)) if self._with_words else set()
            return [None] * len(texts)
        return super().edit_all(field, texts, counts)

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        key = (handling, text, self._with_words)
        if (found := self._cache.get(key)) is None:
            found = self._read(handling, text)
            size = 150 * (len(found.names) + len(found.segments)) + 80 * len(found.words)
            size += sum(len(blob.data) for blob in found.payloads)
            self._cache.put(key, found, len(text) + sum(map(len, found.segments)) + size)
        if found is not _NOTHING:
            self.names |= found.names
            self.segments |= found.segments
            self.words |= found.words
            if found.payloads:
                self.edit_payloads(found.payloads, handling, count, path)
        return ()

    def _read(self, handling: Handling, text: str) -> InText:
        names: set[Name] = set()
        prose: set[str] = set()
        words: set[str] = set()
        model = self._model if handling.action == "detect" and not handling.number else None
        with_words = self._with_words and (handling.action != "force" or len(handling.types) > 1)
        findings = find(self._scanner, handling, text)
        for layer in findings.layers():
            for span in layer.spans:
                # Under `rules` a field holds public text, whose hosts' parts are products' names.
                names.update(names_from_span(span, layer.text, handling.action != "rules"))
            blanked = self._scanner.tokens.blanked(layer.text) if model or with_words else ""
            if with_words:
                words |= words_in(blanked, blurred=handling.blurred)
                for start, end in slices(blanked) if handling == FILE_NAME else ():
                    words |= words_in(blanked[start:end])
            if model:
                sure = (span for span in layer.spans if span.score >= SURE)
                prose.update(segments(blanked, sure, names_only=model.finds_only_names))
                if self.settings.strategy == "slm":
                    prose.update(slm.MARK + chunk for chunk in slm.chunks(blanked))
        if self.settings.customer_only:
            names.update(hints_in(readable(text)))
        if handling.blurred:
            names = {name if name.context else as_blurred(name) for name in names}
        found = InText(frozenset(names), frozenset(prose), frozenset(words), findings.payloads)
        return found if any(found) else _NOTHING
