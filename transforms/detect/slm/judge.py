"""Decides which of a language model's proposals become known names.

A wrong name is replaced everywhere, so a proposal must occur in the text, look like its type, be
more than public words and pass the critic.
"""

import re
from collections.abc import Iterator, Sequence

from ..domains import registered_domain
from ..names import Name, names_from
from ..rules.people import without_plain_ends
from ..vocabulary import is_common, is_generic, is_public
from .kinds import ACCOUNT, BRAND, COMPANY, EMAIL, HOST, PASSWORD, PERSON, TOKEN, Candidate, Kinds
from .passages import excerpt, has_own_words, place_of
from .prompts import Backend

# Whether these go is for the rules and the policy to say.
_NOT_A_NAME = re.compile(
    r"""(?i) (?:CVE|CWE|CAPEC|RFC|MS\d\d)-?\d[\d-]* | CVSS.* | .*://.*
      | v?\d{1,3}(?:\.\d{1,3}){1,3}(?:[:/]\d+)? | [0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*(?:/\d+)?
      | \d{4}-\d\d-\d\d(?:[T ].*)? | \d\d?[./-]\d\d?[./-]\d{4}""",
    re.VERBOSE,
)


def names_in(
    chunks: Sequence[str], backend: Backend, prompts: Sequence[Kinds], languages: tuple[str, ...]
) -> Iterator[Name]:
    confirmed: set[str] = set()
    for chunk in chunks:
        proposals = [found for kinds in prompts for found in backend.find(chunk, kinds)]
        for proposal in dict.fromkeys(proposals):
            if not (place := _place(proposal, chunk)):
                continue
            text = " ".join(chunk[slice(*place)].split())
            candidate = _plausible(proposal._replace(text=text), languages)
            if candidate is None or text in confirmed:
                continue
            context = excerpt(chunk, *place)
            if backend.confirms(candidate, context):
                confirmed.add(text)
                for name in names_from(candidate.kind.type, text):
                    yield name._replace(inferred=True, context=context)


def _place(proposal: Candidate, chunk: str) -> tuple[int, int] | None:
    text = proposal.text if proposal.kind in (PASSWORD, TOKEN) else proposal.text.strip(" .,:;'\"`")
    if len(text) > 2 and text[0] == text[-1] and text[0] in "'\"`":
        text = text[1:-1]
    place = place_of(text, chunk)
    return without_plain_ends(chunk, *place) if place and proposal.kind == PERSON else place


def _plausible(proposal: Candidate, languages: tuple[str, ...]) -> Candidate | None:
    text = proposal.text
    if not has_own_words(text) or _NOT_A_NAME.fullmatch(text):
        return None
    # A model is more often right that a string is private than about what it is.
    kind = next((kind for kind in (proposal.kind, EMAIL, ACCOUNT, PERSON) if kind.fits(text)), None)
    words = re.findall(r"[^\W_]+", text)
    if kind is None or (kind in (PERSON, COMPANY, BRAND) and is_public(words[0])):
        return None
    if kind == HOST and is_public((registered_domain(text) or "").partition(".")[0]):
        return None
    ordinary = all(is_generic(word) or is_common(word, languages) for word in words)
    if ordinary and words[-1].islower() and kind in (COMPANY, BRAND):
        return None
    # A brand is also replaced inside other words, which an ordinary word must not be.
    return Candidate(text, COMPANY if ordinary and kind == BRAND else kind)
