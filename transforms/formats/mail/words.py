"""A header's value, whose folds and encoded words are undone for reading and kept for writing."""

import base64
import binascii
import re
from collections.abc import Callable, Sequence
from email.header import Header
from itertools import groupby

from ....schemas.errors import UnreadableInput
from ....schemas.offsets import Decoded
from ....schemas.spans import Edit, apply_edits
from ..charset import encode, read_declared, readable
from ..common.runs import spread

WORD = r"=\?[^\s?]++\?[BbQq]\?[^?]*+\?="
_WORDS = re.compile(rf"({WORD}(?:\s*+{WORD})*+)")
_FOLD = re.compile(r"\r?\n")


class HeaderText:
    def __init__(self, raw: str) -> None:
        # Plain and encoded runs take turns.
        self._raws = _WORDS.split(raw)
        self._texts = [
            _decoded(run) if n % 2 else _FOLD.sub("", run) for n, run in enumerate(self._raws)
        ]
        self.text = "".join(self._texts)

    def splice(self, edits: Sequence[Edit], eol: str, escape: Callable[[str], str] = str) -> str:
        raws = list(self._raws)
        for index, own in spread(edits, self._texts).items():
            if index % 2:
                raws[index] = _encoded(apply_edits(self._texts[index], own), eol)
            else:
                unfolded = Decoded(raws[index], _FOLD.finditer(raws[index]), lambda _: "")
                raws[index] = unfolded.splice(own, lambda text: escape(one_line(text)))
        return "".join(raws)


def one_line(text: str) -> str:
    return re.sub(r"[\r\n]+", " ", text)


def _decoded(words: str) -> str:
    """Words of one charset are joined as bytes, since senders cut through characters."""
    texts = []
    parts = (word.split("?")[1:4] for word in re.findall(WORD, words))
    for charset, group in groupby(parts, lambda part: part[0].partition("*")[0].lower()):
        data = b"".join(_payload(kind, encode(_FOLD.sub("", text))) for _, kind, text in group)
        texts.append(read_declared(data, charset)[0])
    return "".join(texts)


def _payload(kind: str, text: bytes) -> bytes:
    if kind in "Qq":
        return binascii.a2b_qp(text, header=True)
    return decode_base64(text, "has a damaged encoded word")


def decode_base64(text: bytes, problem: str) -> bytes:
    """Accepts white space and missing padding, which mail programs produce."""
    letters = b"".join(text.split()).rstrip(b"=")
    try:
        return base64.b64decode(letters + b"=" * (-len(letters) % 4), validate=True)
    except binascii.Error:
        raise UnreadableInput(problem) from None


def _encoded(text: str, eol: str) -> str:
    if re.fullmatch(r"(?:[A-Za-z0-9_-]+ ?)*+", text) and len(text) < 200:
        return text
    return f"{eol} ".join(Header(readable(text), "utf-8").encode(maxlinelen=76).split())
