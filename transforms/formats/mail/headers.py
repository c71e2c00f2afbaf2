"""Edits the value of one mail header, by what its name says of it."""

import re
from collections.abc import Iterator, Sequence
from email.utils import quote

from ....schemas.spans import Edit, apply_edits
from ..base import Editor, Field
from ..common.runs import merged
from .words import WORD, HeaderText, one_line

# A token replaces a whole address, and needs a domain for mail programs to parse it.
_NO_DOMAIN = "@pseudonym.invalid"
_ADDRESSES = re.compile(
    r"(?i)(?:(?:x-)?(?:original|resent|envelope|apparently)-|x-)?"
    r"(?:from|to|b?cc|sender|reply-to|return-path|message-id)"
    r"|(?:delivered|errors|in-reply|mail-followup|mail-reply|return-receipt"
    r"|disposition-notification)-to|references|content-id"
)
_MAILBOX_PART = re.compile(
    rf"""<(?P<angled>[^<>]*+)> | \((?P<comment>[^()]*+)\)
       | (?P<phrase>(?:{WORD}|"(?:[^"\\]|\\.)*+"?|[^<>(),;"])++)""",
    re.VERBOSE | re.DOTALL,
)
_BESIDE_NAME = re.compile(r"""(["()\[\]|<>/]|\\.|\s(?:-|via)\s|:\s|^\s*'|'\s*$)""")
_TOKEN = re.compile(r"\[([A-Z][A-Za-z0-9_]*)\]")
# Relays that go by a single word, which no rule would take for a host.
_RELAY = re.compile(
    r"(?i)(?:(?<!invoked )\b(?:from|by)\s+|\b[eh][eh]lo[= ]|\((?![eh][eh]lo )(?=[\w-]+ \[))"
    r"([a-z][\w-]*+)(?=\s*+[(;)\[]|\s+(?:by|with|via|id|for)\b|\s*$)"
)
# A signature names its signer to anyone who has the public key, and a digest confirms guesses.
_SIGNATURE = re.compile(r"(?:^|;)\s*(?:bh?|keydata)\s*=\s*([A-Za-z0-9+/=\s]*[A-Za-z0-9+/=])")
_OPAQUE = re.compile(r"^\s*(?:\d:)?([A-Za-z0-9+/]{32,}+(?:\s+[A-Za-z0-9+/]++)*+\s*={0,2})\s*$")


def edit_header(name: str, raw: str, field: Field, editor: Editor, eol: str) -> str:
    if _ADDRESSES.fullmatch(name):
        return _MAILBOX_PART.sub(lambda part: _edit_part(name, part, field, editor, eol), raw)
    value = HeaderText(raw)
    edits = _edits(editor, field, value.text)
    for label, found in _labelled(name.lower(), value.text):
        inner = editor.field((name, label), {})
        edits = merged(edits, _edits(editor, inner, found[1], found.start(1), count=0))
    return value.splice(edits, eol)


def edit_address(raw: str, field: Field, editor: Editor) -> str:
    value = HeaderText(re.sub(rf"(?<=\w){re.escape(_NO_DOMAIN)}(?![\w.-])", "", raw)).text
    if not (edits := without_brackets(_edits(editor, field, value))):
        return raw
    new = one_line(apply_edits(value, edits))
    if "@" in new or "@" not in HeaderText(raw).text:
        return new
    return new.rstrip() + _NO_DOMAIN + new[len(new.rstrip()) :]


def without_brackets(edits: Sequence[Edit]) -> list[Edit]:
    return [Edit(start, end, _TOKEN.sub(r"\1", text)) for start, end, text in edits]


def _edits(editor: Editor, field: Field, text: str, at: int = 0, count: int = 1) -> list[Edit]:
    at += len(text) - len(text.lstrip())
    edits = editor.edit(field, text.strip(), count)
    return [Edit(start + at, end + at, new) for start, end, new in edits]


def _labelled(name: str, text: str) -> Iterator[tuple[str, re.Match[str]]]:
    if name.endswith("received"):
        yield from (("host", relay) for relay in _RELAY.finditer(text))
    elif name.endswith(("-signature", "arc-seal", "autocrypt", "autocrypt-gossip")):
        yield from (("token", signature) for signature in _SIGNATURE.finditer(text))
    elif name != "subject" and (opaque := _OPAQUE.match(text)):
        yield "token", opaque


def _edit_part(name: str, part: re.Match[str], field: Field, editor: Editor, eol: str) -> str:
    kind = part.lastgroup or 0
    raw = part[kind]
    if kind == "angled" or (kind == "phrase" and "@" in re.sub(rf'{WORD}|"[^"]*"', "", raw)):
        new = edit_address(raw, field, editor)
    else:
        value = HeaderText(raw)
        edits = merged(
            _people(name, value.text, editor), _edits(editor, field, value.text, count=0)
        )
        new = value.splice(
            without_brackets(edits), eol, _quoted if kind == "phrase" and '"' not in raw else str
        )
    return (
        part[0][: part.start(kind) - part.start()] + new + part[0][part.end(kind) - part.start() :]
    )


def _people(header: str, text: str, editor: Editor) -> Iterator[Edit]:
    at = 0
    for number, run in enumerate(_BESIDE_NAME.split(text)):
        if number % 2 == 0 and run.strip():
            # A single word is as often a role or a brand.
            label = "full name" if len(run.split()) > 1 else "display name"
            yield from _edits(editor, editor.field((header, label), {}), run, at)
        at += len(run)


def _quoted(text: str) -> str:
    """A revealed name may hold a comma, which would start another address."""
    return f'"{quote(text)}"' if re.search(r'[,;:<>@"]', text) else text
