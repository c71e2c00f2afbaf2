"""A copy of the vault in the workspace, so that a cluster's workers need no state folder."""

import secrets
import tempfile
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import RunFailed
from ..io.workspace import Workspace
from ..pseudonyms.keys import load_key
from .vault import Vault

_SEGMENT_BYTES = 8 << 20


class VaultCopy(NamedTuple):
    space: Workspace
    name: str
    segments: int

    @classmethod
    def of(cls, vault: Vault, space: Workspace) -> "VaultCopy":
        name, count = f"job/vault-{secrets.token_hex(8)}", 0
        with tempfile.NamedTemporaryFile() as file:
            vault.back_up(Path(file.name))
            for count, segment in enumerate(iter(partial(file.read, _SEGMENT_BYTES), b""), 1):
                space.save(f"{name}.{count}", segment)
        return cls(space, name, count)

    def open(self) -> Vault:
        """It is for reading, and stays open for all of this process's steps."""
        return _downloaded(self)


@lru_cache(maxsize=1)
def _downloaded(copy: VaultCopy) -> Vault:
    """The file loses its name once it is open."""
    with tempfile.NamedTemporaryFile() as file:
        for number in range(1, copy.segments + 1):
            if (segment := copy.space.load(f"{copy.name}.{number}")) is None:
                raise RunFailed(
                    f"A worker finds nothing in {copy.space.folder}. Share that folder with all "
                    "workers, or use object storage."
                )
            file.write(segment)
        file.flush()
        return Vault(Path(file.name), load_key(copy.space.key))
