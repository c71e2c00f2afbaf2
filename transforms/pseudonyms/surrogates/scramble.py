"""Replaces each character with another of its class."""

import base64
import hmac
import json
import re
import string
from typing import Any

# Hex stays hex and base64 stays base64.
_CLASSES = (
    string.digits,
    "abcdef",
    string.ascii_lowercase[6:],
    "ABCDEF",
    string.ascii_uppercase[6:],
)
_SYMBOLS = ("!#*@", "$%^~", "-_", "+/")
_CLASS_OF = {character: members for members in _CLASSES for character in members}
_WITH_SYMBOLS = _CLASS_OF | {character: members for members in _SYMBOLS for character in members}
_ARMOUR = re.compile(r"(-{4,5} ?(?:BEGIN|END) [A-Z0-9 ]+ ?-{4,5}|\\[nr])")
_JWT = re.compile(r"(eyJ[\w-]+)\.([\w-]+)\.([\w-]*)")


class Scrambler:
    """A character's shift depends on those before it, and is never zero.

    So no character stays, different texts stay different, and texts that start alike still do.
    """

    def __init__(self, key: bytes) -> None:
        self._key = key

    def __call__(self, text: str, attempt: int = 0, *, symbols: bool = False) -> str:
        state = hmac.new(self._key, b"%d " % attempt, "sha256")
        classes = _WITH_SYMBOLS if symbols else _CLASS_OF
        scrambled = []
        for character in text:
            draw = int.from_bytes(state.digest()[:4])
            if members := classes.get(character):
                shift = 1 + draw % (len(members) - 1)
                scrambled.append(members[(members.index(character) + shift) % len(members)])
            elif character.isalnum():
                scrambled.append(string.ascii_lowercase[(draw + ord(character)) % 26])
            else:
                scrambled.append(character)
            state.update(character.encode(errors="surrogatepass"))
        return "".join(scrambled)

    def secret(self, text: str) -> str:
        """A JWT, base64 text and armoured blocks still parse."""
        if (jwt := _JWT.fullmatch(text)) and (made := self._jwt(jwt)):
            return made
        if _ARMOUR.match(text):
            parts = _ARMOUR.split(text)
            body = iter(self("".join(parts[::2])))
            parts[::2] = ["".join(next(body) for _ in part) for part in parts[::2]]
            return "".join(parts)
        if re.fullmatch(
            r"(?:[A-Za-z0-9+/]{4})++(?:[A-Za-z0-9+/=]{4})?", text
        ) and "=" not in text.rstrip("="):
            plain = _decoded(text).decode("latin-1")
            if plain.isascii() and plain.isprintable() and plain:
                return base64.b64encode(self(plain, symbols=True).encode()).decode()
        return self(text)

    def _jwt(self, jwt: re.Match[str]) -> str | None:
        try:
            header, claims = (json.loads(_decoded(part)) for part in jwt.groups()[:2])
            algorithm = json.dumps(header["alg"])
            body = _encoded(json.dumps(self._claims(claims), separators=(",", ":")))
        except (ValueError, KeyError, TypeError, RecursionError):
            return None
        # A space moves every character of the header's base64, which is otherwise a constant.
        # Where the signature would get a length that base64 cannot have, two do.
        for spaces in (" ", "  "):
            start = _encoded(f'{{{spaces}"alg":{algorithm}}}') + "." + body
            if (length := max(len(jwt[0]) - len(start) - 1, 11)) % 4 != 1:
                break
        signature = self(jwt[3]) + self(jwt[0][::-1].replace(".", "")) * 2
        return f"{start}.{signature[:length]}"

    def _claims(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self(name): self._claims(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self._claims, value))
        if isinstance(value, bool) or value is None:
            return value
        return self(value) if isinstance(value, str) else int(self(str(int(value))))


def _decoded(text: str) -> bytes:
    digits = text.rstrip("=").replace("-", "+").replace("_", "/")
    return base64.b64decode(digits + "==") if len(digits) % 4 != 1 else b""


def _encoded(text: str) -> str:
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")
