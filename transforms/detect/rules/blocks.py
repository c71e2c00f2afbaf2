"""What spans many lines: armoured blocks, and tables whose headers say what their cells hold."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from ....schemas.labels import heading_type, surely, type_of_label
from ..labels import labelled_in
from ..rule import Found, Match, Rule
from .labelled import value_by_label

_CELL = re.compile(r"""(["'])(?P<quoted>(?:\\.|[^\\])*?)\1|(?P<plain>[^\s,][^,]*)""")


def _armoured(match: Match) -> Iterator[Found]:
    label = match["label"]
    kind = (
        "PGP_BLOCK" if "PGP" in label else "CRYPTOGRAPHIC_KEY" if "KEY" in label else "CERTIFICATE"
    )
    end = match.end() if match["end"] else match.start() + len(match[0].rstrip())
    if re.search(r"[A-Za-z0-9+/]{8}", match["body"]):
        yield match.start(), end, kind


def _table(match: Match) -> Iterator[Found]:
    rows = re.compile(r"(?m)^[ \t]*\|?(.*)").finditer(match.string, *match.span("rows"))
    return _columns(match["header"].strip().strip("|"), rows, "|")


def _delimited(match: Match) -> Iterator[Found]:
    """A table pasted into a text. Prose has commas too, but a space after each."""
    header, gap = match["header"], match["gap"]
    for row in re.compile(r"(.+)").finditer(match.string, *match.span("rows")):
        fits = row[1].count(gap) == header.count(gap)
        if not (fits and any(_types(header, gap))) and _is_header(row[1], gap):
            header = row[1]  # What stood above was a title, or another table.
        elif fits and ", " not in header:
            yield from _columns(header, [row], gap)
        elif not fits:
            header = ""


def _is_header(line: str, gap: str) -> bool:
    return sum(heading_type(cell.strip()) is not None for cell in line.split(gap)) > 1


@lru_cache(maxsize=256)
def _types(header: str, gap: str) -> list[str | None]:
    names = (cell.strip(" *`\r") for cell in header.split(gap))
    return [(kind := type_of_label((name,))) and surely(kind, name) for name in names]


def _arrays(match: Match) -> Iterator[Found]:
    """A list of lists, as a log or YAML has it. The first names the columns."""
    names = [cell[cell.lastgroup or 0] for cell in _CELL.finditer(match["header"])]
    if _is_header(header := "\t".join(names), "\t"):
        for row in re.compile(r"\[([^\[\]]*)\]").finditer(match.string, *match.span("rows")):
            cells = _CELL.finditer(match.string, *row.span(1))
            for kind, cell in zip(_types(header, "\t"), cells, strict=False):
                yield from labelled_in(kind or "", match.string, *cell.span(cell.lastgroup or 0))


def _aligned(match: Match) -> Iterator[Found]:
    """As PowerShell and SQL clients print them: the dashes show where each column starts."""
    starts = [dashes.start() for dashes in re.finditer(r"-+", match["dashes"])]
    for start, end in zip(starts, [*starts[1:], 1000], strict=True):
        entity_type = type_of_label((match["header"][start:end].strip(),))
        rows = re.compile(r".+").finditer(match.string, *match.span("rows"))
        for row in rows if entity_type else ():
            cell, at = row[0][start:end], row.start() + start
            if entity_type and not re.search(
                r"\S\S", row[0][max(start - 1, 0) :][: 2 * bool(start)]
            ):
                yield from labelled_in(entity_type, match.string, at, at + len(cell))


def _selected(match: Match) -> Iterator[Found]:
    """A client that prints no header leaves it to the query to name the columns."""
    names = [column.split()[-1] for column in match["columns"].split(",") if column.strip()]
    rows = re.compile(r"(.+)").finditer(match.string, *match.span("rows"))
    fitting = takewhile(lambda row: row[1].count("|") == len(names) - 1, rows)
    named = (row for row in fitting if [cell.strip() for cell in row[1].split("|")] != names)
    return _columns("|".join(names), named, "|")


def _columns(header: str, rows: Iterable[Match], gap: str) -> Iterator[Found]:
    types = _types(header, gap)
    for row in rows if any(types) else ():
        start = row.start(1)
        for entity_type, cell in zip(types, row[1].split(gap), strict=False):
            text = cell.strip(" `\r")
            if entity_type and not re.fullmatch(r"\(.*\)", text):
                at = start + cell.find(text)
                yield from labelled_in(entity_type, row.string, at, at + len(text))
            start += len(cell) + 1


RULES = (
    Rule(
        "armoured-block",
        trigger=r"----[- ]begin ",
        # Without its last line, a block reaches as far as the base64 does.
        pattern=r"""----[- ]BEGIN[ ](?!PGP[ ]SIGNED)(?P<label>[A-Z0-9 ]{3,40}?)[- ]----
                    (?P<body>(?:[^-]++|-(?!---))*+(?=----[- ]END[ ])
                      | (?:(?:\s|\\[rn]|[>!])++|[\w-]{1,20}:[ ][^\n\\]*+|[A-Za-z0-9+/=]{16,}+)*+ )
                    (?P<end>----[- ]END[ ][A-Z0-9 ]{3,40}?[- ]----)?""",
        read=_armoured,
        examples=(
            "a «CRYPTOGRAPHIC_KEY:-----BEGIN EC PRIVATE KEY-----\nQUJDREVGRw==\n"
            "-----END EC PRIVATE KEY-----» b",
            "«CERTIFICATE:-----BEGIN CERTIFICATE-----\nQUJDREVGR0hJSktMTU5P»\ncut short",
            "«PGP_BLOCK:-----BEGIN PGP MESSAGE-----\n\nQUJDREVGRw\n=ab12\n"
            "-----END PGP MESSAGE-----»",
            "files that start with -----BEGIN CERTIFICATE----- are PEM",
        ),
    ),
    Rule(
        "ssh-config",
        trigger=r"(?m)^host \S+\r?\n\s+[a-z]",
        pattern=r"""^Host[ ](?P<HOSTNAME>[A-Za-z][\w.-]{1,100}+)\r?\n[ \t]{1,8}
                    (?i:HostName|User|Port|IdentityFile|Proxy\w+)[ ]""",
        examples=("Host «HOSTNAME:prod-bastion»\n  User kim",),
    ),
    Rule(
        "smtp-login",
        trigger=r"334 (?:vxnl|ugfz)",
        # The server's prompts are `Username:` and `Password:` in base64.
        pattern=r"""334[ ](?:VXNlcm5hbWU6|UGFzc3dvcmQ6)\r?\n(?:C:[ ]|>[ ])?
                    (?P<AUTH_TOKEN>[A-Za-z0-9+/]{4,}+={0,2})""",
        examples=("334 UGFzc3dvcmQ6\n«AUTH_TOKEN:ZmFrZQ==»\n235 ok",),
    ),
    Rule(
        "form-part",
        trigger=r"form-data; name=",
        pattern=r"""form-data;[ ]name="(?P<name>[^"\n]{1,80}+)"\r?\n\r?\n
                    (?P<value>[^\r\n]{1,2000}+)""",
        confirm=lambda match: not match["value"].startswith("--"),
        read=lambda match: value_by_label(match["name"], match, "value"),
        examples=('form-data; name="password"\r\n\r\n«PASSWORD:fake»\r\n--x',),
    ),
    Rule(
        "delimited-column",
        trigger=r"(?m)^[a-z_ ]+(?:[;,|\t][a-z_ ]+)+\r?\n",
        pattern=r"""^(?P<header>[A-Za-z_][\w ]{0,30}+(?P<gap>[;,|\t])[A-Za-z_][\w ]{0,30}+
                    (?:(?P=gap)[\w ]{1,30}+){0,40}+)\r?\n
                    (?P<rows>(?:[^\n;,|\t]*+(?P=gap)[^\n]*+\n?)++)""",
        read=_delimited,
        examples=(
            "login;senha;nota\n«USERNAME:kim»;«PASSWORD:fraca»;7\nfim",
            "Hostname|Found by\n«HOSTNAME:nginx2.zorvia_lab»|PTR",
        ),
    ),
    Rule(
        "array-column",
        trigger=r"""[a-z]["']?\][,\s]+(?:- )?\[|[a-z]["']\],\[""",
        pattern=r"""\[(?P<header>[\w"' .-]{1,60}+(?:,[\w"' .-]{1,60}+){1,60}+)\]
                    (?P<rows>(?:[,\s]{1,200}+(?:-[ ])?\[[^\[\]\n]{1,2000}+\])++)""",
        read=_arrays,
        examples=(
            "[['login', 'rack', 'senha'], ['«USERNAME:kim»', 'a, b', '«PASSWORD:fraca»']]",
            "- [user, pwd]\n- [«USERNAME:kim», «PASSWORD:fraca»]\n\nsteps: [a, b], [c, d]",
        ),
    ),
    Rule(
        "selected-column",
        trigger=r"select [^\n]+\n[^\n]+\|",
        pattern=r"""(?i)\bselect[ ](?P<columns>[\w., ]{3,300}?)[ ]from[ ][^\n]{1,300}+\n
                    (?P<rows>(?:[^\n|]{0,300}+\|[^\n]*+\n?)++)""",
        read=_selected,
        examples=(
            "sqlite> select id, u.login, pw from u;\n1|«USERNAME:kim»|«PASSWORD:fraca»\nsqlite>",
            "select login, pw from u;\n login | pw\n",
        ),
    ),
    Rule(
        "aligned-column",
        trigger=r"\n *--+ +--",
        pattern=r"""^(?P<header>[^\n|]{3,500}+)\n(?P<dashes>[ ]*+--++(?:[ ]++--++)++)[ \r]*+\n
                    (?P<rows>(?:[ ]*+[^\s`][^\n]*+\n?)++)""",
        read=_aligned,
        examples=(
            "Id  UserName Enabled\n--  -------- -------\n17  «USERNAME:kim»      True\n"
            "a sentence below it",
        ),
    ),
    Rule(
        "table-column",
        trigger=r"\n[ \t|:]*--[-: ]*\|",
        pattern=r"""^(?P<header>[^\n|]*+\|[^\n]*+)\n[ \t|:]*+--[-:|+ \t\r]*+\n
                    (?P<rows>(?:[^\n|]*+\|[^\n]*+\n?)++)""",
        read=_table,
        examples=(
            "| Login | Role | Senha |\n|---|---|---|\n| «USERNAME:kim» | Admin | «PASSWORD:a b» |",
        ),
    ),
)
