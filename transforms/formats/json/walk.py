"""Edits the keys and values of one block of valid JSON."""

import dataclasses
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from ....schemas.paths import FieldPath
from ....schemas.spans import apply_edits
from ..base import Editor, Field
from ..charset import encode, readable
from ..common.arrays import HEADER_DEPTH, NAME_KEYS, ArrayTable, may_hold_header
from ..common.layout import captioned
from ..limits import NESTING, too_deep
from .drop import DROPPED_KEY
from .syntax import (
    Stack,
    edited_string,
    is_plainly_escaped,
    mask,
    masked_string,
    string_text,
    unmask,
)

_TOKEN = re.compile(rb"[{}\[\],:]|[^\s{}\[\],:]+")
_OBJECT, _ARRAY, _COMMA, _COLON = b"{[,:"

Literal = tuple[int, int, int]
"""A number, `true`, `false` or `null`: the gap between strings that holds it, and its range."""
Cell = int | Literal | None
"""An item of an array in an array: a string's part, a literal, or None for a container."""
Tables = dict[FieldPath, ArrayTable]
"""The arrays of arrays that go on from one block into the next."""


@dataclasses.dataclass(slots=True)
class _Node:
    """One path, and where its values stand among the block's parts."""

    path: FieldPath
    field: Field
    renamed: bytes | None = None
    special: bool = False
    """Whether its key is renamed, dropped or dependent on a sibling."""
    context: dict[str, str] = dataclasses.field(default_factory=dict)
    children: dict[bytes, "_Node"] = dataclasses.field(default_factory=dict)
    strings: list[int] = dataclasses.field(default_factory=list)
    literals: list[Literal] = dataclasses.field(default_factory=list)
    moved: list[int] = dataclasses.field(default_factory=list)
    """The strings that went to the field that their siblings chose."""
    has_rows: bool = False


@dataclasses.dataclass(slots=True)
class _Level:
    """An open container."""

    node: _Node
    start: int
    is_object: bool
    waiting: list[tuple[int, _Node]] = dataclasses.field(default_factory=list)
    """Members whose field depends on a sibling, which may come later."""
    continued: bool = False
    """Whether it opened in an earlier block."""
    cells: list[Cell] | None = None
    """The items, if this is an array in an array."""
    rows: list[list[Cell]] | None = None
    tables: tuple["_Level", ...] = ()
    """Members with rows, which wait for a header that may come later."""


class Walk:
    """Split at its quotes, a block alternates between gaps (even parts) and strings (odd parts).

    The walk only groups values by path. Each distinct value of a path is then edited once.
    """

    def __init__(
        self, data: bytes, editor: Editor, line: int, tables: Tables | None = None
    ) -> None:
        self._tables = {} if tables is None else tables
        self._captions: dict[Cell, str] = {}
        self._data = data
        self._editor = editor
        self._line = line
        self._parts = mask(data).split(b'"')
        self._root = _Node((), editor.field(()))
        self._nodes = [self._root]
        self._resolved: dict[tuple[FieldPath, tuple[tuple[str, str], ...]], _Node] = {}
        self._new: dict[int, bytes] = {}
        self._new_literals: list[tuple[Literal, bytes]] = []

    def edited(self, stack: Stack = ()) -> bytes:
        """Dropped members come back under `DROPPED_KEY`."""
        self._group_by_path(stack)
        if self._captions:
            self._group_by_caption()
        for node in self._nodes:
            if not node.field.kept:
                self._edit_strings(node)
                self._edit_literals(node)
        if not self._new and not self._new_literals:
            return self._data
        parts = self._parts
        for at, new in self._new.items():
            parts[at] = new
        for at, changes in groupby(sorted(self._new_literals), lambda change: change[0][0]):
            pieces: list[bytes] = []
            done = 0
            for (_, start, end), new in changes:
                pieces += (parts[at][done:start], new)
                done = end
            parts[at] = b"".join((*pieces, parts[at][done:]))
        return unmask(b'"'.join(parts))

    def paths(self) -> list[FieldPath]:
        return [node.path for node in self._nodes]

    def _group_by_path(self, stack: Stack) -> None:
        parts, node = self._parts, self._root
        levels = [_Level(node, 0, is_object=False, continued=True)]
        for depth, key in enumerate(stack, 1):
            levels.append(_Level(node, 0, is_object=key is not None, continued=True))
            if key is not None and depth < len(stack):
                node = self._child(node, key)
        level = levels[-1]
        at_key = level.is_object
        colon, comma = b":", b","  # As this file spells them, which spares tokenizing most gaps.
        records = 0
        for at in range(1, len(parts) + 1, 2):
            gap = parts[at - 1]
            if gap == colon:
                at_key = False
            elif gap == comma:
                at_key = level.is_object
            else:
                tokens = _tokens(gap)
                for token, start, end in tokens:
                    if token == _COMMA:
                        at_key = level.is_object
                        comma = gap if len(tokens) == 1 else comma
                    elif token == _COLON:
                        at_key = False
                        colon = gap if len(tokens) == 1 else colon
                    elif token in (_OBJECT, _ARRAY):
                        at_key = token == _OBJECT
                        records += at_key and node is self._root
                        outer, level = level, _Level(node, at - 1, is_object=at_key)
                        if outer.cells is not None:
                            outer.cells.append(None)
                        if not (at_key or outer.is_object):
                            level.cells, outer.rows = [], outer.rows or []
                            outer.rows.append(level.cells)
                        levels.append(level)
                        if len(levels) > NESTING + 1:
                            raise too_deep(self._line)
                    elif token in b"}]":
                        if level.rows or level.tables:
                            self._close_tables(level, levels[-2])
                        self._resolve_waiting(level)
                        node = levels.pop().node
                        level, at_key = levels[-1], False
                    else:
                        node.literals.append((at - 1, start, end))
                        if level.cells is not None:
                            level.cells.append(node.literals[-1])
            if at == len(parts):
                break
            if at_key:
                node = level.node.children.get(parts[at]) or self._child(level.node, parts[at])
                if node.special:
                    self._edit_key(at, node, level)
            else:
                node.strings.append(at)
                if level.cells is not None:
                    level.cells.append(at)
        while levels:
            level = levels.pop()
            # An array of its own is a row only among others, as in JSON Lines.
            if levels or len(level.rows or ()) > 1 or () in self._tables:
                self._close_tables(level, levels[-1] if levels else None)
            self._resolve_waiting(level)
        self._editor.count_records(records)

    def _close_tables(self, level: _Level, outer: _Level | None) -> None:
        if level.tables:
            headers = list(self._headers(level.node, level.start, HEADER_DEPTH))
            for table in level.tables:
                self._read_table(table, headers)
        elif level.rows and outer and outer.is_object:
            level.node.has_rows = True
            outer.tables += (level,)
        elif level.rows:
            self._read_table(level, [])

    def _headers(self, node: _Node, start: int, depth: int) -> Iterator[list[str]]:
        """The lists of names in the object that opened at `start`."""
        for child in node.children.values():
            if may_hold_header(child.path[-1]) and not child.has_rows:
                named = (child.children.get(key.encode()) for key in NAME_KEYS)
                for holder in filter(None, (child, *named)):
                    strings = holder.strings or holder.moved
                    if names := strings[bisect(strings, start) :]:
                        yield list(map(self._cell_text, names))
            if depth > 1:
                yield from self._headers(child, start, depth - 1)

    def _read_table(self, level: _Level, headers: list[list[str]]) -> None:
        path, rows = level.node.path, level.rows or []
        table = self._tables.get(path) if level.continued else None
        if not (table or headers or any(type(cell) is int for row in rows for cell in row)):
            return
        texts = [list(map(self._cell_text, row)) for row in rows]
        table = self._tables[path] = table or ArrayTable(texts, headers)
        for cells, row in zip(rows, texts, strict=True):
            self._captions.update((cells[at], caption) for at, caption in table.captions(row))

    def _cell_text(self, cell: Cell) -> str:
        if isinstance(cell, int):
            return readable(string_text(self._parts[cell]))
        return "" if cell is None or (text := self._literal(cell)) == "null" else text

    def _group_by_caption(self) -> None:
        """Moves each cell that has a caption to a field of its own. A dropped cell is emptied."""
        for node in list(self._nodes):
            groups: dict[str, _Node] = {}
            cells: list[int | Literal] = [*node.strings, *node.literals]
            node.strings, node.literals = [], []
            for cell in cells:
                group = node
                if (caption := self._captions.get(cell)) and not node.field.dropped:
                    if caption not in groups:
                        context = captioned(caption, node.context)
                        field = self._editor.field(node.path, context)
                        groups[caption] = _Node(node.path, field, context=context)
                    group = groups[caption]
                    if group.field.dropped and isinstance(cell, int):
                        self._new[cell] = b""
                    elif group.field.dropped and isinstance(cell, tuple):
                        self._new_literals.append((cell, b"null"))
                if isinstance(cell, int):
                    group.strings.append(cell)
                else:
                    group.literals.append(cell)
            self._nodes += groups.values()

    def _child(self, parent: _Node, key: bytes) -> _Node:
        name = string_text(key)
        path = (*parent.path, readable(name))
        field = self._editor.field(path)
        edits = () if field.kept or field.dropped else self._editor.edit_name(name)
        renamed = edited_string(key, name, edits) if edits else None
        special = bool(renamed or field.needs or field.dropped)
        node = parent.children[key] = _Node(path, field, renamed, special)
        self._nodes.append(node)
        return node

    def _edit_key(self, at: int, node: _Node, level: _Level) -> None:
        if node.renamed:
            self._new[at] = node.renamed
        if node.field.needs:
            level.waiting.append((at, node))
        elif node.field.dropped:
            self._new[at] = DROPPED_KEY

    def _resolve_waiting(self, level: _Level) -> None:
        """Moves the values of waiting members to the field that their siblings choose."""
        if not level.waiting:
            return
        # All are read before any moves, since one waiting member can be the context of another.
        contexts = [tuple(self._siblings(level, n.field.needs).items()) for _, n in level.waiting]
        for (key_at, node), context in zip(level.waiting[::-1], contexts[::-1], strict=True):
            resolved = self._resolved.get((node.path, context))
            if resolved is None:
                resolved = _Node(node.path, self._editor.field(node.path, dict(context)))
                resolved.context = dict(context)
                self._resolved[node.path, context] = resolved
                self._nodes.append(resolved)
            if resolved.field.dropped:
                self._new[key_at] = DROPPED_KEY
            inside = [node]
            for holder in inside:
                inside += (c for c in holder.children.values() if _is_covered(c, resolved.field))
                while holder.strings and holder.strings[-1] > key_at:
                    resolved.strings.append(holder.strings.pop())
                    holder.moved.append(resolved.strings[-1])
                while holder.literals and holder.literals[-1][0] > key_at:
                    resolved.literals.append(holder.literals.pop())

    def _siblings(self, level: _Level, names: frozenset[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for sibling in level.node.children.values():
            if (name := sibling.path[-1].strip().lower()) not in names:
                continue
            if sibling.strings and sibling.strings[-1] > level.start:
                found[name] = readable(string_text(self._parts[sibling.strings[-1]]))
            elif sibling.literals and sibling.literals[-1][0] > level.start:
                found[name] = self._literal(sibling.literals[-1])
        return found

    def _literal(self, literal: Literal) -> str:
        at, start, end = literal
        return self._parts[at][start:end].decode()

    def _edit_strings(self, node: _Node) -> None:
        if node.field.dropped:
            return
        values = list(map(self._parts.__getitem__, node.strings))
        new: dict[bytes, bytes] = {}
        counts = Counter(values)
        # Most strings can be written back plainly. The others must keep their own escapes.
        plain: dict[bytes, str] = {}
        for raw, count in counts.items():
            text = string_text(raw)
            if is_plainly_escaped(raw):
                plain[raw] = text
            elif edits := self._editor.edit(node.field, text, count):
                new[raw] = edited_string(raw, text, edits)
        edited = self._editor.edit_all(node.field, list(plain.values()), [counts[r] for r in plain])
        new |= {
            raw: masked_string(t) for raw, t in zip(plain, edited, strict=True) if t is not None
        }
        if new:
            places = zip(node.strings, values, strict=True)
            self._new.update({at: new[raw] for at, raw in places if raw in new})

    def _edit_literals(self, node: _Node) -> None:
        if node.field.dropped or not node.literals:
            return
        field = self._editor.field(node.path, node.context, number=True)
        values = list(map(self._literal, node.literals))
        new: dict[str, bytes] = {}
        for text, count in Counter(values).items():
            if text[-1].isdigit() and (edits := self._editor.edit(field, text, count)):
                edited = encode(apply_edits(text, edits))
                new[text] = edited if re.fullmatch(rb"0|[1-9]\d*", edited) else b'"%b"' % edited
        places = zip(node.literals, values, strict=True)
        self._new_literals += [(literal, new[text]) for literal, text in places if text in new]


def _is_covered(child: _Node, field: Field) -> bool:
    """Protocol buffers wrap a labelled value in its type: `{"value": {"stringValue": "x"}}`."""
    own = child.field.kept or child.field.forced or child.field.dropped
    wraps = field.labelled and child.path[-1] in ("stringValue", "string_value")
    return field.covers_children or (wraps and not own)


def _tokens(gap: bytes) -> tuple[tuple[int, int, int], ...]:
    return _short_tokens(gap) if len(gap) < 200 else _short_tokens.__wrapped__(gap)


@lru_cache(maxsize=4096)
def _short_tokens(gap: bytes) -> tuple[tuple[int, int, int], ...]:
    """The first byte and the range of each token."""
    return tuple((gap[token.start()], *token.span()) for token in _TOKEN.finditer(gap))
