"""Values that follow their own name: `key=value`, `Key: value`, JSON and markup inside text."""

import re
from collections.abc import Iterator

from ....schemas.labels import (
    ACTOR,
    LABEL_TRIGGER,
    MAYBE_HOST,
    PERSONAL_NUMBERS,
    SECRETS,
    SERVER,
    surely,
    type_of_label,
)
from ..labels import as_letters, labelled_in
from ..rule import BLANK, Found, Match, Rule, before
from ..vocabulary import all_generic, is_common, is_generic, is_unheard_of
from .accounts import looks_chosen
from .passwords import is_pass_phrase
from .people import FULL_NAME
from .settings import YAML_MARKS

_LONGEST = 2048
# Matched against the reversed text before a separator.
_LABEL_BACKWARDS = re.compile(
    r"""[ \t.*]*+\]?["'`]?\\*+(?:\)[^()\n]{1,30}\([ ]?)?([\w.$-]++(?:[ ][\w.]++){0,5})"""
)
_QUOTED = re.compile(
    r"""(?:[Nbru](?=["']))?(\\*+["'`])((?:(?<=\w)''(?=[\w ])|(?!\1)(?:\\.|[^\n]))*+)\1"""
)
_CODE = re.compile(
    r"[\w.]+[(\[].*|(?:e|this|self|req|request|document|window|os|process|config)\.\w+\.[\w.]+"
)
_BRACED = re.compile(r'\{([^{}"\n]{4,}+)\}(?=;|$)')
_LIST = re.compile(r"\[([^\[\]\n{}]*+)\]")
_AFTER_EQUALS = re.compile(
    r"""(?:[^\s"'&;<>\\]|[&;](?![\w .-]{1,40}=|(?:echo|export|cd|set|unset|sudo)\s|\s|$|amp;)"""
    r"""|\\(?![nrt"'])|['"<>](?=[^\W_]))*+"""
)
_IN_CONNECTION_STRING = re.compile(r"""[^\s;"'=<>]{1,40}+(?:[ ][^\s;"'=<>]{1,40}+){1,5}(?=[;"'])""")
_REST_OF_LINE = re.compile(r"(?m)(\w{1,40}+)(?:[ ]\w{1,40}+){1,7}(?=[ \r]*+$)")
_TO_LINE_END = re.compile(r"[^\n\r\t|]*+")
_FIELD_END = re.compile(r"""[ ]{2}|[,;]\s|\.\s|\s\(|\s<|[ \t][\w.-]+[:=]|\s-\s|\s\#|\\[nr]|</""")
_ON_NEXT_LINE = re.compile(r"\r?\n[ \t]*+([^\s:=]++)[ \t\r]*+$", re.MULTILINE)
_FLOW_KEY = re.compile(r"(?:\{|\{[^{}]*(?:\{[^{}]*\}[^{}]*)?,)\s*[\w.-]+[ ]?\Z")
_FLOW_VALUE = re.compile(r"(?:[^\s,{}\[\]():]|:(?![ ])|[ ](?=[^\s,}#])){1,500}+(?=\s*[,}])")
# Groups that hold digits, with a month or a few letters before and among them.
_GROUP = r"(?=[\w./-]{0,40}\d)\w++(?:[./-]\w++)*+"
_NUMBER = re.compile(
    rf"(?:[A-Z][^\W\d]{{0,8}}\.?[ ])?{_GROUP}"
    rf"(?:[.,]?[ ](?:(?:de[ ])?[^\W\d]{{3,10}}\.?[ ](?:de[ ])?(?=\d{{4}}\b))?{_GROUP}){{0,7}}"
    r"(?:[ ][A-Z]\b)?"
)
_WITH_SPACES = (
    "PERSON",
    ACTOR,
    "ORGANIZATION",
    "LOCATION",
    "COORDINATES",
    "SSID",
    "PHONE_NUMBER",
    "PORT",
    "IBAN",
    "CREDIT_CARD",
)
_SETTING = re.compile(
    r"FILE|PATH|DIR|UR[LI]|AGENT|ROL[E_]|TYPE|TIPO|MODE|POLI[CT]|HASHER|ALGO|ENCOD|SCHEME|FORMAT"
    r"|PATTERN|REGEX|FIELD|HEADER|PREFIX|TABLE|CLASS|MODEL|FILTER|ATTR|SCOPE|SHELL|LANG|EXPIR|TTL"
)


def _assignment(match: Match) -> Iterator[Found]:
    label = _LABEL_BACKWARDS.match(before(match, 90)[::-1])
    entity_type = label and type_of_label((label[1][::-1],))
    if not label or not entity_type or entity_type == MAYBE_HOST:
        return
    text, start = match.string, match.end()
    # `define('DB_USER', 'x')` is a pair, and `('user', 'host')` a list of names.
    if match[0][0] == "," and not _is_pair(label, text[start : start + 60]):
        return
    if match[0][0] == "-" and entity_type not in SECRETS:
        return  # `client -> server` is a direction.
    limit = start + _LONGEST
    if match[0][0] == ":" and (marks := YAML_MARKS.match(text, start, limit)):
        start = marks.end()
        if marks["indirect"] is not None:
            return  # The value is elsewhere, and `settings-entry` follows it there.
    if entity_type in SECRETS and (below := _ON_NEXT_LINE.match(text, start, limit)):
        if looks_chosen(below[1]):
            yield from labelled_in(entity_type, text, *below.span(1))
        return
    if match[0] == "=" and text.startswith("`", start) and before(match, 1).isupper():
        return  # A shell runs it.
    if match[0] == ":" and re.search(r"(?:\A|\n)#[ \w]++(?::\w++){2,}\Z", before(match, 90)):
        return  # A comment names a file's columns.
    if quoted := _QUOTED.match(text, start, limit):
        start, end = quoted.span(2)
    elif listed := _LIST.match(text, start, limit):
        start, end = listed.span(1)
        lone = looks_chosen(listed[1]) and not re.search(r"[\s,]", listed[1])
        if entity_type in SECRETS and '"' not in listed[1] and not lone:
            return
    elif entity_type == "PASSWORD" and (braced := _BRACED.match(text, start, limit)):
        start, end = braced.span(1)
    elif text[start : start + 1] in ("{", "[", "=", BLANK):
        return
    elif in_flow := match[0][0] == ":" and _in_flow(match, start):
        end = in_flow.end()
    elif entity_type == "PASSWORD" and (phrase := _pass_phrase(match)):
        end = phrase.end()
    else:
        end = _unquoted_end(match, start, entity_type, limit)
        if text.startswith(": ", end) and type_of_label((text[start:end],)):
            return  # `imap-login: Login: …` has a label where its value would be.
        if match[0][0] == "-" and not looks_chosen(text[start:end]):
            return
        if "=" not in match[0] and _is_caption(label, text[start:end], entity_type):
            return
    if quoted or _is_setting(match, end):
        entity_type = surely(entity_type, label[1][::-1])
    yield from labelled_in(entity_type, text, start, end)


def _is_setting(match: Match, end: int) -> bool:
    """Whether the line is a key and a value, and no more. `Password: required` is prose."""
    if match.string[end : end + 1] not in ("", "\r", "\n"):
        return False
    line = re.fullmatch(r"[ \t-]*([\w.-]+) ?", before(match, 90).rpartition("\n")[2])
    return bool(line and ("=" in match[0] or not line[1].istitle()))


def _in_flow(match: Match, start: int) -> Match | None:
    """An unquoted value in `{user: kim, password: a b}`, which a comma or a bracket ends."""
    opened = _FLOW_KEY.search(before(match, 300))
    return opened and _FLOW_VALUE.match(match.string, start)


def _pass_phrase(match: Match) -> Match | None:
    """An unquoted password with spaces, where a line's or a setting's end shows how far it goes."""
    preceding = before(match, 60)
    if "=" in match[0] and re.search(r"=[^\n=;]*;[ ]?\w+\Z", preceding):
        return _IN_CONNECTION_STRING.match(match.string, match.end())
    phrase = _REST_OF_LINE.match(match.string, match.end())
    if not phrase or not re.search(r"(?:\A|\n)[ \t>*-]*[\w.-]+(?: \w+){0,2} ?\Z", preceding):
        return None
    # In `PGPASSWORD=fake psql`, a command follows.
    setting = match[0] == "=" and not preceding[-1:].isupper() and not looks_chosen(phrase[1])
    return phrase if setting or (match[0] != "=" and is_pass_phrase(phrase[0])) else None


def _is_pair(label: Match, rest: str) -> bool:
    opens = re.match(r"[\"'][ ]?\(\w", label.string[label.end() :])
    return bool(opens) and not type_of_label((re.split(r"[\"']", rest)[1],))


def _is_caption(label: Match, value: str, entity_type: str) -> bool:
    """`MySQL Server: Optimizer` names a component, and `pass: 14` counts tests."""
    if entity_type == SERVER and value.isalpha():
        starts_line = (
            re.match(r"[ \t>*-]*(?:\n|\Z)", label.string[label.end() :]) and " " not in label[1]
        )
        return not (starts_line and (value.isupper() or value.islower()) and len(value) > 3)
    return label[1].lower().startswith("ssap") and value.isdigit() and len(value) < 4


def _unquoted_end(match: Match, start: int, entity_type: str, limit: int) -> int:
    text = match.string
    in_json = before(match, 1) == '"' and match[0][0] == ":"
    if "=" in match[0] or in_json:
        if match[0] != match[0].rstrip() and before(match, 1) not in ' \t"':
            return start  # `user= host=x`: the value is empty.
        run = _AFTER_EQUALS.match(text, start, limit)
        assert run
        value = re.split(r",[\w.-]+=|,$" + ("|[,}]" if in_json else ""), run[0])[0]
        if entity_type in ("PERSON", ACTOR, "ORGANIZATION") and not in_json:
            name = re.compile(r"(?:[ ][A-Z][^\W\d]++(?![=:])){0,3}").match(text, start + len(value))
            value += name[0] if name else ""
        return start if _CODE.fullmatch(value) else start + len(_trimmed(value, entity_type))
    line = _TO_LINE_END.match(text, start, limit)
    assert line
    value = _FIELD_END.split(line[0], maxsplit=1)[0].rstrip()
    if entity_type == "PORT":
        value = re.split(r"[\])] ", value)[0]
    if entity_type in PERSONAL_NUMBERS and (number := _NUMBER.match(line[0])):
        return start + number.end()
    if entity_type in ("PERSON", ACTOR) and re.fullmatch(rf"\w+, {FULL_NAME}\s*", line[0]):
        value = line[0].rstrip()
    first, _, rest = value.partition(" ")
    if rest and entity_type not in _WITH_SPACES:
        if entity_type == "USERNAME" and re.fullmatch(FULL_NAME, as_letters(value)):
            return start + len(value)
        # A sentence after a colon starts with an ordinary word, and a value does not.
        if all_generic(first) or is_common(first, ("en", "pt")):
            return start
        value = first
    return start + len(_trimmed(value, entity_type))


def _trimmed(value: str, entity_type: str) -> str:
    """Without the punctuation of the text around it."""
    if entity_type == "ORGANIZATION":
        return value.rstrip(",;")
    value = value.rstrip(".,;" if entity_type in SECRETS else ".,;:")
    while value[-1:] in (")", "]", "}", '"', "'") and not re.search(r"[(\[{]", value):
        value = value[:-1]
    return value


def _directive(match: Match) -> Iterator[Found]:
    """A line of a configuration file that has only a space between name and value."""
    entity_type, value = type_of_label((match["name"],)), match["value"]
    if re.fullmatch(r"[^\W\d]+[.,:!)]+", value):
        return  # The end of a sentence.
    if re.fullmatch(r"(?:[A-Z][a-z]+){2,}|[a-z]+(?:_[a-z]+)+", value) and type_of_label((value,)):
        return  # A table's header of two columns.
    if entity_type not in (None, MAYBE_HOST) and (
        looks_chosen(value)
        or is_unheard_of(value)
        or (match["name"].islower() and not is_generic(value) and not is_common(value))
    ):
        yield from value_by_label(match["name"], match, "value")


def _variable(match: Match) -> Iterator[Found]:
    """`SENHA_BANCO`: what follows the label says whose it is, unless it names a setting."""
    value = match["value"]
    plain = value.isalpha() and not is_unheard_of(value)
    if not (
        _SETTING.search(match["rest"])
        or type_of_label((match["rest"],))
        or plain
        or re.match(r"[/.~$]|\w+://|\d+[a-z]{0,3}\Z", value)
    ):
        yield from value_by_label(match["name"], match, "value")


def value_by_label(label: str, match: Match, group: str) -> Iterator[Found]:
    if entity_type := type_of_label((label,)):
        yield from labelled_in(entity_type, match.string, *match.span(group))


def _in_markup(match: Match) -> Iterator[Found]:
    label = match["tag"] or match["name"] or match["cell"] or match["entry"]
    return value_by_label(label, match, "value" if match["value"] is not None else "text")


RULES = (
    Rule(
        "labelled-value",
        trigger=LABEL_TRIGGER + r"""(?: ?\([^()\n]*\))?[\\"'`\]. \t*]*(?:[:=,]|->)""",
        pattern=r"""(?:=>|(?<=[ ])->|:=|=|::[ ]|(?<!:):(?![:/])\*{0,2}
                    |(?<=[\"']),[ ]?(?=[\"'][^\n]{1,200}?[\"']\)))[ \t]*+""",
        read=_assignment,
        by_shape=True,
        examples=(
            "user=«USERNAME:kim» pwd=«PASSWORD:a&b#1» rhost=«HOSTNAME:orion» dport=«PORT:22»",
            '{"apiKey": "«AUTH_TOKEN:f4ke»", "password": "«PASSWORD:a b»", "port": «PORT:22»}',
            "Account Name:\t«USERNAME:kim»\nComputer name : «HOSTNAME:ORION»\n"
            "Senha: «PASSWORD:fraca»",
            "Uid=«USERNAME:app»;Password=«PASSWORD:x!1»;Encrypt=True",
            "Assignee: «PERSON:Kim Okafor»\nCustomer: «ORGANIZATION:Zorvia Foods»",
            "Password expiry: 90 days. User: the attacker can. Server: nginx/1.2 PWD=/tmp",
            "password=******** token=$TOKEN user= host=localhost password: required uid=0",
        ),
    ),
    Rule(
        "labelled-directive",
        trigger=r"(?m)^[ \t]*(?:set )?\S*(?:pass\w*|pw|psk|secret|key|token|user\w*|name"
        r"|host)[ \t]+\S",
        pattern=r"""^[ \t]{0,16}(?:set[ ])?(?P<name>[A-Za-z][\w.-]{1,40}+)[ \t]{1,16}
                    (?:ENC[ ]|[0-9][ ])?
                    ["']?(?P<value>[^\s"';]{1,512}+)["']?;?[ \t\r]*+$""",
        read=_directive,
        examples=(
            'requirepass «PASSWORD:zorvia»\n  set hostname "«HOSTNAME:orion1»"\n'
            "User «USERNAME:nokafor»",
            "Password expired\nUser enumeration\nHost unreachable.",
        ),
    ),
    Rule(
        "variable-with-label-first",
        trigger=r"(?:pass\w*|senha|clave|contrasena|usuario|utente|user|secret\w?|segre[dt]o|token)_"
        r"\w+=",
        pattern=r"""(?<![\w$])(?P<name>PASS(?:WORD|WD)?|SENHA|CLAVE|CONTRASENA|USUARIO|UTENTE|USER
                      |SECRETO?|SEGRE[DT]O|TOKEN)_(?P<rest>[A-Z\d_]{2,60}+)=
                    ["']?(?P<value>[^\s"']{4,512}+)""",
        read=_variable,
        examples=(
            "USUARIO_ERP=«USERNAME:tpv_ventas»\nSENHA_BANCO='«PASSWORD:Fals4#x»'",
            "PASSWORD_MIN_LENGTH=12 TOKEN_URL=https://a/b SECRET_FILE=key_1.pem USER_AGENT=curl_8",
            "PASSWORD_HASHER=argon2id USER_ROLE=read_only SECRET_KEY_BASE=$BASE",
        ),
    ),
    Rule(
        "labelled-variable",
        trigger=r'(?m)^env \w+ \S|name: \S+\s+value: |", ?"value"',
        # In a Dockerfile, in Kubernetes's lists, and in JSON's lists of attributes.
        pattern=r"""(?: ^ENV[ ](?P<name>\w{2,80}+)[ ]
                      | \bname:[ ]["']?(?P<entry>[\w.-]{2,80}+)["']?\s{1,60}+value:[ ]
                      | "(?i:key|name)":[ ]?"(?P<key>[\w.-]{2,80}+)",[ ]?"(?i:value)":[ ]?
                        (?:\{"stringValue":[ ]?)?(?=") )
                    ["']?(?P<value>[^\n"']{1,512}+)""",
        read=lambda match: value_by_label(
            match["name"] or match["entry"] or match["key"], match, "value"
        ),
        examples=(
            "ENV DB_PASSWORD «PASSWORD:fake»\nENV LANG C\n"
            '- name: DB_HOST\n  value: "«HOSTNAME:orion»"\n- name: MODE\n  value: fast',
        ),
    ),
    Rule(
        "labelled-in-markup",
        trigger=LABEL_TRIGGER + r"""(?:["']|:?</(?:t[dh]|key|name)|>| type=| xmlns)""",
        pattern=r"""(?: <(?:key|name)>(?P<entry>[\w. -]{2,80}+)</(?:key|name)>\s{0,40}
                      <(?:string|value|integer)>
                    | <(?P<tag>[\w:.-]{2,40}+)(?:[ ](?i:type|xmlns)[\w:]{0,20}="[^"<>]{0,200}+")?>
                    | <t[dh][^<>]{0,80}>(?P<cell>[\w ]{2,30}+):?[ ]?</t[dh]>\s{0,20}<td[^<>]{0,80}>
                      | \b(?i:name|key)=["'](?P<name>[\w.:\[\] -]{2,60}+)["']
                        (?:[^<>]{0,80}?\bvalue=["'](?P<value>[^"'<>]{1,512}+)["']|>) )
                    (?(value)|(?P<text>[^<>]{1,512}+)(?=</))""",
        read=_in_markup,
        by_shape=True,
        examples=(
            '<password>«PASSWORD:x»</password> <Data Name="TargetUserName">«USERNAME:kim»</Data>',
            "<key>ProxyPassword</key>\n\t<string>«PASSWORD:fake»</string>",
            '<input name="csrf_token" type="hidden" value="«AUTH_TOKEN:f4ke»"> <user>:<password>',
        ),
    ),
)
