"""Replacements of the same shape as the value, for formats that would refuse a token.

Users' stand-ins depend on these functions: a change here changes what they have stored.
"""

import hmac
import re

_CHECK_DIGITS = 8
_HEX = re.compile(r"[0-9a-fA-F]{16,}")
_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class StandIns:
    """A UUID or hash starts with the digits of the value's token, so the two can be joined.

    It ends in keyed check digits, by which a later run knows to leave it alone.
    """

    def __init__(self, key: bytes) -> None:
        self._key = key

    def _digits(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(), "sha512").hex()

    def make(self, entity_type: str, value: str, digest: str) -> str | None:
        """None if the value does not have the type's usual shape."""
        if entity_type == "PORT":
            return (
                str(self._port(int(value)))
                if re.fullmatch("[0-9]{1,5}", value) and int(value) < 65536
                else None
            )
        if entity_type == "UUID" and _UUID.fullmatch(value):
            d = digest
            start = (
                f"{d[:8]}-{d[8:12]}-4{d[13:16]}-{'89ab'[int(d[16], 16) % 4]}{d[17:20]}-{d[20:24]}"
            )
        elif entity_type == "HASH" and _HEX.fullmatch(value):
            start = (digest + self._digits(digest) * (len(value) // 128 + 1))[
                : len(value) - _CHECK_DIGITS
            ]
        elif entity_type == "HASH" and (fuzzy := re.fullmatch(r"(\d+):[\w+/]+:[\w+/]+", value)):
            start = f"{fuzzy[1]}:{digest[:24]}:{digest[24:32]}"
        else:
            return None
        return start + self._digits(start)[:_CHECK_DIGITS]

    def made(self, text: str) -> bool:
        return text[-_CHECK_DIGITS:] == self._digits(text[:-_CHECK_DIGITS])[:_CHECK_DIGITS]

    def _port(self, port: int) -> int:
        """A Feistel network, so that no two ports meet."""
        left, right = divmod(port, 256)
        for round_number in range(10):
            left, right = right, left ^ int(self._digits(f"port {round_number} {right}")[:2], 16)
        return left * 256 + right
