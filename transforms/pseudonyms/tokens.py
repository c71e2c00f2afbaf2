"""Turns an identifier into the text that replaces it."""

import hmac
import ipaddress
from collections.abc import Sequence

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from ...schemas.entities import CATALOGUE
from ...schemas.policy import Treatment
from ...schemas.records import MappingRow
from ..detect.brands import letters_of
from .addresses import CryptoPan, mask
from .canonical import canonical, exact, speller
from .keys import Key
from .stand_ins import StandIns

_SECRET_TYPES = frozenset(name for name, entity in CATALOGUE.items() if entity.secret)
_NOT_UTF8 = b"\xff"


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
        mac = (self._secrets_hmac if entity_type in _SECRET_TYPES else self._hmac).copy()
        mac.update(hashed.encode(errors="surrogatepass"))
        return mac.finalize().hex(), hashed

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
        original = seal_original(self.key, digest, spelt, value)
        return MappingRow(entity_type, token, slug, digest, original, spelt == hashed)

    def substitute(self, entity_type: str, value: str, text: str) -> MappingRow:
        """The row for a surrogate or a pinned text.

        Its hash is of both, so two values that got the same text show as a collision.
        """
        plain = canonical(entity_type, value) if entity_type == "IP_ADDRESS" else value
        mac = self._secrets_hmac.copy()
        mac.update(ascii((letters_of(plain), text)).encode())
        digest = mac.finalize().hex()
        original = seal_original(self.key, digest, value, value)
        return MappingRow(entity_type, text, digest, digest, original, value == plain)

    def rows(self, entity_type: str, values: Sequence[str]) -> list[MappingRow]:
        """As one call for each, for ASCII values without white space. Large exports live here."""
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


def seal_original(key: Key, digest: str, spelt: str, value: str) -> bytes:
    """The value is kept beside its disguise, so that it can be hashed under another key."""
    spellings = (text.encode(errors="surrogatepass") for text in dict.fromkeys((spelt, value)))
    return key.seal(_NOT_UTF8.join(spellings), digest.encode())


def open_spellings(key: Key, sealed: bytes, digest: str) -> tuple[str, str]:
    """An original as it was spelt, and without its disguise."""
    spelt, _, value = key.unseal(sealed, digest.encode()).partition(_NOT_UTF8)
    return spelt.decode(errors="surrogatepass"), (value or spelt).decode(errors="surrogatepass")


def open_original(key: Key, sealed: bytes, digest: str) -> str:
    return open_spellings(key, sealed, digest)[0]
