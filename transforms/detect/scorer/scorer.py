"""Scores texts behind their disguises, and weighs each shape once."""

from collections.abc import Iterable, Sequence

from ....schemas.cache import Cache
from ....schemas.groups import grouped
from ....schemas.spans import Span
from ..by_shape import whole_shape
from ..disguises import undisguised, unwrapped
from ..memo import Memo, key_of
from ..shapes import LONGEST_SHAPE, shape_of
from ..slots import is_noting
from ..views import through
from .columns import Raised
from .scoring import score, spans_of
from .weighing import Weighed, weigh

_CACHE_BYTES = 48 << 20
_CHARACTERS_AT_ONCE = 1 << 19


class Scorer:
    def __init__(self) -> None:
        self.memo: Memo | None = None
        self._weighed: Cache[tuple[str, str], Weighed] = Cache(_CACHE_BYTES)
        self._views: Cache[str, str] = Cache(_CACHE_BYTES // 4)

    def spans(self, text: str, heading: str, raised: Raised | None = None) -> list[Span]:
        """For a text with its tokens blanked."""
        view = unwrapped(text) or undisguised(text)
        if view:
            return through(view, self._spans, heading, raised)
        return self._spans(text, heading, raised)

    def _spans(self, text: str, heading: str, raised: Raised | None) -> list[Span]:
        if len(text) <= LONGEST_SHAPE or raised is not None or is_noting() or self.memo is None:
            return spans_of(text, self._of_shapes([shape_of(text)], heading)[0], raised)
        # A long text has far fewer spans than words.
        if (found := self.memo.get(key := key_of(f"scored {heading}", text))) is None:
            found = [*map(tuple, score(text, heading))]
            self.memo.put(key, found, 150 * len(found))
        return list(map(Span._make, found))

    def weighed(self, texts: Iterable[str], heading: str) -> list[Weighed]:
        """The words of texts, or of their shapes. Those that are new are weighed together."""
        return self._of_shapes([*map(self._undisguised, map(whole_shape, texts))], heading)

    def _undisguised(self, shape: str) -> str:
        if (known := self._views.get(shape)) is None:
            view = unwrapped(shape) or undisguised(shape)
            known = self._views.put(shape, shape_of(view.text) if view else shape, len(shape))
        return known

    def _of_shapes(self, shapes: Sequence[str], heading: str) -> list[Weighed]:
        found = {shape: self._known(shape, heading) for shape in shapes}
        new = [shape for shape, words in found.items() if words is None]
        for batch in grouped(new, len, _CHARACTERS_AT_ONCE):
            for each, words in zip(batch, weigh(batch, heading), strict=True):
                found[each] = self._weighed.put((each, heading), words, len(each) + len(words))
                if self.memo and len(each) <= LONGEST_SHAPE:
                    self.memo.put(key_of(f"weighed {heading}", each), words, len(words))
        return [found[shape] or b"" for shape in shapes]

    def _known(self, shape: str, heading: str) -> Weighed | None:
        words = self._weighed.get((shape, heading))
        if words is None and self.memo:
            words = self.memo.get(key_of(f"weighed {heading}", shape))
            if words is not None:
                self._weighed.put((shape, heading), words, len(shape) + len(words))
        return words
