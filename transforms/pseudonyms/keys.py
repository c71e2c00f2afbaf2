"""The secret key, its subkeys, and the reference to it that workers get."""

import contextlib
import hashlib
import hmac
import logging
import os
import re
import secrets
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import platformdirs
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ...schemas.errors import RunFailed, UsageError

MIN_LENGTH = 32
# Stored data depends on this salt and on each purpose's label. Never change them.
_SALT = b"scanveil subkeys, version 1"

_log = logging.getLogger("scanveil")


class NoKey(UsageError):
    """None is named, and the default file is not there yet."""


class Key:
    """The key itself. It cannot be pickled, so it cannot end up in a job graph."""

    def __init__(self, secret: bytes, *, from_anonshield: bool = False) -> None:
        self.secret = secret
        self._from_anonshield = from_anonshield
        self.fingerprint = self.subkey("fingerprint", 8).hex()
        self._cipher = AESSIV(self.subkey("encryption", 64))
        self._digest_key = self.subkey("digests")

    def __reduce__(self) -> str:
        raise TypeError("A key must not be serialized. Pass its KeyRef.")

    def refuse_if_guessable(self) -> None:
        """For new work only, since a key that has a vault must go on opening it."""
        secret, half = self.secret, len(self.secret) / 2
        steps = bytes(abs(b - a) == 1 for a, b in pairwise(secret))
        counts = Counter(secret)
        if not self._from_anonshield and (
            len(counts) < 6
            or max(counts.values()) > half
            or re.fullmatch(rb"(?s)(.{1,11}?)\1+.{0,10}", secret)
            or max(map(len, steps.split(b"\0"))) > half
        ):
            raise UsageError(
                "The key repeats itself or counts up, so it could be guessed from the tokens. "
                "Make one with `openssl rand -hex 32`."
            )

    def subkey(self, purpose: str, length: int = 32) -> bytes:
        # Not HMAC(key, label): whoever planted the label in a log would get that back as a token.
        return HKDF(SHA256(), length, _SALT, purpose.encode()).derive(self.secret)

    def digest(self, data: bytes) -> str:
        """A fingerprint of data that says nothing to someone without the key."""
        return hmac.new(self._digest_key, data, hashlib.sha256).hexdigest()

    def seal(self, data: bytes, context: bytes) -> bytes:
        """Encrypts deterministically, so that a retried unit writes the same bytes."""
        return self._cipher.encrypt(data, [context])

    def unseal(self, sealed: bytes, context: bytes) -> bytes:
        try:
            return self._cipher.decrypt(sealed, [context])
        except InvalidTag:
            raise RunFailed("Encrypted data is damaged, or was made with another key.") from None


@dataclass(frozen=True)
class KeyRef:
    """Where the key is, and its fingerprint. Safe to send to workers. Get one from `find`."""

    fingerprint: str
    file: str | None = None
    variable: str | None = None
    from_anonshield: bool = False

    @classmethod
    def find(cls, key_file: str | Path | None = None, *, create: bool = False) -> "KeyRef":
        """The key in `key_file`, `SCANVEIL_KEY`, AnonShield's variables or the default file.

        With `create`, the default file is made if there is no key anywhere.
        """
        file, variable = None, None
        legacy_file = os.environ.get("ANON_SECRET_KEY_FILE", "")
        legacy = False
        if key_file is not None:
            file = Path(key_file)
        elif "SCANVEIL_KEY" in os.environ:
            variable = "SCANVEIL_KEY"
        elif Path(legacy_file).is_file() and _read(legacy_file, None):
            file, legacy = Path(legacy_file), True
        elif os.environ.get("ANON_SECRET_KEY"):
            variable, legacy = "ANON_SECRET_KEY", True
        elif legacy_file:
            raise UsageError(f"ANON_SECRET_KEY_FILE names {legacy_file}, which holds no key.")
        else:
            file = _default_file(create)

        path = str(file.absolute()) if file else None
        secret = _read(path, variable)
        if len(secret.decode(errors="replace")) < MIN_LENGTH:
            problem = f"The key in {path or variable} has fewer than {MIN_LENGTH} characters"
            if not legacy:
                raise UsageError(f"{problem}. Make one with `openssl rand -hex 32`.")
            _log.warning("%s, so it could be guessed from the tokens.", problem)
        return cls(Key(secret).fingerprint, path, variable, legacy)

    def _load(self) -> Key:
        key = Key(_read(self.file, self.variable), from_anonshield=self.from_anonshield)
        if key.fingerprint != self.fingerprint:
            raise RunFailed(
                f"The key in {self.file or self.variable} on this worker is not the job's key "
                f"(fingerprint {self.fingerprint}). Give every worker the same key."
            )
        return key


def load_key(ref: KeyRef) -> Key:
    return ref._load()


def _read(file: str | None, variable: str | None) -> bytes:
    if file is None:
        return os.fsencode(os.environ.get(variable or "", ""))
    try:
        return Path(file).read_bytes().strip()
    except OSError as error:
        raise UsageError(f"Cannot read the key file {file}: {error.strerror}.") from None


def default_key_file() -> Path:
    return platformdirs.user_config_path("scanveil") / "key"


def _default_file(create: bool) -> Path:
    path = default_key_file()
    if path.exists():
        return path
    if not create:
        raise NoKey(f"There is no key in {path}. Give --key-file or set SCANVEIL_KEY.")
    make_key_file(path)
    return path


def make_key_file(path: Path) -> None:
    """Unless there is one."""
    if path.exists():
        return
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_hex(32) + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            # A link, unlike a rename, cannot replace the key of a first run beside this one.
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
                _log.warning(
                    "Made a new key in %s. Back it up: no token reverses without it.", path
                )
    except OSError as error:
        raise UsageError(f"Cannot make a key in {path}: {error.strerror}.") from None


@contextlib.contextmanager
def throwaway_key() -> Iterator[KeyRef]:
    """For work whose tokens nobody keeps."""
    with tempfile.NamedTemporaryFile("w") as file:
        print(secrets.token_hex(32), file=file, flush=True)
        yield KeyRef.find(file.name)
