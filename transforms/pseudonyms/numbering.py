"""Short pseudonyms such as `[HOST_1]`, which hold within one document only."""

import copy
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Self

from ...schemas.entities import TYPE_PATTERN, short_name
from .keys import Key

SHORT = re.compile(rf"\[{TYPE_PATTERN}_[0-9]+\]")


def token_pattern(types: Iterable[str]) -> re.Pattern[str]:
    """Names of files and fields have their tokens without brackets."""
    kinds = "|".join(sorted(types, key=len, reverse=True))
    return re.compile(
        rf"\[(?P<type>{kinds})_[0-9a-f]{{8,64}}\]|(?P<bare>{kinds})_[0-9a-f]{{16,64}}"
    )


def as_first(token: re.Match[str]) -> str:
    return f"[{short_name(token['type'] or token['bare'])}_1]"


class Numbering:
    def __init__(self, tokens: re.Pattern[str], taken: Iterable[str] = ()) -> None:
        """`taken` are those that the document has as its own text."""
        self._tokens, self._taken = tokens, set(taken)
        self._counts: Counter[str] = Counter()
        self._short: dict[str, str] = {}

    def copy(self) -> Self:
        other = copy.copy(self)
        other._taken, other._counts, other._short = (
            {*self._taken},
            self._counts.copy(),
            {**self._short},
        )
        return other

    @property
    def links(self) -> dict[str, str]:
        """The token that each stands for."""
        return {short: token for token, short in self._short.items()}

    def shortened(self, text: str) -> str:
        self._taken.update(SHORT.findall(text))
        return self._tokens.sub(self.of, text)

    def of(self, found: re.Match[str]) -> str:
        token, name = f"[{found[0].strip('[]')}]", short_name(found["type"] or found["bare"])
        while token not in self._short:
            self._counts[name] += 1
            if (short := f"[{name}_{self._counts[name]}]") not in self._taken:
                self._short[token] = short
        return self._short[token]


def expanded(text: str, links: Mapping[str, str]) -> str:
    return SHORT.sub(lambda short: links.get(short[0], short[0]), text)


def unlinked(name: str, tokens: re.Pattern[str], key: Key) -> str:
    """A source's name. Its tokens become marks that tell it from others, and match nothing else."""
    return tokens.sub(
        lambda t: f"{short_name(t['type'] or t['bare'])}-{key.digest((name + t[0]).encode())[:6]}",
        name,
    )
