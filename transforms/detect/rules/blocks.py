"""What spans many lines: armoured blocks, and tables whose headers say what their cells hold."""

import re
from collections.abc import Iterator

from ..labels import find_by_label, type_of_label
from ..rule import Found, Match, Rule


def _armoured(match: Match) -> Iterator[Found]:
    label = match["label"]
    kind = (
        "PGP_BLOCK" if "PGP" in label else "CRYPTOGRAPHIC_KEY" if "KEY" in label else "CERTIFICATE"
    )
    end = match.end() if match["end"] else match.start() + len(match[0].rstrip())
    if re.search(r"[A-Za-z0-9+/]{8}", match["body"]):
        yield match.start(), end, kind


def _table(match: Match) -> Iterator[Found]:
    types = [
        type_of_label((cell.strip(" *`"),))
        for cell in match["header"].strip().strip("|").split("|")
    ]
    for row in re.compile(r"(?m)^[ \t]*\|?(.*)").finditer(match.string, *match.span("rows")):
        start = row.start(1)
        for entity_type, cell in zip(types, row[1].split("|"), strict=False):
            text = cell.strip(" `\r")
            if entity_type and not re.fullmatch(r"\(.*\)", text):
                at = start + cell.find(text)
                yield from (
                    (at + s, at + e, kind) for s, e, kind in find_by_label(entity_type, text)
                )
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
            "a «CRYPTOGRAPHIC_KEY:-----BEGIN EC PRIVATE KEY-----\nQUJDREVGRw==\n-----END EC PRIVATE KEY-----» b",
            "«CERTIFICATE:-----BEGIN CERTIFICATE-----\nQUJDREVGR0hJSktMTU5P»\ncut short",
            "«PGP_BLOCK:-----BEGIN PGP MESSAGE-----\n\nQUJDREVGRw\n=ab12\n-----END PGP MESSAGE-----»",
            "files that start with -----BEGIN CERTIFICATE----- are PEM",
        ),
    ),
    Rule(
        "table-column",
        trigger=r"\n[ \t|:]*--[-: ]*\|",
        pattern=r"""^(?P<header>[^\n|]*+\|[^\n]*+)\n[ \t|:]*+--[-:|+ \t\r]*+\n(?P<rows>(?:[^\n|]*+\|[^\n]*+\n?)++)""",
        read=_table,
        examples=(
            "| Login | Role | Senha |\n|---|---|---|\n| «USERNAME:kim» | Admin | «PASSWORD:a b» |",
        ),
    ),
)
