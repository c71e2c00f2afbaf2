"""A dry run of the rewrite, which tells what surrogates are needed and what they must avoid."""

import re
from collections.abc import Sequence

from ....schemas.paths import FieldPath
from ....schemas.spans import Edit
from ...detect.ip import addresses_in
from ...detect.memo import Memo
from ...detect.occurrence import words_in
from ...pseudonyms.surrogates.networks import block_of
from ..fields import Handling
from ..finder import find
from .decoding import Decoding
from .rewrite import Replacer

# An address, a domain or a password is more than one word.
_COMPOUND = re.compile(r"(?<![\d.])\d++(?:\.\d++){3}|(?<![\w-])[\w-]++\.example|2001:db8:[\w:]+")


class Surveying(Decoding):
    def __init__(self, replacer: Replacer, memo: Memo | None) -> None:
        super().__init__(replacer.settings, memo, replacer.key)
        self._replacer = replacer
        self._scanner = replacer.scanner.remembering(self.memo)
        self.words: set[str] = set()
        self.blocks: set[int] = set()

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        if not (replaced := self._replacer.texts.get((handling, text))):
            found = find(self._scanner, handling, text)
            replaced = self._replacer.replace(found, handling, text)
            self._replacer.texts.put((handling, text), replaced, len(text))
            for layer in found.layers():
                hidden = (span.value for span in layer.all_spans() if span.value)
                whole = " ".join((layer.text, *hidden))
                self.words.update(_COMPOUND.findall(whole.lower()), words_in(layer.text))
                self.blocks.update(map(block_of, addresses_in(whole)))
        self.edit_payloads(replaced.payloads, handling, count, path)
        return ()
