"""What a stream remembers: its latest names, in partitions, each filed under one of its words.

A batch tells each partition of its new names, and asks for those under its words. So no worker
holds them all, and a batch hears only of the names that could occur in it.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any, Generic, NamedTuple, TypeVar

from ...schemas.errors import RunFailed
from ..detect.known import precedence
from ..detect.memo import Memo
from ..detect.names import Name
from ..detect.occurrence import checksum, filing_words
from ..detect.sharing.notes import is_note
from ..io.sealed import Sealed
from .batches import Batch
from .engine import Discovery, Engine, Faults
from .known import Known
from .learning import concludes_from_all
from .model import in_shards

T = TypeVar("T")

PARTITIONS = 32
NAMES_PER_PARTITION = 32_768

Entry = tuple[int, Name, int]
"""A word's checksum, a name that is filed under it, and since when it is known."""
Answer = Sealed[list[tuple[Name, int]]]


class Question(NamedTuple):
    words: list[int]
    names: list[tuple[int, Name]]


class Asked(NamedTuple, Generic[T]):
    batch: T
    names: Sealed[set[Name]]
    """Its own, with those of the vault."""
    questions: dict[int, Sealed[Question]]


class Answered(NamedTuple, Generic[T]):
    batch: T
    names: Sealed[set[Name]]
    answers: list[Answer]
    now: int


class Memory:
    """One partition. When it is full, the name that was met longest ago leaves."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._since: OrderedDict[tuple[int, Name], int] = OrderedDict()
        self._by_word: dict[int, set[Name]] = {}
        self.add(entries)

    def entries(self) -> list[Entry]:
        return [(*filed, since) for filed, since in self._since.items()]

    def add(self, entries: Iterable[Entry]) -> list[Entry]:
        """Gives those that were news."""
        news = []
        for word, name, since in entries:
            if since < self._since.get((word, name), since + 1):
                self._since[word, name] = since
                self._by_word.setdefault(word, set()).add(name)
                news.append((word, name, since))
            self._since.move_to_end((word, name))
        while len(self._since) > NAMES_PER_PARTITION:
            (word, name), _ = self._since.popitem(last=False)
            self._by_word[word].remove(name)
            if not self._by_word[word]:
                del self._by_word[word]
        return news

    def learn(self, question: Sealed[Question], now: int) -> list[Entry]:
        return self.add((word, name, now) for word, name in question.open().names)

    def answer(self, question: Sealed[Question], until: int | None = None) -> Answer:
        """With `until`, it does not depend on how far the later windows have come."""
        found = []
        for word in self._by_word.keys() & question.open().words:
            for name in self._by_word[word]:
                self._since.move_to_end((word, name))
                if until is None or self._since[word, name] <= until:
                    found.append((name, self._since[word, name]))
        return Sealed(question.key, found)


def ask(engine: Engine, discovered: tuple[T, Sealed[Discovery]]) -> Asked[T]:
    """The model reads in place, since a stream has no end at which to share out its prose."""
    batch, sealed = discovered
    discovery = sealed.open()
    assert discovery.words is not None
    shards = in_shards(discovery.segments, engine.key).values()
    found = discovery.names.union(*(engine.read_prose(shard)[0] for shard in shards))
    kept = set(found)
    if concludes_from_all(engine.settings):
        kept.update(name for name, _ in engine.learn(found).names)
    names = list({name if is_note(name) else name._replace(context="") for name in kept})
    questions: dict[int, Question] = defaultdict(lambda: Question([], []))
    for word in (checksum(""), *discovery.words.tolist()):
        questions[word % PARTITIONS].words.append(word)
    for name, words in zip(names, filing_words(names), strict=True):
        for word in words:
            questions[word % PARTITIONS].names.append((word, name))
    own = Sealed(sealed.key, found | engine.names_for(discovery))
    return Asked(batch, own, {n: Sealed(sealed.key, asked) for n, asked in questions.items()})


def known_for(
    engine: Engine, answered: Answered[Any], batch: Batch[Any], faults: Faults, memo: Memo
) -> Known:
    recalled = [entry for answer in answered.answers for entry in answer.open()]
    earlier = sorted((since, precedence(n), n) for n, since in recalled if since < answered.now)
    names = answered.names.open().union(name for name, _ in recalled)
    known = engine.learn(names, [name for *_, name in earlier])
    if not engine.settings.surrogates:
        return known
    survey = engine.survey(batch, known, faults, memo)
    # The vault's lock makes the workers take turns, so that no two allot the same one.
    with engine.open_vault() as vault:
        if vault is None:
            raise RunFailed("A stream allots its surrogates in the vault, and this one has none.")
        with vault.transaction():
            known = engine.with_vault(lambda: nullcontext(vault)).allot([survey], known)
            vault.add_atoms(known.surrogates)
    return known
