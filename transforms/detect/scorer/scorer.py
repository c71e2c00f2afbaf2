"""Scores texts behind their disguises, and weighs each shape once."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from ....schemas.cache import Cache
from ....schemas.spans import Span
from ..disguises import undisguised, unwrapped
from ..memo import Memo, key_of
from ..shapes import shape_of
from ..slots import is_noting
from ..views import through
from .columns import Raised
from .scoring import score, spans_of
from .weighing import Weighed, weigh

_CACHE_BYTES = 48 << 20
_CHARACTERS_AT_ONCE = 1 << 19
_LONGEST_SHAPE = 1 << 12


class Scorer:
    def __init__(self) -> None:
        self.memo: Memo | None = None
        self._weighed: Cache[tuple[str, str], Weighed] = Cache(_CACHE_BYTES)

    def spans(self, text: str, heading: str, raised: Raised | None = None) -> list[Span]:
        """For a text with its tokens blanked."""
        view = unwrapped(text) or undisguised(text)
        if view:
            return through(view, self._spans, heading, raised)
        return self._spans(text, heading, raised)

    def _spans(self, text: str, heading: str, raised: Raised | None) -> list[Span]:
        if len(text) <= _LONGEST_SHAPE or raised is not None or is_noting() or self.memo is None:
            return spans_of(text, self._of_shapes([shape_of(text)], heading)[0], raised)
        # A long text has far fewer spans than words.
        if (found := self.memo.get(key := key_of(f"scored {heading}", text))) is None:
            found = [*map(tuple, score(text, heading))]
            self.memo.put(key, found, 150 * len(found))
        return list(map(Span._make, found))

    def weighed(self, texts: Iterable[str], heading: str) -> list[Weighed]:
        """The words of texts, or of their shapes. Those that are new are weighed together."""
        return self._of_shapes([*map(_as_weighed, texts)], heading)

    def _of_shapes(self, shapes: Sequence[str], heading: str) -> list[Weighed]:
        found = {shape: self._known(shape, heading) for shape in shapes}
        batch, size = [], 0
        for shape in (new := [shape for shape, words in found.items() if words is None]):
            batch.append(shape)
            if (size := size + len(shape)) > _CHARACTERS_AT_ONCE or shape is new[-1]:
                for each, words in zip(batch, weigh(batch, heading), strict=True):
                    found[each] = self._weighed.put((each, heading), words, len(each) + len(words))
                    if self.memo and len(each) <= _LONGEST_SHAPE:
                        self.memo.put(key_of(f"weighed {heading}", each), words, len(words))
                batch, size = [], 0
        return [found[shape] or b"" for shape in shapes]

    def _known(self, shape: str, heading: str) -> Weighed | None:
        words = self._weighed.get((shape, heading))
        if words is None and self.memo:
            words = self.memo.get(key_of(f"weighed {heading}", shape))
            if words is not None:
                self._weighed.put((shape, heading), words, len(shape) + len(words))
        return words


def _as_weighed(text: str) -> str:
    return _undisguised_shape_once(text) if len(text) < 1000 else _undisguised_shape(text)


def _undisguised_shape(text: str) -> str:
    view = unwrapped(text) or undisguised(text)
    return shape_of(view.text if view else text)


_undisguised_shape_once = lru_cache(maxsize=1 << 14)(_undisguised_shape)
