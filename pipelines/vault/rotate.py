"""`scanveil vault rotate`: a vault for a new key, and a table from old tokens to new."""

import csv
import io
from pathlib import Path

from ...schemas.errors import TokenCollision, UsageError
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.keys import Key
from ...transforms.vault.audit import audit
from ...transforms.vault.rotation import Rotation
from ...transforms.vault.state import State

_COLUMNS = ("type", "old_token", "new_token", "old_hash", "new_hash")


def rotate(old: State, key: Key, table: Path, slug_length: int | None, reason: str) -> State:
    """The old vault stays as it is. Running it again adds what that has gained since."""
    if key.fingerprint == old.key.fingerprint:
        raise UsageError("The new key is the old one. Give --new-key-file another file.")
    new = State(old.root, key)
    with old.vault() as source:
        new.create()
        with source.entries() as entries:
            keys = {"old_key": old.key.fingerprint, "new_key": key.fingerprint}
            for state in (old, new):
                audit(state, "rotate", reason, (), count=len(entries), **keys)
        with new.vault() as target, Location.of(table).writing(durable=True, private=True) as file:
            rotation = Rotation(old.key, source.atoms(), key, target.atoms())
            with source.entries() as entries:
                target.add_atoms(rotation.allot(entries))
                text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
                rows = csv.writer(text)
                rows.writerow(_COLUMNS)
                with target.entries() as successors:
                    ambiguous = successors.ambiguous()
                    for entry in entries:
                        for token, made in rotation.successors(entry, slug_length):
                            successors.put(made)
                            rows.writerow((entry.type, token, *made.tokens, entry.hash, made.hash))
                    if successors.ambiguous() > ambiguous:
                        raise TokenCollision(
                            "Under the new key, two values share a token. Nothing was rotated. "
                            "Give a larger --slug-length."
                        )
                    text.detach()
            with source.review() as decided, target.review() as review:
                review.put(decided.items())
                target.names.add(source.names)
    return new
