"""Lines that say nothing of the matter: legal notices, footers of mail, and tables of contents."""

import re
from collections.abc import Iterable, Iterator

from .blocks import Block

# Each starts a notice, which runs to the end of its paragraph.
_NOTICE = re.compile(
    r"""(?i)\W*(?: confidentiality\ not(?:ice|e) | disclaimer:
      | aviso\ (?:legal|de\ confidencialidade?)
      | (?:the\ information\ (?:contained\ )?in\ )?this\ (?:e-?mail|message|communication)\b.{0,80}
        \b(?:is|are|be|contains?)\ (?:(?:strictly|legally|private|proprietary|and|or|and/or),?\ )*
        (?: intended\ (?:only|solely) | (?:confidential|privileged)
            (?=\W*$ | [.,;] | \ (?:and|or|information|material|to)\b) )
      | if\ you\ (?:are\ not\ the\ intended|(?:have\ )?received\ this\ \S+\ in\ error)
      | est[ae]\ (?:mensage?m|e-?mail|mensaje|correo)\b.{0,80}
        \b(?:é|são|es|son|informa\w+)\ (?:\w+mente\ )?(?:confidencia|privilegiad)
      | diese\ (?:e-?mail|nachricht)\b.{0,80}\b(?:ist|sind|enthält|enthalten|kann)[ ]
        (?:streng\ )?vertraulich(?:\b|e\ (?:und|oder|info))
      | ce\ (?:message|courriel)\b.{0,80}\b(?:est|sont|informations)\ (?:\w+ment\ )?confidentiel
      | permission\ is\ hereby\ granted | the\ software\ is\ provided\ .as\ is
      | licensed\ under\ the\ apache | this\ program\ is\ free\ software )""",
    re.VERBOSE,
)
_LINE = re.compile(
    r"""(?i)\W*(?: sent\ from\ my\ .{3,30} | enviado\ d[oe]\ m(?:eu|i)\ .{3,30}
      | get\ outlook\ for\ .{3,30}
      | to\ unsubscribe\b.{0,200} | unsubscribe(?:\ here | \ from\ .{3,40})?(?:\W+\S+)?
      | (?:copyright|©).{0,100}all\ rights\ reserved.{0,40}
      | please\ consider\ the\ environment.{0,60}
      | continue[sd]\ (?:on\ next|from\ previous)\ page\W*
      | .{3,200}?(?:\ ?\.){6,}+\ *\d{1,4} )\s*""",
    re.VERBOSE,
)
_LONGEST_LINE, _LONGEST_NOTICE = 300, 1500


def without_boilerplate(blocks: Iterable[Block], dropped: list[int]) -> Iterator[Block]:
    """Adds the number of lines that it leaves out to `dropped[0]`."""
    room = 0
    for block in blocks:
        text = block.text
        if block.label or block.element or not text.strip():
            room = 0
        elif room < len(text) and _NOTICE.match(text):
            room = _LONGEST_NOTICE
        is_notice, room = room >= len(text) > 0, max(room - len(text), 0)
        if is_notice or (not block.label and len(text) < _LONGEST_LINE and _LINE.fullmatch(text)):
            dropped[0] += 1
        else:
            yield block
