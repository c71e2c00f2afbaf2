"""Files that appear whole or not at all, and objects that only the key can read."""

import os
import pickle
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

from ...schemas import errors
from ...schemas.errors import RunFailed
from ..pseudonyms.keys import Key

DRAFT_SUFFIX = ".draft"


@cache
def code_version() -> str:
    """A digest of the code and data that decide what is written.

    Scratch files and caches carry it as their format version, and workers must agree on it.
    """
    digest = sha256()
    for folder in (Path(errors.__file__).parent, Path(__file__).parents[1]):
        for path in sorted(p for p in folder.rglob("*") if p.suffix in (".py", ".txt", ".yaml")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def seal(key: Key, value: Any) -> bytes:
    """For what crosses the runner or waits on disk. Never for what users keep."""
    return key.seal(zlib.compress(pickle.dumps(value), 1), code_version().encode())


def unseal(key: Key, sealed: bytes) -> Any:
    # Unpickling is safe: only a holder of the key can have made what decrypts.
    return pickle.loads(zlib.decompress(key.unseal(sealed, code_version().encode())))


def save_sealed(path: Path, key: Key, value: Any) -> None:
    with writing(path) as file:
        file.write(seal(key, value))


def load_sealed(path: Path, key: Key) -> Any:
    """None if the file is missing, damaged or from another version."""
    try:
        return unseal(key, path.read_bytes())
    except (FileNotFoundError, RunFailed):
        return None


@contextmanager
def writing(path: Path, *, durable: bool = False, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Retries and rivals each write their own draft, so the file is always one whole attempt."""
    draft = path.with_name(f".{secrets.token_hex(8)}{DRAFT_SUFFIX}")
    try:
        with os.fdopen(os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode), "w+b") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise RunFailed(f"Cannot write in {path.parent}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
