"""A document, as lines with the places between them ranked for cutting."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from ..formats.base import Record

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_HEADING = re.compile(r"#{1,6} +\S|\d+(?:\.\d+)+\.? +[A-ZÀ-Þ][^.!?]{2,80}\Z")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,}|\*{3,})\s*\Z")


class Rank(IntEnum):
    """How good a place the start of a block is for a cut."""

    WORD = 0
    """Also inside code, and between a heading and its text."""
    SENTENCE = 1
    LINE = 2
    PARAGRAPH = 3
    HEADING = 4


class Block(NamedTuple):
    text: str
    rank: Rank = Rank.LINE
    label: str = ""
    """What is written before it, such as its field's name."""
    field: str = ""
    page: int | None = None
    element: Record | None = None
    joined: bool = False
    """It continues the line of the block before."""


class Document(NamedTuple):
    blocks: Iterable[Block]
    record: Record | None = None
    """What it was made from, if that is one record."""


def text_of(blocks: Iterable[Block]) -> str:
    lines = ("\n" * (not block.joined) + block.label + block.text for block in blocks)
    return "".join(lines).strip("\n").rstrip()


def ranked(blocks: Iterable[Block]) -> Iterator[Block]:
    """For running text, by its blank lines, its headings and its code."""
    fence, before, after_heading = "", "", False
    lines = iter(blocks)
    block = next(lines, None)
    while block is not None:
        following, text = next(lines, None), block.text
        underlined = following and text.strip() and _UNDERLINE.match(following.text)
        is_heading = not fence and bool(
            block.rank == Rank.HEADING
            or _HEADING.match(text)
            or (underlined and not before.strip())
        )
        if fence or not text.strip() or (after_heading and not is_heading):
            rank = Rank.WORD
        elif is_heading:
            rank = Rank.WORD if after_heading else Rank.HEADING
        elif text[0] in " \t":
            rank = Rank.SENTENCE
        else:
            rank = max(block.rank, Rank.LINE if before.strip() else Rank.PARAGRAPH)
        if mark := _FENCE.match(text):
            fence = ("" if mark[1].startswith(fence) else fence) if fence else mark[1]
        after_heading = is_heading or (
            after_heading and bool(not text.strip() or _UNDERLINE.match(text))
        )
        yield block._replace(rank=rank)
        before, block = text, following
