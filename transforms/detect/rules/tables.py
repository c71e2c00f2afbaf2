"""Values under a column's name: in SQL's rows, and in a table with a header line."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ....schemas.labels import DOUBTFUL, SECRETS, surely, type_of_label
from ..labels import labelled_in
from ..rule import Found, Match, Rule
from ..scorer.structure import slots
from ..shapes import digits_masked
from .accounts import USER, real_groups

_TABLE = r"""(?P<table>[\w.`"\[\]]{1,200}+)"""
_VALUE = re.compile(
    r"""\s*+(?: [NE]?'(?P<single>(?:[^'\\]|\\.|'')*+)' | "(?P<double>(?:[^"\\]|\\.)*+)"
              | (?P<number>[\d.-]++(?=\s*[,)]))
              | (?:[^,()']|'(?:[^'\\]|\\.)*+'|\((?:[^()']|'[^']*+')*+\))*+ )\s*+(?P<end>[,)])""",
    re.VERBOSE | re.DOTALL,
)
_ROW = re.compile(r"\s*+,?\s*+\(")
_COLUMN = re.compile(r"""(?:\A|,)\s*+[`"\[]?(\w++)""")
_CONSTRAINTS = ("primary", "unique", "key", "constraint", "foreign", "index", "check")
_CREATE = re.compile(
    rf"(?i)create table (?:if not exists )?{_TABLE}\s{{0,20}}+\((?P<columns>[^;]{{1,8000}}+);"
)


def _types(table: str, definitions: str) -> list[str | None]:
    names = _COLUMN.findall(re.sub(r"\([^()]*\)|'[^']*'", "", definitions))
    parent = re.findall(r"\w+", f"_ {table}")[-1]
    named = (name for name in names if name.lower() not in _CONSTRAINTS)
    # A row's `id` is its number, whatever the table holds.
    paths = ((name,) if name.lower() == "id" else (parent, name) for name in named)
    return [(kind := type_of_label(path)) and surely(kind, path[-1]) for path in paths]


def _cell(kind: str | None, text: str, start: int, end: int) -> Iterator[Found]:
    return labelled_in(kind or "", text, start, end)


@lru_cache(maxsize=1)
def _declared(text: str) -> dict[str, str]:
    """A dump names its columns only where it creates the table."""
    return {found["table"].lower(): found["columns"] for found in _CREATE.finditer(text)}


def _inserted(match: Match) -> Iterator[Found]:
    text, at = match.string, match.end()
    columns = match["columns"] or _declared(text).get(match["table"].lower(), "")
    types: Sequence[str | None] = _types(match["table"], columns)
    while any(types) and (row := _ROW.match(text, at)):
        at = row.end()
        for kind in types:
            if not (value := _VALUE.match(text, at)):
                return
            at = value.end()
            if group := next((g for g in ("single", "double", "number") if value[g]), None):
                yield from _cell(kind, text, *value.span(group))


def _copied(match: Match) -> Iterator[Found]:
    types, at = _types(match["table"], match["columns"]), match.start("rows")
    for line in match["rows"].split("\n"):
        start = at
        for kind, cell in zip(types, line.split("\t"), strict=False):
            yield from _cell(kind, match.string, start, start + len(cell)) if cell != r"\N" else ()
            start += len(cell) + 1
        at += len(line) + 1


def _secret_columns(match: Match) -> Iterator[Found]:
    text = match.string
    for start, end, heading, in_column in slots(digits_masked(text)):
        if in_column and (kind := type_of_label((heading,))) in SECRETS:
            quoted = end - start > 2 and text[start] == text[end - 1] == '"'
            yield from _cell(
                kind if quoted else f"{DOUBTFUL}{kind}", text, start + quoted, end - quoted
            )


BLOCK_RULES = (
    Rule(
        "sql-insert",
        trigger=r"(?:insert|replace)(?: ignore)? into ",
        pattern=rf"""(?i)\b(?:insert|replace)(?:[ ]ignore)?[ ]into[ ]{_TABLE}\s{{0,20}}+
                     (?:\((?P<columns>[^()]{{1,4000}}+)\)\s{{0,20}}+)?values?\b""",
        read=_inserted,
        examples=(
            "INSERT INTO t (login, pwd) VALUES ('«USERNAME:kim»', '«PASSWORD:it''s»'), (?, ?)",
            "CREATE TABLE t (a dec(9,2), pwd text);\ninsert into t values (1, '«PASSWORD:a»');",
        ),
    ),
    Rule(
        "sql-copy",
        trigger=r"from stdin;",
        pattern=rf"""^COPY[ ]{_TABLE}[ ]\((?P<columns>[^()\n]{{1,4000}}+)\)[ ]FROM[ ]stdin;\r?\n
                     (?P<rows>(?:[^\n\t]*+\t[^\n]*+\n?)++)""",
        read=_copied,
        examples=("COPY t (id, login, pwd) FROM stdin;\n1\t«USERNAME:kim»\t«PASSWORD:a b»\n\\.",),
    ),
    Rule(
        "secret-column",
        trigger=r"(?:[ \t:|]|^)(?:secret|passw(?:or)?d|psk|community|senha)(?:[\t:|]|  | *\r?\n)",
        pattern=r"\A",
        read=_secret_columns,
        examples=('# client   server   secret   ip\nkim   *   "«AUTH_TOKEN:f4ke»"   *',),
    ),
)
RULES = (
    Rule(
        "sql-account",
        trigger=r"(?:create|alter|drop) (?:user|role|login) |identified by|password\b.{0,80}\('",
        pattern=rf"""\b(?:CREATE|ALTER|DROP)[ ](?:USER|ROLE|LOGIN)[ ](?:IF[ ](?:NOT[ ])?EXISTS[ ])?
                       ["'`\[]?(?![A-Z]+\b)(?P<USERNAME>{USER})
                   | \bIDENTIFIED[ ]BY[ ](?![A-Z]+\b)(?P<PASSWORD>[^\s"';]{{1,128}}+)
                   | (?i:\bpassword(?:[ ]?=[ ]?(?:md5|sha[12]?|crypt))?)\(
                       '(?P<PASSWORD_2>[^'\n]{{1,128}}+)'""",
        read=real_groups,
        examples=(
            "CREATE USER «USERNAME:kim» IDENTIFIED BY «PASSWORD:fake»; CREATE USER PRIVILEGE",
            "SET password = md5('«PASSWORD:fake»')",
        ),
    ),
)
