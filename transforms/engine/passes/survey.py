"""A dry run of the rewrite, which tells what surrogates are needed and what they must avoid."""

import re
from collections.abc import Iterable, Sequence

from ....schemas.paths import FieldPath
from ....schemas.spans import Edit
from ...detect.disguises import may_be_disguised
from ...detect.ip import parsed
from ...detect.memo import Memo
from ...detect.occurrence import plain_words_in, words_in
from ...pseudonyms.surrogates.networks import block_of
from ..fields import Handling, PolicyField
from ..finder import find
from ..findings import Findings
from ..groups import Group
from .grouping import Grouping
from .rewrite import Replacer, sort_of

# An address, a domain or a password is more than one word.
_COMPOUND = re.compile(r"(?<![\d.])\d++(?:\.\d++){3}|(?<![\w-])[\w-]++\.example|2001:db8:[\w:]+")


class Surveying(Grouping):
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
            self._take_words_of(found)
        self.edit_payloads(replaced.payloads, handling, count, path)
        return ()

    def treat_groups(
        self, field: PolicyField, groups: Sequence[Group], counts: Sequence[int]
    ) -> Iterable[tuple[int, str]]:
        for group in groups:
            found = group.found
            if group.alone:
                payloads = self._replacer.replace(found, field.handling, found.text).payloads
                self.edit_payloads(payloads, field.handling, counts[group.numbers[0]], field.path)
            else:
                for span in found.spans:
                    self._replacer.rows(sort_of(span), set(group.values(span)), field.handling)
                self._take_words("\n".join(group.texts), found.text)
            self._take_words_of(found)
        return ()

    def _take_words_of(self, found: Findings) -> None:
        for layer in found.layers():
            hidden = (span.value for span in layer.all_spans() if span.value)
            self._take_words(whole := " ".join((layer.text, *hidden)), whole)

    def _take_words(self, text: str, sample: str) -> None:
        """`sample` has the shape of the text's lines."""
        self.words |= words_in(text) if may_be_disguised(sample) else plain_words_in(text)
        if _COMPOUND.search(sample.lower()):
            new = set(_COMPOUND.findall(text.lower())) - self.words
            self.words |= new
            self.blocks.update(map(block_of, filter(None, map(parsed, new))))
