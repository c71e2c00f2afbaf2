"""Settings whose values their syntax delimits: YAML's nodes, INI's lines, and lists."""

import re
from collections.abc import Iterator

from ....schemas.labels import (
    ACTOR,
    DOUBTFUL,
    LABEL_TRIGGER,
    MAYBE_HOST,
    PERSONAL_NUMBERS,
    SECRETS,
    SEVERAL,
    type_of_field,
    type_of_label,
)
from ..labels import labelled_in
from ..rule import Found, Match, Rule
from ..vocabulary import is_public, is_word

_PROPERTIES = r"(?:(?:&[\w-]++|!(?:!?[A-Za-z][\w/:.-]*+|<[^\s>]++>)?)(?:[ \t]++|(?=\r?\n[ \t])))"
_BLOCK = r"[|>][+\d-]{0,2}[ \t]*+(?:\#[^\n]*+)?\r?$"
_ALIAS = r"\*[A-Za-z_][\w-]*+(?=[ \t]*+(?:[,}\]]|\#|\r?$))"
YAML_MARKS = re.compile(
    rf"(?=[&!|>*]){_PROPERTIES}{{0,2}}+(?:(?P<indirect>{_BLOCK}|{_ALIAS})"
    r"|(?<=[ \t])(?=[^\s#])|(?=\r?\n))",
    re.MULTILINE,
)
"""Anchors and tags before a value, or the mark that stands in its place."""

_OPENING = re.compile(
    rf"{_PROPERTIES}{{0,2}}+(?:(?P<block>{_BLOCK})|(?P<alias>{_ALIAS})|(?P<below>(?:\#.*)?\r?$))?",
    re.MULTILINE,
)
_QUOTED = r""" "(?P<double>(?:[^"\\]|\\.){0,8192}+)" | '(?P<single>(?:[^']|''){0,8192}+)' """
_SCALAR = re.compile(
    rf"(?: {_QUOTED} | (?P<plain>(?:\S|[ \t]++(?=[^\s\#]))++) )", re.VERBOSE | re.DOTALL
)
_ITEM = re.compile(
    rf"""(?:\s|\#[^\n]*+)*+ {_PROPERTIES}{{0,2}}+
         (?: {_QUOTED} | \\"(?P<escaped>[^"\\]*+)\\"
           | (?P<plain>(?:[^\s,\[\]{{}}]|[ ](?=[^\s,\]\#]))++) )
         (?:\s|\#[^\n]*+)*+ (?:,|(?=\]))""",
    re.VERBOSE,
)
_LINE = re.compile(r"\n(?P<indent>[ \t]*+)(?P<text>[^\r\n]*+)\r?")
_MEMBER = re.compile(r"""["']?(?P<key>[\w.@$ -]{1,60}?)["']?:(?:[ \t]++|\r?$)""", re.MULTILINE)
_DASH = re.compile(r"-[ \t]++")
_CODE = re.compile(
    r"[\w.]\(|\w\[|[ ](?:[-+*/%|?:]|[=!<>]=?|&&|\|\||if|or|and)[ ]|[ ;][\w.-]+ ?=|[,;{(]\Z"
)
_MOST_LINES = 5000


def _scalar(kind: str, scalar: Match | None) -> Iterator[Found]:
    if scalar and scalar.lastgroup and not re.match(r"[\[{]|\*\w+\Z", scalar["plain"] or ""):
        yield from labelled_in(kind, scalar.string, *scalar.span(scalar.lastgroup))


def _lines_under(text: str, at: int, indent: int) -> list[Match]:
    """The lines after the one at `at` that belong to a key with this indent."""
    lines: list[Match] = []
    at = text.find("\n", at)
    while at >= 0 and len(lines) < _MOST_LINES and (line := _LINE.match(text, at)):
        if line["text"]:
            depth = len(line["indent"]) + line["text"].startswith("- ")
            if depth <= indent and not line["text"].startswith("#"):
                break
            lines.append(line)
        at = line.end()
    return lines


def _node(key: str, text: str, at: int, indent: int, *, listed: bool = False) -> Iterator[Found]:
    """The values of the YAML node that starts at `at`, if it is more than one plain word."""
    kind, opening = type_of_field((key,)), _OPENING.match(text, at)
    if not (kind and opening):
        return
    if opening["alias"]:
        name = re.escape(opening["alias"][1:])
        if anchor := re.compile(rf"[ ]&{name}[ ]++").search(text, max(at - (1 << 16), 0), at):
            yield from _scalar(kind, _SCALAR.match(text, anchor.end()))
        else:
            yield from labelled_in(kind, text, *opening.span("alias"))
    elif opening["block"]:
        lines = _lines_under(text, at, indent)
        while lines and len(lines[-1]["indent"]) <= indent:
            lines.pop()
        if lines and kind in SECRETS:
            yield from labelled_in(kind, text, lines[0].start("text"), lines[-1].end("text"))
        else:
            yield from (
                found for line in lines for found in labelled_in(kind, text, *line.span("text"))
            )
    elif opening["below"] is not None:
        yield from _collection(key, kind, text, _lines_under(text, at, indent))
    elif scalar := _SCALAR.match(text, opening.end()):
        if listed or "\n" in scalar[0]:
            yield from _scalar(kind, scalar)
        elif kind in SECRETS and scalar["plain"] and key.islower():
            yield from _plain(kind, scalar, _lines_under(text, at, indent))


def _plain(kind: str, first: Match, lines: list[Match]) -> Iterator[Found]:
    """A secret with spaces, which may go on over the next lines."""
    text, value = first.string, first["plain"]
    if value[0] in "[{<" or _CODE.search(value) or re.search(r": |, |\.\Z|[ ]\(", value):
        return
    if lines and not any(re.search(r"^[-#]|:(?:\s|\Z)|=", line["text"]) for line in lines):
        yield from labelled_in(DOUBTFUL + kind, text, first.start(), lines[-1].end("text"))
    elif " " in value:
        yield from labelled_in(DOUBTFUL + kind, text, *first.span())


def _collection(key: str, kind: str, text: str, lines: list[Match]) -> Iterator[Found]:
    lines = [line for line in lines if not line["text"].startswith("#")]
    # Under a heading in prose, a list's items are as likely to be remarks.
    grade = kind if key.islower() or "_" in key else DOUBTFUL + kind.lstrip(SEVERAL)
    depth = None
    for line in lines:
        dash = _DASH.match(text, line.start("text"))
        at = dash.end() if dash else line.start("text")
        column = at - line.start("indent")
        if (depth := column if depth is None else depth) != column:
            continue
        if member := _MEMBER.match(text, at):
            inner = type_of_field((key, member["key"]))
            if inner and not type_of_field((member["key"],)):
                marks = _OPENING.match(text, member.end())
                yield from _scalar(inner, marks and _SCALAR.match(text, marks.end()))
        elif dash and grade == kind:
            yield from _node(key, text, at, len(line["indent"]) + 1, listed=True)
        elif dash or (len(lines) == 1 and grade == kind):
            yield from _scalar(grade, _SCALAR.match(text, at))


def _entry(match: Match) -> Iterator[Found]:
    return _node(match["key"], match.string, match.end(), len(match["indent"]))


def _explicit_entry(match: Match) -> Iterator[Found]:
    return _node(match["key"], match.string, match.end(), len(match["indent"]), listed=True)


def _secret_data(match: Match) -> Iterator[Found]:
    """Whatever its key, each value of a Kubernetes Secret is one."""
    text, indent = match.string, match["indent"]
    before, after = text[max(match.start() - 4000, 0) : match.start()], text[match.end() :][:65536]
    document = before.rpartition("\n---")[2] + after.partition("\n---")[0]
    if re.search(rf"(?m)^(?:{indent}|{indent[2:]}- )kind: Secret\b", document):
        for line in _lines_under(text, match.end(), len(indent)):
            if member := _MEMBER.match(text, line.start("text")):
                yield from _node("password", text, member.end(), len(line["indent"]), listed=True)


def _long_value(match: Match) -> Iterator[Found]:
    if (kind := type_of_label((match["key"],))) in SECRETS:
        yield from labelled_in(
            kind or "", match.string, *match.span("long" if match["long"] else "lines")
        )


def _list(match: Match) -> Iterator[Found]:
    kind, at = type_of_field((match["key"],)), match.end()
    while kind and (item := _ITEM.match(match.string, at)):
        at = item.end()
        # `password: [redacted by Kim]` is a remark, and `users = [kim, lee]` is code.
        if not item["plain"] or (kind not in SECRETS and "=" not in match[0]):
            yield from _scalar_of(kind, item)


def _scalar_of(kind: str, item: Match) -> Iterator[Found]:
    group = next(name for name, text in item.groupdict().items() if text is not None)
    if not re.match(r"\*\w+\Z|\w+: ", item["plain"] or ""):
        yield from labelled_in(kind, item.string, *item.span(group))


def _line(match: Match) -> Iterator[Found]:
    key, value = match["key"], match["value"]
    kind = type_of_field((key,))
    if not kind or kind == MAYBE_HOST or _CODE.search(value):
        return
    if not type_of_label((key,)):
        for item in re.compile(r"[^\s,]+").finditer(match.string, *match.span("value")):
            if "," in value or not match["space"] or kind.startswith(SEVERAL) or " " in value:
                yield from labelled_in(DOUBTFUL + kind.lstrip(SEVERAL), match.string, *item.span())
        return
    # In `PGPASSWORD=fake psql -l`, a command follows.
    first, *rest = value.split()
    # Words after a random key, or in lower case after an account, are a sentence that goes on.
    if kind in SECRETS and re.fullmatch(r"(?=.*\d)[\w+/=-]{20,}", first):
        return
    if kind == "USERNAME" and "," not in value and rest and rest[0].islower() and is_word(rest[0]):
        return
    command = key.isupper() and not match["space"] and rest
    if command and (
        is_public(rest[0]) or not is_word(rest[0]) or re.search(r"[ ](?:[-.~\\]|\S*[/|>])", value)
    ):
        return
    if rest and kind in (*SECRETS, "PERSON", ACTOR, "USERNAME", "ORGANIZATION", "LOCATION", *_IDS):
        yield from labelled_in(kind, match.string, *match.span("value"))


def _section(match: Match) -> Iterator[Found]:
    """Under a section's name the syntax is sure, so a secret is all that its line holds."""
    text, at = match.string, match.end()
    while entry := _IN_SECTION.match(text, at):
        at = entry.end()
        if entry["key"] and (kind := type_of_label((entry["key"],))) in SECRETS:
            group = "long" if entry["long"] else "value"
            if entry[group] and (entry["long"] or entry[group][0] not in "\"'[{|>&!"):
                yield from labelled_in(kind or "", text, *entry.span(group))


_IN_SECTION = re.compile(
    r"""\n(?: (?P<indent>[ \t]*+)(?P<key>[\w.][\w. -]{0,80}+)\t*+[=:][ \t]*+
              (?: (?P<quotes>\"{3}|'{3})(?P<long>(?s:.){1,8192}?)(?P=quotes)
                | (?P<value>(?:\S|[ \t]++(?=[^\s\#;])
                     |[ \t\r]*+\n(?P=indent)[ \t]++(?=[^\s\#;][^=:\n]*+$))++) )?
              [^\n]*+
            | [ \t]*+(?:[\#;][^\n]*+|\r?$) )""",
    re.VERBOSE | re.MULTILINE,
)
_IDS = (*PERSONAL_NUMBERS, "PHONE_NUMBER")
_KEY = LABEL_TRIGGER + r"""(?:e?[sn]|s?_?list)?\\?["']?"""

BLOCK_RULES = (
    Rule(
        "settings-secret",
        trigger=r"kind: secret",
        pattern=r"^(?P<indent>[ ]{0,40}+)(?:data|stringData):(?=[ \r]*+$)",
        read=_secret_data,
        examples=("stringData:\n  dsn: «PASSWORD:a b»\nkind: Secret\n---\ndata:\n  mode: fast",),
    ),
    Rule(
        "settings-section",
        trigger=r"(?m)^\[[\w .:\"/-]+\][ \r]*\n",
        pattern=r"""^\[[\w .:"/-]{1,100}+\][ \r]*+$""",
        read=_section,
        examples=(
            "[db]\n; old\npwd : «PASSWORD:this or (that)\n  and more» ; x\nmode = read only\n"
            "secret = '''\n«AUTH_TOKEN:f4ke»\n'''",
        ),
    ),
    Rule(
        "settings-explicit-key",
        trigger=r"\? [^\n]+\n *:\s",
        pattern=r"""(?<!\S)\?[ ]["']?(?P<key>[\w. -]{2,80}+)["']?[ ]*+(?:\#[^\n]*+)?\r?\n
                    (?P<indent>[ ]{0,200}+):(?:[ \t]++(?:-[ ])?|(?=\r?\n))""",
        read=_explicit_entry,
        examples=(
            "? password\n: «PASSWORD:a b»\n? mode\n: fast\n? token\n: >-\n  «AUTH_TOKEN:f4ke»",
        ),
    ),
    Rule(
        "settings-long-value",
        trigger=_KEY + r"""[ ]*=(?:[ ]*(?:"{3}|'{3})|[^\n]*\S ?\\\r?\n)""",
        # In TOML's triple quotes, or continued as in Java's properties. A shell's has a space.
        pattern=r"""^[ \t]{0,40}+(?P<key>[\w.-]{2,80}+)[ ]{0,20}+=[ ]{0,20}+
                    (?: (?P<quotes>\"{3}|'{3})(?P<long>(?s:.){1,8192}?)(?P=quotes)
                      | (?P<lines>(?:[^\s\\]{1,500}+\\\r?\n[ \t]*+){1,100}+\S++) )""",
        read=_long_value,
        examples=("pwd = '''\n«PASSWORD:a b»\n'''\ndb.pass=«PASSWORD:fa\\\n  ke»\nmode=a\\\n  b",),
    ),
    Rule(
        "settings-entry",
        trigger=_KEY
        + r"""[ ]?:(?:[ ]+(?:[&!|>*#"']|\S+ +\S|\S+\r?\n +[^\s:]+(?: |\r?\n|$))|[ ]*\r?\n)""",
        pattern=r"""^(?P<indent>[ ]{0,200}+(?:-[ ]{1,8}+){0,3}+)["']?
                    (?P<key>[\w.-]{2,80}+(?:[ ]\w{1,20}+(?=:[ ]++[|>&!]))?)["']?
                    [ ]?:(?:[ \t]++|(?=\r?\n))""",
        read=_entry,
        examples=(
            "api_key: >-\n  «AUTH_TOKEN:f4ke\n  more»\nmode: >-\n  fast\n",
            "users:\n- «USERNAME:kim»  # lead\n- name: «USERNAME:lee»\n  shell: zsh\n",
            "base: &pw «PASSWORD:fraca»\ndb:\n  password: *pw\n",
            "password:\n  min_length: 12\nsecrets:\n  - db_password\nusers: 15\n",
        ),
    ),
)
RULES = (
    Rule(
        "settings-list",
        trigger=_KEY + r"[ ]*[:=][ ]*(?:[&!]\S+ )*\[",
        pattern=rf"""(?<![\w.-])(?P<key>[\w.-]{{2,80}}+)\\?["']?[ ]{{0,20}}+[:=][ ]{{0,20}}+
                     {_PROPERTIES}{{0,2}}+\[""",
        read=_list,
        examples=(
            "passwords: [«PASSWORD:fraca», '«PASSWORD:a, b»']\n"
            '{"users": [\n  "«USERNAME:kim»",\n  "«USERNAME:lee»"\n], "tokens": [12, 40]}',
        ),
    ),
    Rule(
        "settings-line",
        trigger=r"(?m)^[ \t]*[\w. -]*" + _KEY + r"[ \t]*=[ \t]*[^\s=]+[ ,]+\S",
        pattern=r"""^[ \t]{0,40}+(?P<key>[\w.-]{2,80}+(?:[ ]\w{1,20}+){0,2}+)
                    (?P<space>[ \t]{0,40}+)=[ \t]{0,40}+
                    (?P<value>[^\s"'=\[{<](?:\S|[ ]++(?=[^\s\#;])){1,500}+)
                    (?=[ \t]*+(?:[\#;]|\r?$))""",
        read=_line,
        examples=(
            "pwd = «PASSWORD:two words!» ; old\nadmin users = «USERNAME:kim», «USERNAME:nokafor»",
            "password = read_line(tty) or default\nPGPASSWORD=fake psql -l",
        ),
    ),
)
