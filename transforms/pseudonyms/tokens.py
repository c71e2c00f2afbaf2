"""Turns an identifier into the text that replaces it."""

import hmac
import ipaddress
from collections.abc import Sequence
from typing import NamedTuple

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from ...schemas.entities import CATALOGUE
from ...schemas.paths import FieldPath
from ...schemas.policy import Treatment
from ...schemas.records import MappingRow
from ..detect.brands import letters_of
from .addresses import CryptoPan, mask
from .canonical import canonical, exact, speller
from .keys import Key
from .stand_ins import StandIns

_SECRET_TYPES = frozenset(name for name, entity in CATALOGUE.items() if entity.secret)
_NOT_UTF8 = b"\xff"
NO_VALUE = "0" * 64
"""The hash in a row that only says that its text cannot be revealed."""


def token_of(entity_type: str, slug: str) -> str:
    return f"[{entity_type}_{slug}]" if slug else f"[{entity_type}]"


class Pseudonymizer:
    """A pseudonym depends only on the key, the settings and the value."""

    def __init__(self, key: Key, *, slug_length: int, exact_values: bool) -> None:
        self.key = key
        self._length = slug_length
        self._exact = exact_values
        self._hmac = HMAC(key.secret, SHA256())
        secrets_key = key.secret if exact_values else key.subkey("secrets")
        self._secrets_hmac = HMAC(secrets_key, SHA256())
        self._crypto_pan = CryptoPan(key.subkey("crypto-pan"))
        self._stand_ins = StandIns(key.subkey("stand-ins"))
        self.made = self._stand_ins.made

    def hash(self, entity_type: str, spelt: str, value: str) -> tuple[str, str]:
        """The HMAC of an identifier, and the spelling that was hashed."""
        hashed = exact(spelt) if self._exact else canonical(entity_type, value)
        return self._digest(entity_type, hashed), hashed

    def _digest(self, entity_type: str, text: str) -> str:
        mac = (self._secrets_hmac if entity_type in _SECRET_TYPES else self._hmac).copy()
        mac.update(text.encode(errors="surrogatepass"))
        return mac.finalize().hex()

    def __call__(
        self, entity_type: str, spelt: str, value: str, treatment: Treatment | None = None
    ) -> MappingRow:
        """The replacement for `value`, which stands in the text as `spelt`."""
        digest, hashed = self.hash(entity_type, spelt, value)
        slug = digest[: self._length]
        token = token_of(entity_type, slug)
        if treatment and treatment.method in ("prefix-preserving", "stand-in"):
            # These have one result for all spellings, whatever `exact_values` says.
            plain = canonical(entity_type, value)
            whole = hmac.digest(
                self.key.secret, plain.encode(errors="surrogatepass"), "sha256"
            ).hex()
            if other := self._stand_ins.make(entity_type, plain, whole) or self._treat(
                entity_type, value, treatment
            ):
                token, slug, digest, hashed = other, whole, whole, plain
        elif treatment and (other := self._treat(entity_type, value, treatment)):
            token, slug = other, ""
        original = seal_spelling(self.key, digest, Spelling(spelt, value))
        return MappingRow(entity_type, token, slug, digest, original, spelt == hashed)

    def verbatim(self, entity_type: str, spelt: str, value: str) -> MappingRow:
        """For a secret whose usual token is that of another, which differs only in its spaces."""
        digest = self._digest(entity_type, "\n" + value)  # No usual spelling has a line end.
        slug, original = digest[: self._length], Spelling(spelt, value)
        sealed = seal_spelling(self.key, digest, original)
        token = token_of(entity_type, slug)
        return MappingRow(entity_type, token, slug, digest, sealed, spelt == value)

    def substitute(self, entity_type: str, spelt: str, value: str, text: str) -> MappingRow:
        """The row for a surrogate or a pinned text.

        Its hash is of both, so two values that got the same text show as a collision.
        """
        plain = canonical(entity_type, value) if entity_type == "IP_ADDRESS" else value
        mac = self._secrets_hmac.copy()
        mac.update(ascii((letters_of(plain), text)).encode())
        digest = mac.finalize().hex()
        original = seal_spelling(self.key, digest, Spelling(spelt, value))
        return MappingRow(entity_type, text, digest, digest, original, spelt == plain)

    def rows(self, entity_type: str, values: Sequence[str]) -> list[MappingRow]:
        """As one call for each, for ASCII values without white space. It is the bulk path."""
        spell = str if self._exact else speller(entity_type)
        start = (self._secrets_hmac if entity_type in _SECRET_TYPES else self._hmac).copy
        seal, length = self.key.seal, self._length
        opening = f"[{entity_type}_" if length else f"[{entity_type}"
        rows = []
        for value in values:
            hashed = spell(value) or value
            mac = start()
            mac.update(hashed.encode())
            digest = mac.finalize().hex()
            slug = digest[:length]
            original = seal(value.encode(), digest.encode())
            rows.append((entity_type, f"{opening}{slug}]", slug, digest, original, value == hashed))
        return list(map(MappingRow._make, rows))

    def _treat(self, entity_type: str, value: str, treatment: Treatment) -> str | None:
        if treatment.method in ("token", "stand-in"):
            return None
        if treatment.method == "redact":
            return f"[{entity_type}]"
        try:
            address = ipaddress.ip_address(canonical(entity_type, value))
        except ValueError:
            return None  # A forced field holds something else, which still has to go.
        if treatment.method == "prefix-preserving":
            return str(self._crypto_pan(address))
        bits = treatment.ipv4_bits if address.version == 4 else treatment.ipv6_bits
        return str(mask(address, bits))


def without_value(key: Key, entity_type: str, text: str) -> MappingRow:
    """The row for a look-alike that was forgotten, or that an input also had as itself."""
    return MappingRow(entity_type, text, "", NO_VALUE, key.seal(b"\xff", NO_VALUE.encode()), True)


class Spelling(NamedTuple):
    """An original as one input had it. The order of the fields is stored."""

    spelt: str
    value: str
    """Without its disguise, so that it can be hashed under another key."""
    raw: str = ""
    """With its bytes that are not UTF-8 as lone surrogates, if it had any."""
    number_at: str = ""
    """If it was a number, the `place_of` its field."""


def place_of(key: Key, path: FieldPath) -> str:
    return key.digest(ascii(path).lower().encode())[:8]


def seal_spelling(key: Key, digest: str, spelling: Spelling) -> bytes:
    spelt, value, *more = spelling
    fields = (spelt, "" if value == spelt else value, *more)
    data = _NOT_UTF8.join(text.encode(errors="surrogatepass") for text in fields)
    return key.seal(data.rstrip(_NOT_UTF8), digest.encode())


def open_spelling(key: Key, sealed: bytes, digest: str) -> Spelling:
    fields = key.unseal(sealed, digest.encode()).split(_NOT_UTF8)
    spelt, value, *more = (field.decode(errors="surrogatepass") for field in [*fields, b""][:4])
    return Spelling(spelt, value or spelt, *more)


def open_original(key: Key, sealed: bytes, digest: str) -> str:
    return open_spelling(key, sealed, digest).spelt
