"""Decisions on values and pictures, in the vault that the terminal's `review` uses, with undo."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from ...schemas.errors import UsageError
from ...transforms.detect.brands import letters_of
from ...transforms.detect.names import Name, names_from
from ...transforms.detect.occurrence import hashed, words_in
from ...transforms.vault import pictures
from ...transforms.vault.audit import audit
from ...transforms.vault.review import Item
from ...transforms.vault.state import State
from ...transforms.vault.vault import Vault

_REASON = "in the web page"


class Deciding:
    def __init__(self, state: State) -> None:
        self._state = state
        self._undoing: list[Callable[[], None]] = []

    def __len__(self) -> int:
        return len(self._undoing)

    def on_values(
        self, items: Sequence[Item], action: Literal["replace", "keep"], project: str
    ) -> None:
        if action == "keep" and any(
            re.search(r"[*?]", item.text) and item.type != "URL" for item in items
        ):
            raise UsageError(
                "A value with * or ? would keep all that it matches. Use --allow-list."
            )
        texts = [item.text for item in items]
        audit(
            self._state,
            f"review {'approve' if action == 'replace' else action}",
            _REASON,
            count=len(items),
        )
        with self._state.vault() as vault, vault.review() as review:
            rows, names = review.about(texts), _names_of(vault, items)
            if action == "replace":
                review.replace(items)
            for item in items if action == "keep" else ():
                review.keep(item, project)

        def undo() -> None:
            with self._state.vault() as vault, vault.review() as review:
                review.remove(review.about(texts))
                review.put(rows)
                # A run has learnt what was marked, and would go on replacing it.
                vault.names.remove(_names_of(vault, items) - names if action == "replace" else ())

        self._undoing.append(undo)

    def on_picture(
        self, ids: Sequence[str], action: Literal["pass", "cover"], project: str
    ) -> None:
        audit(self._state, f"picture {action}", _REASON, ids)
        decided, mark = pictures.read(self._state.folder), pictures.passed_in(self._state, project)
        before = {name: decided.get(name, []) for name in ids}
        passed = {name: sorted({*how, mark} - {pictures.COVER}) for name, how in before.items()}
        pictures.update(
            self._state, passed if action == "pass" else {name: [pictures.COVER] for name in ids}
        )
        self._undoing.append(lambda: pictures.update(self._state, before))

    def undo(self) -> None:
        if not self._undoing:
            raise UsageError("There is nothing to undo.")
        audit(self._state, "review undo", _REASON)
        self._undoing.pop()()

    def forget_history(self) -> None:
        self._undoing.clear()


def _names_of(vault: Vault, items: Sequence[Item]) -> set[Name]:
    """Those in the vault that these values could have given."""
    texts = {name.text for item in items for name in names_from(item.type, item.text)}
    found = vault.names.among(hashed(words_in(" ".join(texts))))
    wanted = set(map(letters_of, texts))
    return {name for name in found if letters_of(name.text) in wanted}
