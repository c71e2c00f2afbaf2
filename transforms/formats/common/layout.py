"""Which cell labels which in a grid: headers over columns, and captions beside values.

A row of data can look like a header. So a column's header is only replaced on strong evidence,
and weaker evidence adds a doubtful caption to it.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

import re2

from ....schemas.labels import (
    CAPTION,
    DOUBTFUL,
    FAINT,
    KEY_HEADINGS,
    LABEL_TRIGGER,
    OTHER_HEADINGS,
    SECRETS,
    VALUE_HEADINGS,
    VERDICT,
    heading_type,
    type_of_field,
    words_of,
)
from ....schemas.paths import FieldPath

TITLE = ("#title",)
TITLE_ROWS = 10
DATA = re.compile(
    r"""[-+$€]?[\d.,]+%? | \d+[-/.:]\d+.* | .*\d\.\d+\.\d+.* | \S+@\S+\.\w+ | \w+://.*
      | [0-9a-f:-]{16,} | true | false""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_YEAR = re.compile(r"(?:19|20)\d\d")


class Patterns(NamedTuple):
    """For RE2, over the bytes of a row. They spare nearly all rows of a large table a reading."""

    heading: str
    anywhere: str
    """A row that may label cells wherever it stands."""
    after_gap: str
    aside: str
    """A row with a heading after an empty cell, in a table that has unnamed columns."""
    gap: str
    """An empty row, or a title."""


@cache
def patterns(delimiter: str) -> Patterns:
    comma = rf"\x{ord(delimiter):02x}"
    cell, blank = f"[^{comma}]*", rf'[{comma}\s"]*'
    words = "|".join(sorted(KEY_HEADINGS | VALUE_HEADINGS | OTHER_HEADINGS))
    label = f"(?:{LABEL_TRIGGER}|version|versao|build|release|firmware|device|asset|node)"
    heading = (
        rf'(?:{cell}{label}(?:e?[sn]|s?[ _]?list|[ _](?:old|new))?|[ "]*(?:{words}))'
        rf'(?: ?\({cell}\))?[ ".:*\r\n]*'
    )
    name = rf'"?(?:[^{comma}"\d]{cell}|(?:19|20)\d\d["\r\n]*)?'
    before, after = f"(?:{name}{comma})*", f"(?:{comma}{name})*$"
    return Patterns(
        f"(?i)^{heading}$",
        f"(?i)^(?:{blank}{heading}{comma}|{cell}{comma}{heading}{comma}{cell}{blank}$"
        f"|{before}{heading}{comma}{before}{heading}{after})",
        f"(?i)^{before}{heading}{after}",
        f"(?is)^.*{comma}{comma}{heading}{comma}",
        f"^{blank}{cell}{blank}$",
    )


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(pattern.encode(), options)


def _matches(pattern: str, text: str) -> bool:
    return _compiled(pattern).match(text.encode(errors="replace")) is not None


@lru_cache(maxsize=1 << 14)
def _heading(cell: str) -> str | None:
    likely = len(cell) <= 60 and (not cell.isascii() or _matches(patterns("\t").heading, cell))
    return heading_type(cell) if likely else None


class Cells:
    """A row's filled cells, and the types of those that read as headings."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = [text.strip() for text in texts]
        self.filled = [at for at, text in enumerate(self.texts) if text]
        kinds = ((at, _heading(self.texts[at])) for at in self.filled)
        self.kinds = {at: kind for at, kind in kinds if kind is not None}
        self.labels = [at for at, kind in self.kinds.items() if kind]

    @property
    def names_only(self) -> bool:
        texts = filter(None, self.texts)
        return all(len(t) <= 60 and (not DATA.fullmatch(t) or _YEAR.fullmatch(t)) for t in texts)

    @property
    def all_headings(self) -> bool:
        return len(self.kinds) == len(self.filled) and self.mostly_headings

    @property
    def mostly_headings(self) -> bool:
        alternate = list(self.kinds) == self.filled[::2] and len(self.filled) % 2 == 0
        most = len(self.kinds) > 1 and 2 * len(self.kinds) >= len(self.filled)
        return most and not alternate and self.names_only and self.texts[self.filled[0]][-1] != ":"

    @property
    def paired(self) -> bool:
        """Whether it starts with a heading and a value."""
        first = self.filled[:2]
        return len(first) == 2 and first[0] in self.kinds and not self.mostly_headings


class Columns(NamedTuple):
    """What the rows above say of each column."""

    names: tuple[str, ...] | None
    """None above the first header."""
    captions: tuple[str, ...] = ()

    def name(self, column: int) -> str:
        return self.names[column] if self.names and column < len(self.names) else ""

    def path(self, column: int) -> FieldPath:
        """Columns without a header are named by their number."""
        return TITLE if self.names is None else (self.name(column) or str(column + 1),)

    def caption(self, column: int) -> str:
        return self.captions[column] if column < len(self.captions) else ""


class Row(NamedTuple):
    columns: Columns
    names: Sequence[int] = ()
    """The cells that are headings, and no values."""
    captions: Mapping[int, str] = {}
    is_record: bool = True


def captioned(caption: str, siblings: Mapping[str, str] | None = None) -> dict[str, str]:
    """The context for a cell's field."""
    return {**(siblings or {}), CAPTION: caption} if caption else dict(siblings or {})


@dataclass
class Layout:
    """Follows a grid from its top. A copy of it is all that a later piece of a file needs."""

    columns: Columns
    rows: int = 0
    """Those read so far. Rows are only skipped once the layout is no longer `early`."""
    below_header: int = 0
    after_gap: bool = True
    pairs: int = 0
    """The rows of a form so far, whose first cells are captions."""
    padded: bool = False
    """Whether the first header leaves room for another table to its right."""
    above: tuple[str, ...] = ()
    """The row just above, if it may be the upper row of a header."""

    @classmethod
    def start(cls, *, has_header: bool) -> "Layout":
        return cls(Columns(None if has_header else ()), pairs=2)

    @property
    def early(self) -> bool:
        return self.below_header <= TITLE_ROWS

    def copy(self) -> "Layout":
        return replace(self)

    def skip(self, *, gap: bool) -> None:
        """Passes over rows that label nothing. `gap` tells of the last of them."""
        self.after_gap, self.above = gap, ()

    def next(self, texts: Sequence[str], *, header: bool = False) -> Row:
        """For formats that have every row in hand."""
        rules = patterns("\t")
        line = "\t".join(text.replace("\t", " ") for text in texts)
        aside = len(texts) > len(self.columns.names or texts) and _matches(rules.aside, line)
        if header or self.early or aside or _matches(rules.anywhere, line):
            return self.read(texts, header=header)
        if self.after_gap and _matches(rules.after_gap, line):
            return self.read(texts)
        self.skip(gap=sum(bool(text.strip()) for text in texts) < 2)
        return Row(self.columns)

    def read(self, texts: Sequence[str], *, header: bool = False) -> Row:
        cells, in_title = Cells(texts), self.columns.names is None and not header
        if header or self._is_header(cells):
            self.columns, self.pairs = self._under(cells, declared=header), 0
            row = Row(self.columns, cells.filled, is_record=False)
        else:
            names, captions = self._beside(cells)
            row = Row(self.columns, names, captions, not in_title)
            captions |= self._aside(cells)
            self._add_doubts(cells)
        self.rows += 1
        self.padded |= header and cells.texts[-2:] == ["", ""]
        self.below_header = 1 if header else self.below_header + (not in_title)
        self.after_gap = len(cells.filled) < 2
        upper = not (row.is_record or self.after_gap or row.captions) and cells.names_only
        self.above = tuple(cells.texts) if upper else ()
        return row

    def _agreeing(self, cells: Cells) -> list[bool]:
        """For each heading, whether it says what its column does: `kim,user,password`."""
        kinds = ((_heading(self.columns.name(at)), kind) for at, kind in cells.kinds.items())
        return [own == kind or (own in SECRETS and kind in SECRETS) for own, kind in kinds]

    def _is_header(self, cells: Cells) -> bool:
        texts, columns = [cells.texts[at] for at in cells.filled], self.columns
        if self.pairs and len(texts) == 2 and not self.after_gap:
            return False
        if len(texts) > 1 and texts == list(filter(None, columns.names or ())):
            return True
        distinct = len(set(map(str.lower, texts)))
        if distinct < 2 or not cells.mostly_headings:
            return False
        agreeing = self._agreeing(cells)
        if self.after_gap or ("" in self.above and columns.names is not None):
            return cells.all_headings or not all(agreeing)
        # A list of default logins is full of headings: `system,password`.
        if any(map(_heading, columns.names or ())):
            typed = (
                agrees for at, agrees in zip(cells.kinds, agreeing, strict=True) if cells.kinds[at]
            )
            return cells.all_headings and distinct > 2 and not any(typed)
        return cells.all_headings and (distinct > 2 or bool(cells.labels))

    def _under(self, cells: Cells, *, declared: bool) -> Columns:
        """A header's names. Where one says too little, the row above may complete it."""
        names, captions, group = [], [], ""
        for name, upper in zip_longest(cells.texts, self.above, fillvalue=""):
            group = upper or group
            names.append(name or ("" if declared else upper))
            whole = f"{group} {name}" if name else upper
            if group and not _heading(name) and _heading(whole):
                captions.append(whole)
            else:
                vague = name and _heading(name) is None and _heading(group)
                captions.append(DOUBTFUL + group if vague else "")
        return Columns(tuple(names), tuple(captions) if any(captions) else ())

    def _beside(self, cells: Cells) -> tuple[list[int], dict[int, str]]:
        """The cells that are captions, and the caption of each value to their right."""
        texts, filled, columns = cells.texts, cells.filled, self.columns
        if len(filled) < 2:
            return [], {}
        first = filled[0]
        if first not in cells.kinds:
            third = len(filled) == 3 and filled[1] in cells.labels and self._is_open(filled[2])
            third = third and words_of(columns.name(filled[1])) not in OTHER_HEADINGS
            return [], {filled[2]: DOUBTFUL + texts[filled[1]]} if third else {}
        if self.pairs or (self.after_gap and cells.paired):
            self.pairs += 1
        if self.pairs == 2 and filled[-1] + 1 < len(columns.names or ()):
            # The table above has ended, unless this is a coincidence.
            self.columns = Columns((), tuple(FAINT + name for name in columns.names or ()))
        keyed = words_of(columns.name(first)) in ("", *KEY_HEADINGS)
        sure = bool(self.pairs) or keyed or texts[first][-1] == ":"
        names: list[int] = []
        captions: dict[int, str] = {}
        caption, count = texts[first], 0
        for at in filled[1:]:
            if count == 1 and at in cells.kinds and at != filled[-1] and texts[at] != caption:
                caption, count = texts[at], 0
                names.append(at)
                continue
            count += 1
            remark = count > 1 and (" " in texts[at] or not self._is_open(at))
            # Beside `Password`, a small number is a count. Beside `CVV` it is not.
            remark |= (
                texts[at].isdigit()
                and len(texts[at]) < 4
                and len(caption) > 4
                and _heading(caption) in SECRETS
            )
            if sure and not remark:
                captions[at] = caption
            elif sure or self._is_open(at):
                finding = any(map(VERDICT.fullmatch, caption.split()))
                captions[at] = (FAINT if count > 1 or finding else DOUBTFUL) + caption
        return [first, *names] if sure else [], captions

    def _aside(self, cells: Cells) -> dict[int, str]:
        """Reads what stands apart to the right of the table, as a header or a form."""
        named = [at for at, name in enumerate(self.columns.names or ()) if name]
        edge = named[-1] + 1 if named else len(cells.texts)
        if len(cells.texts) < edge + 3 or cells.texts[edge]:
            return {}
        side = Cells([""] * edge + cells.texts[edge:])
        if side.mostly_headings and side.labels:
            self._set_captions({at: side.texts[at] for at in side.labels})
        elif side.paired:
            return dict.fromkeys(side.filled[1:], DOUBTFUL + side.texts[side.filled[0]])
        return {}

    def _is_open(self, column: int) -> bool:
        """Whether a column's own header leaves it to a caption to say what its cells are."""
        name = self.columns.name(column)
        narrow = len(self.columns.names or ()) < 3
        return narrow or _heading(name) is None or words_of(name) in VALUE_HEADINGS

    def _add_doubts(self, cells: Cells) -> None:
        """A row that may be a header gives the columns below it doubtful captions."""
        if not cells.labels or not cells.names_only or all(self._agreeing(cells)):
            return
        columns = self.columns
        first = cells.filled[0]
        in_form = self.pairs > 1 or words_of(columns.name(first)) in KEY_HEADINGS
        if in_form and cells.paired and (len(cells.filled) < 3 or not self.after_gap):
            self._set_captions({first: ""})
            return
        untitled = self.early and not any(type_of_field((name,)) for name in columns.names or ())
        if self.after_gap or untitled or (len(cells.labels) > 1 and cells.mostly_headings):
            # `Password,Weak` is more likely a line of a checklist.
            words = (cells.texts[at] for at in cells.filled if at not in cells.kinds)
            check = any(map(VERDICT.fullmatch, words))
            grades = {at: FAINT if check or at == first else DOUBTFUL for at in cells.labels}
            self._set_captions({at: grade + cells.texts[at] for at, grade in grades.items()})

    def _set_captions(self, new: Mapping[int, str]) -> None:
        width = max(len(self.columns.captions), max(new) + 1)
        captions = tuple(new.get(at, self.columns.caption(at)) for at in range(width))
        self.columns = self.columns._replace(captions=captions if any(captions) else ())
