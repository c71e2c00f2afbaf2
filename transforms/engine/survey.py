"""A dry run of the rewrite, which tells what surrogates are needed and what they must avoid."""

import re
from collections.abc import Sequence

from ...schemas.paths import FieldPath
from ...schemas.policy import Policy
from ...schemas.spans import Edit
from ..detect.relevance import words_in
from ..formats.charset import readable
from .base import Pass
from .fields import Handling
from .rewrite import Replacer

# An address, a domain or a password is more than one word.
_COMPOUND = re.compile(r"(?<![\d.])\d++(?:\.\d++){3}|(?<![\w-])[\w-]++\.example|2001:db8:[\w:]+")


class Survey(Pass):
    def __init__(self, policy: Policy, replacer: Replacer) -> None:
        super().__init__(policy)
        self._replacer = replacer
        self.words: set[str] = set()

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        self._replacer.replace(handling, text)
        text = readable(text)
        self.words.update(words_in(text), _COMPOUND.findall(text.lower()))
        return ()
