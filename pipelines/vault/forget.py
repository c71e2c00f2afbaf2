"""`scanveil vault forget`: takes values out of everything that the state folder holds."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ...transforms.detect.names import Name, names_from
from ...transforms.detect.phrases import fold
from ...transforms.engine.passes.reveal import Revealing
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.canonical import canonical, exact
from ...transforms.vault.audit import audit
from ...transforms.vault.entries import Entry
from ...transforms.vault.mapping import read_table, write_table
from ...transforms.vault.review import Review
from ...transforms.vault.runs import read_record, write_record
from ...transforms.vault.state import State


class Forgotten(NamedTuple):
    tokens: list[str]
    unmatched: list[int]
    """The positions, from 1, of the given values that the vault did not have."""
    others: int
    """Values that stay, and have a forgotten one or a part of it in them, as a surname is."""


class _Values:
    """What is to be forgotten, in any case and spelling."""

    def __init__(self, texts: Iterable[str], containing: bool) -> None:
        self._texts = {exact(text) for text in texts}
        self._folded = set(map(fold, self._texts))
        self._containing = containing
        choices = "|".join(map(re.escape, self._folded))
        self._inside = re.compile(rf"(?<![^\W_])(?<!\d\.(?=\d))(?:{choices})(?![^\W_]|\.\d)")

    def occur_in(self, text: str) -> bool:
        return self._inside.search(fold(exact(text))) is not None

    def include(self, text: str) -> bool:
        return self.occur_in(text) if self._containing else fold(exact(text)) in self._folded

    def include_entry(self, entry: Entry) -> bool:
        plain = canonical(entry.type, entry.value)
        return any(map(self.include, (entry.original, entry.value, plain))) or any(
            canonical(entry.type, text) == plain for text in self._texts
        )


def forget(state: State, given: Sequence[str], reason: str, *, containing: bool) -> Forgotten:
    """Takes values or tokens. The vault comes last, so that after a crash it can be run again."""
    if not all(map(str.strip, given)):
        raise UsageError("An empty value cannot be forgotten.")
    with state.vault() as vault, state.alone():
        revealed = list(map(Revealing(vault).reveal, given))
        texts = [*given, *revealed]
        values = _Values(texts, containing)
        with vault.entries() as entries:
            doomed = list(filter(values.include_entry, entries))
        tokens = sorted({token for entry in doomed for token in entry.tokens})
        each = (_Values(pair, containing) for pair in zip(given, revealed, strict=True))
        unmatched = [n for n, one in enumerate(each, 1) if not any(map(one.include_entry, doomed))]
        audit(state, "forget", reason, tokens)

        values = _Values([*texts, *(entry.original for entry in doomed)], containing)
        hashes = {entry.hash for entry in doomed}
        parts = {fold(name.text) for e in doomed for name in names_from(e.type, e.value)}
        Location.of(state.workspaces).remove()
        for folder in state.runs.children():
            _from_run(state, folder, values, parts, hashes)
        with vault.review() as review:
            _from_review(review, values, parts)
            vault.names.remove([n for n in vault.names if _is_of(n, values, parts)])
        with vault.entries() as entries:
            entries.remove(hashes)
            words = [word for word in (*parts, *map(fold, revealed)) if word[:4].isalpha()]
            others = sum(
                values.occur_in(entry.value) or any(map(fold(entry.value).__contains__, words))
                for entry in entries
            )
        vault.compact()
    return Forgotten(tokens, unmatched, others)


def _is_of(name: Name, values: _Values, parts: set[str]) -> bool:
    return values.include(name.text) or fold(name.text) in parts


def _from_run(
    state: State, folder: Location, values: _Values, parts: set[str], hashes: set[str]
) -> None:
    folder.remove_drafts()
    if not (record := read_record(folder, state.key)):
        folder.remove()
        return
    settings, known, mapping = record
    kept = [entry for entry in known if not _is_of(entry.name, values, parts)]
    unlisted = _unlisted(settings, values)
    if (unlisted, kept) != (settings, known):
        write_record(folder, state.key, unlisted, kept)
    gone = pa.array(hashes, pa.string())
    if any(pc.any(pc.is_in(batch["hash"], gone)).as_py() for batch in read_table(mapping)):
        rest = (b.filter(pc.invert(pc.is_in(b["hash"], gone))) for b in read_table(mapping))
        with mapping.writing(durable=True, private=True) as out:
            write_table((pa.Table.from_batches([batch]) for batch in rest), out)


def _unlisted(settings: Settings, values: _Values) -> Settings:
    def without(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(text for text in texts if not values.include(text))

    return settings.model_copy(
        update={
            "allow_list": without(settings.allow_list),
            "brand": without(settings.brand),
            "word_list": {kind: without(terms) for kind, terms in settings.word_list.items()},
            "pins": {text: settings.pins[text] for text in without(settings.pins)},
            "custom_patterns": tuple(
                given for given in settings.custom_patterns if not values.occur_in(given.pattern)
            ),
        }
    )


def _from_review(review: Review, values: _Values, parts: set[str]) -> None:
    for item in review.items():
        gone = values.include(item.text) or (fold(item.text) in parts and not item.decision)
        if (
            gone
            or values.occur_in(item.context)
            or parts & set(re.findall(r"\w+", fold(item.context)))
        ):
            review.remove(item.text)
            review.put([] if gone else [item._replace(context="")])
