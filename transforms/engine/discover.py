"""The first pass: learns names, and collects text for the model. It changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from ...schemas.cache import RecentCache
from ...schemas.paths import FieldPath
from ...schemas.policy import Policy
from ...schemas.settings import Settings
from ...schemas.spans import Edit
from ..detect import slm
from ..detect.brand_hints import hints_in
from ..detect.known import as_blurred
from ..detect.names import Name, names_from_span
from ..detect.ner.models import Model
from ..detect.ner.segments import segments
from ..detect.relevance import words_in
from ..detect.scanner import Scanner
from ..formats.base import Field
from ..formats.charset import readable
from .base import Pass
from .bulk import whole_type
from .fields import Handling, PolicyField
from .finder import find

_CACHE_BYTES = 32 << 20


class Lesson(NamedTuple):
    names: frozenset[Name]
    segments: frozenset[str]


_NOTHING = Lesson(frozenset(), frozenset())


class Learner:
    """Lives as long as its worker, so a text that repeats is read once."""

    def __init__(self, scanner: Scanner, model: Model | None, settings: Settings) -> None:
        self._chunked = settings.strategy == "slm"
        self._infers_brands = settings.customer_only
        self._scanner = scanner
        self._model = model
        self._cache: RecentCache[tuple[Handling, str], Lesson] = RecentCache(_CACHE_BYTES)
        self._words: RecentCache[str, set[str]] = RecentCache(_CACHE_BYTES)

    def words(self, text: str) -> set[str]:
        return self._words.get(text) or self._words.put(
            text, words_in(self._scanner.blank_tokens(readable(text))), 8 * len(text)
        )

    def learn(self, handling: Handling, text: str) -> Lesson:
        if lesson := self._cache.get((handling, text)):
            return lesson
        names: set[Name] = set()
        prose: set[str] = set()
        for layer in find(self._scanner, handling, text).layers():
            for span in layer.spans:
                # Under `rules` a field holds public text, whose hosts' parts are products' names.
                names.update(names_from_span(span, layer.text, handling.action != "rules"))
            if self._model and handling.action == "detect" and not handling.number:
                blanked = self._scanner.blank_tokens(layer.text)
                prose.update(
                    segments(blanked, layer.spans, names_only=self._model.finds_only_names)
                )
                if self._chunked:
                    prose.update(slm.MARK + chunk for chunk in slm.chunks(blanked))
        if self._infers_brands:
            names.update(hints_in(readable(text)))
        if handling.blurred:
            names = {name if name.context else as_blurred(name) for name in names}
        lesson = Lesson(frozenset(names), frozenset(prose)) if names or prose else _NOTHING
        size = len(text) + sum(map(len, prose)) + 150 * (len(names) + len(prose))
        self._cache.put((handling, text), lesson, size)
        return lesson


class Discovery(Pass):
    def __init__(self, policy: Policy, learner: Learner) -> None:
        super().__init__(policy)
        self._learner = learner
        self.names: set[Name] = set()
        self.segments: set[str] = set()
        self.words: set[str] | None = None
        """Set this to have every word collected. It is None again if words cannot tell."""

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        assert isinstance(field, PolicyField)
        if field.handling.action == "expect" and whole_type(field.handling, texts):
            return [None] * len(texts)  # A UUID teaches nothing, and goes whatever is known.
        return super().edit_all(field, texts, counts)

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        if handling.blurred:
            self.words = None
        elif self.words is not None and (handling.action != "force" or len(handling.types) > 1):
            self.words |= self._learner.words(text)
        lesson = self._learner.learn(handling, text)
        if lesson is not _NOTHING:
            self.names |= lesson.names
            self.segments |= lesson.segments
        return ()
