"""Cuts text into passages: the fewest lines that keep each value together with its context.

Detection works passage by passage, and text files are only split between passages. So where a
file is split never changes what is found in it.
"""

import re

# A line that ends like this is completed by the next one.
_DANGLING = re.compile(
    r"""(?: [:=,!\\>"'(|\[-]
      | \b(?: versions? | vers[ãa]o | ports? | portas? | users? | usu[áa]rio | password | senha
            | account | members | membros | host | name | login | as | with | and | or | to
            | through | before | of | the | on | is | was | by | de | da | do | dos | e
            | por ) )\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# A line break that an unindented line follows. Blank lines go with the passage before them.
_BREAK = re.compile(r"\n(?=[^\s|])")
_LONG = 1 << 15
# Under such a heading, lines belong together up to the next blank one.
_LIST_HEADING = re.compile(
    r"(?:credentials?|credenciais|logins?|accounts?|password)\W{0,4}\Z", re.I
)


def passage_starts(text: str) -> list[int]:
    starts = [0]
    in_list = False
    for line_break in _BREAK.finditer(text):
        end = line_break.start()
        before = text[max(end - 80, 0) : end]
        ending = before.rstrip()[-16:]
        if in_list and "\n" in before[len(before.rstrip()) :]:
            in_list = False
        if ending[-1:] in ":>" and _LIST_HEADING.search(ending):
            in_list = True
        if not (in_list or _DANGLING.search(ending)) or (
            end - starts[-1] > _LONG and ending[-1:] not in "!="
        ):
            starts.append(end + 1)
            in_list = False
    return starts


def last_passage_end(text: str) -> int:
    """Where the last passage of a text that may go on starts, or 0."""
    starts = passage_starts(text)
    # Prose runs on over its line ends, so the end of a paragraph is the better cut.
    paragraphs = (at for at in reversed(starts) if text.endswith(("\n\n", "\n\r\n"), 0, at))
    # The items of a YAML list need the key above them.
    unlisted = (at for at in reversed(starts) if text[at : at + 2] not in ("- ", "-"))
    return next(paragraphs, next(unlisted, 0))
