"""Objects that only the key can read, for what crosses a runner or waits on disk.

They open only in the code that sealed them, so nothing that users keep is stored this way.
"""

import pickle
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, TypeVar

import zstandard

from ...schemas import errors
from ...schemas.errors import RunFailed
from ..pseudonyms.keys import KeyRef, load_key
from .storage import Location

T = TypeVar("T")

_key = lru_cache(maxsize=4)(load_key)

_DECIDING = (".py", ".txt", ".yaml", ".gz", ".npz")


@cache
def code_version() -> str:
    """A digest of the code and data that decide what is written. Workers must agree on it."""
    digest = sha256()
    for folder in (Path(errors.__file__).parent, Path(__file__).parents[1]):
        for path in sorted(p for p in folder.rglob("*") if p.suffix in _DECIDING):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class Sealed(Generic[T]):
    """A value, encrypted, with a reference to its key."""

    def __init__(self, key: KeyRef, value: T) -> None:
        self.key = key
        self.data = _key(key).seal(
            zstandard.compress(pickle.dumps(value), 1), code_version().encode()
        )

    def open(self) -> T:
        value: T = _opened(self.key, self.data)
        return value

    def digest(self) -> str:
        return sha256(self.data).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sealed) and self.data == other.data

    def __hash__(self) -> int:
        return hash(self.data)


def save_sealed(location: Location, key: KeyRef, value: object) -> None:
    location.write(Sealed(key, value).data)


def load_sealed(location: Location, key: KeyRef) -> Any:
    """None if the file is missing, damaged or from another version."""
    try:
        return _opened(key, location.read())
    except (FileNotFoundError, RunFailed):
        return None


def _opened(key: KeyRef, data: bytes) -> Any:
    # Unpickling is safe, because only a holder of the key can have made what decrypts.
    return pickle.loads(zstandard.decompress(_key(key).unseal(data, code_version().encode())))
