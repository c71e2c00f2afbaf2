"""`scanveil vault forget`: takes values out of all that the state folder holds, for good."""

from collections.abc import Sequence
from typing import NamedTuple

from ...schemas.errors import UsageError
from ...transforms.detect.phrases import fold
from ...transforms.engine.passes.reveal import Revealing
from ...transforms.vault.audit import audit
from ...transforms.vault.entries import Entry
from ...transforms.vault.forgotten import Suppression
from ...transforms.vault.forms import Forms
from ...transforms.vault.runs import read_record, write_run
from ...transforms.vault.state import State
from ...transforms.vault.vault import Vault


class Forgotten(NamedTuple):
    tokens: list[str]
    unmatched: list[int]
    """The positions, from 1, of the given values that the vault did not have."""
    others: int
    """Values that stay, and have a forgotten one or a part of it in them, as a namesake has."""


def forget(state: State, given: Sequence[str], reason: str, *, containing: bool) -> Forgotten:
    """Takes values or tokens. The vault comes last, so that after a crash it can be run again."""
    if not all(map(str.strip, given)):
        raise UsageError("An empty value cannot be forgotten.")
    with state.vault() as vault, state.alone():
        with vault.entries() as entries:
            values, reveal = list(entries), Revealing(vault, state.key).reveal
            forms = Forms(values, list(vault.names), containing)
            each = [
                [vault.forgotten.form(*form) for form in forms.of(text, reveal(text))]
                for text in given
            ]
            doomed = _listed(values, Suppression(form for one in each for form in one))
            tokens = sorted({token for entry in doomed for token in entry.tokens})
            audit(state, "forget", reason, tokens)
            vault.forgotten.add((form for one in each for form in one), asked=True)
        unmatched = [n for n, one in enumerate(each, 1) if not _listed(doomed, Suppression(one))]
        erase(state, vault)
        suppression, gone = Suppression(vault.forgotten), set(doomed)
        others = sum(e not in gone and suppression.mentioned_in(fold(e.value)) for e in values)
    return Forgotten(tokens, unmatched, others)


def _listed(entries: Sequence[Entry], suppression: Suppression) -> list[Entry]:
    return [e for e in entries if suppression.holds(e.type, e.original, e.value)]


def erase(state: State, vault: Vault) -> None:
    """Takes all that is on the suppression list out of the folder, which no job may be using."""
    suppression = Suppression(vault.forgotten)
    state.remove_workspaces()
    for folder in state.runs.children():
        folder.remove_drafts()
        if record := read_record(folder, state.key):
            write_run(folder, state.key, record, suppression, {})
        else:
            folder.remove()
    with vault.entries() as entries, vault.review() as review:
        review.remove(items := list(review.items()))
        review.put(items)
        stored, listed = suppression.split(names := list(vault.names))
        vault.names.remove(set(names) - set(stored))
        vault.add_names(listed)
        entries.remove({entry.hash for entry in _listed(list(entries), suppression)})
    vault.compact()
