"""The entries of a user's list that stand for many values: networks, ranges and wildcards."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Generic, TypeVar

from .slots import judged_whole

T = TypeVar("T")

Address = IPv4Address | IPv6Address

_ADDRESS = re.compile(
    r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"
    r"|(?<![\w:])(?:[0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f]{0,4}(?![\w.]\w)"
)
# A wildcard stays within one word, host name or half of a mail address.
_MEANING = {"*": r"[\w.+*-]{0,100}", "?": r"[\w?]", " ": r"\s+"}
_REST_OF_A_PATH = r"[^\s\"'<>]{0,2000}"


class Wildcards(Generic[T]):
    """Such as `10.20.0.0/16`, `10.0.0.1-50`, `*.corp.example` and `PRJ-????`."""

    def __init__(self, terms: Iterable[tuple[str, T]]) -> None:
        self._ranges: list[tuple[Address, Address, T]] = []
        self._patterns: list[tuple[re.Pattern[str], T]] = []
        for term, item in terms:
            if bounds := _range(term.strip()):
                self._ranges.append((*bounds, item))
            # A mask such as `****` is a value of its own.
            elif re.search(r"[*?]", term) and sum(map(str.isalnum, term)) > 1:
                signs = re.sub(r"\*+", "*", " ".join(term.split()))
                body = "".join(_MEANING.get(sign) or re.escape(sign) for sign in signs)
                if signs.endswith("/*"):
                    body = body.removesuffix(_MEANING["*"]) + _REST_OF_A_PATH
                start = r"(?<![\w.+-])" if signs[0] == "*" else r"(?<![^\W_])(?<!\d\.)"
                end = r"(?<=[\w/])" * signs.endswith("*") + r"(?![^\W_])"
                self._patterns.append((re.compile(start + body + end, re.IGNORECASE), item))

    def __bool__(self) -> bool:
        return bool(self._ranges or self._patterns)

    def find(self, text: str) -> Sequence[tuple[int, int, T]]:
        return judged_whole(text, self._all) if self else ()

    def _all(self, text: str) -> tuple[tuple[int, int, T], ...]:
        return tuple(self._found(text))

    def _found(self, text: str) -> Iterator[tuple[int, int, T]]:
        for pattern, item in self._patterns:
            yield from ((*match.span(), item) for match in pattern.finditer(text))
        for match in _ADDRESS.finditer(text) if self._ranges else ():
            yield from ((*match.span(), item) for item in self._holding(match[0]))

    def covers(self, value: str) -> bool:
        """Whether one entry stands for the whole value."""
        return any(pattern.fullmatch(value) for pattern, _ in self._patterns) or any(
            True for _ in self._holding(value)
        )

    def _holding(self, text: str) -> Iterator[T]:
        with suppress(ValueError):
            address = ip_address(text)
            for first, last, item in self._ranges:
                if first.version == address.version and int(first) <= int(address) <= int(last):
                    yield item


def _range(term: str) -> tuple[Address, Address] | None:
    with suppress(ValueError):
        if "/" in term:
            network = ip_network(term, strict=False)
            return network[0], network[-1]
        first, last = map(str.strip, term.split("-"))
        # `10.0.0.1-50` gives only the last number.
        last = f"{first.rpartition('.')[0]}.{last}" if last.isdecimal() else last
        return ip_address(first), ip_address(last)
    return None
