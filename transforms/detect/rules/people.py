"""People and organizations, where the text leaves no doubt. The model finds the rest."""

import re
from collections.abc import Iterator

from ..phrases import fold
from ..rule import Found, Match, Rule, after, before, groups
from ..vocabulary import (
    ALSO_NAMES,
    all_generic,
    given_names,
    is_common,
    is_generic,
    is_listed,
    is_plain,
    is_public,
    is_unheard_of,
)

_UPPER = "A-ZÀ-ÖØ-ÞĀ-Ž"
_WORD = rf"[{_UPPER}][^\W\d_][\w\u0300-\u036f'’-]{{0,30}}+"
_PARTICLE = "(?:d[aeio]s?|van|von|der|den|del|la|le|bin|al)"
FULL_NAME = rf"{_WORD}(?:[ ](?:{_PARTICLE}[ ]){{0,2}}(?:[{_UPPER}]\.[ ])?{_WORD}){{0,4}}"
_LETTERS = re.compile(r"[a-z\u0300-\u036f]+")
_NEXT_WORD = re.compile(
    rf"[ ](?:(?i:{_PARTICLE})[ ])?"
    rf"((?:[^\W\d_]|[\u0300-\u036f]){{2,30}}+(?:['’-][^\W\d_]{{2,30}}+)*+)"
)
_NOT_A_PERSON_BEFORE = re.compile(r"(?i)(?:[\w./\\@=-]|\b(?:s[ãa]o|sant?[ao]?|saint|st\.?)[ ])\Z")
_NOT_A_PERSON_AFTER = re.compile(r"(?i)[\w@/=(]|[.-]\w| the ripper")
_PERSON_BEFORE = re.compile(
    r"(?i)\b(?:by|with|ask|call|contact|told|thanks|hi|hey|por|com|pel[oa]|procurar"
    r"|obrigad[oa]|pr[ao]|para"
    r"|(?:conta|senha|máquina|e-?mail|notebook|celular|acesso) d[oa]),?[ ](?:[oa][ ])?\Z"
)
_PORTUGUESE = re.compile(
    r"(?i)\b(?:que|não|para|com(?<!\.com)|foi|uma?|d[ae]|na|está|já|e|\w{3,}(?:ou|iu|ei))\b"
)
_TALKED_TO = re.compile(
    r"(?i)\b(?:avis(?:ei|amos|ar|e)|(?:fal|convers|confirm)\w{1,4} com|lig\w{1,5} para"
    r"|ped(?:i|imos|ir)(?: para)?|pergunt\w{1,4}|orient(?:ei|amos)) \Z"
)
_DOES_AS_PEOPLE_DO = re.compile(
    r" (?:me |nos |já |não )?(?:disse|falou|clicou|ligou|reclamou|comentou|relatou|esqueceu"
    r"|digitou|pediu|abriu (?:um|o) chamado|está de férias|vai ver)\b"
)
_GIVEN_ENDING = re.compile(r"(?:[ie][lr]son|[aeiy]{2}[lr]?ton|ilton|aldo|ilene|eide|ilda)\Z")
_LEGAL_FORM = (
    r"(?:Ltda|LTDA|Ltd|LLC|LLP|Inc|GmbH|PLC|plc|Pty[ ]Ltd|Limited|Corp|Corporation|S\.A"
    r"|S/A|S\.p\.A|S\.r\.l|B\.V|EIRELI)"
)


def without_plain_ends(text: str, start: int, end: int) -> tuple[int, int]:
    """Leaves out words such as `Dear` and `Thanks` at either end of a name."""
    words = list(re.compile(r"\S+").finditer(text, start, end))
    for side in (0, -1):
        while words and is_plain(word := words[side][0].strip(".,:;")):
            neighbour = words[-2 if side else 1][0] if len(words) > 1 else word
            if word.lower() in ALSO_NAMES and not is_generic(neighbour):
                break
            words.pop(side)
    if not words:
        return start, start
    return words[0].start(), words[-1].start() + len(words[-1][0].rstrip("'’"))


def _people(match: Match) -> Iterator[Found]:
    for found in groups(match):
        start, end = without_plain_ends(match.string, found[0], found[1])
        if start < end and not all_generic(match.string[start:end]):
            yield start, end, "PERSON"


def _with_given_name(match: Match) -> Iterator[Found]:
    text = match.string
    folded = fold(text)
    if text.isascii() and given_names().isdisjoint(_LETTERS.findall(folded)):
        return
    end = 0
    for word in _LETTERS.finditer(folded):
        start = word.start()
        preceding = text[max(start - 16, 0) : start]
        if start < end or not _is_given(word[0]) or _NOT_A_PERSON_BEFORE.search(preceding):
            continue
        end = word.end()
        while (more := _NEXT_WORD.match(text, end)) and end - start < 60:
            if not _continues_name(text[start : word.end()], more[1]):
                break
            end = more.end()
        alone = (text[start].isupper() or len(word[0]) > 4) and _PERSON_BEFORE.search(preceding)
        if (end > word.end() or alone) and not _NOT_A_PERSON_AFTER.match(text, end):
            yield start, end, "PERSON"


def _is_given(folded: str) -> bool:
    return (folded if folded.isascii() else re.sub("[\u0300-\u036f]", "", folded)) in given_names()


def _continues_name(first: str, word: str) -> bool:
    if is_generic(word) and word.lower() not in ALSO_NAMES:
        return False
    if first.islower():
        odd = first.isascii() and is_unheard_of(word) and not is_listed(word, ("es", "it", "fr"))
        return word.islower() and (_is_given(fold(word)) or odd)
    return word.isupper() if first.isupper() else word[0].isupper() and not word.isupper()


def _is_person_after_article(match: Match) -> bool:
    """Portuguese puts an article before a person's name, as it does before a product's."""
    name, preceding, following = match["PERSON"], before(match), after(match)
    if is_generic(name) or not name.istitle() or _NOT_A_PERSON_AFTER.match(following):
        return False
    if match["title"]:
        return _is_given(fold(name)) or not is_common(name, ("en", "pt"))
    if not _PORTUGUESE.search(f"{preceding} {following}"):
        return False
    if _is_given(fold(name)):
        return True
    human = _TALKED_TO.search(preceding) or _DOES_AS_PEOPLE_DO.match(following)
    return bool(human or _GIVEN_ENDING.search(name)) and not is_common(name, ("en", "pt"))


def _institution(match: Match) -> Iterator[Found]:
    words = match[0].split()
    kind_last = re.search(r"(?:University|College|Hospital|Bank|Union)\Z", match[0])
    if kind_last and is_plain(words[0]):
        words = words[1:]
    named = words[:-1] if kind_last else words[1:]
    # A town's name can be made of ordinary words.
    of_place = re.match(r"(?:Prefeitura|Universidade)\b.* d[aeo]s? \S+ \S", match[0])
    if of_place or not (all_generic(" ".join(named)) or any(map(is_public, named))):
        yield match.end() - len(" ".join(words)), match.end(), "ORGANIZATION"


def _company(match: Match) -> Iterator[Found]:
    start, _ = without_plain_ends(match.string, *match.span("name"))
    words = match.string[start : match.end("name")].split()
    licence = re.search(
        r"(?i)copyright|\(c\)|©", match.string[max(match.start() - 30, 0) : match.end()]
    )
    if (
        words
        and not licence
        and not is_public(words[0].strip(","))
        and not all_generic(match["name"])
    ):
        yield start, match.end(), "ORGANIZATION"


RULES = (
    Rule(
        "name-before-address",
        trigger=r" ?[<(\[]\S+@",
        pattern=rf"""(?<![\w'’-])(?: "(?P<PERSON>[^"\n@<>]{{3,60}})"
                     | (?P<PERSON_2>(?:{_WORD},[ ])?{FULL_NAME}) )
                    [ ]?[<(\[](?:mailto:|sips?:)?[\w.+'-]{{1,64}}+@""",
        read=_people,
        examples=("From: «PERSON:Kim da Silva» <k@acme.com>", "Security Team <soc@acme.com>"),
    ),
    Rule(
        "name-after-title",
        trigger=r"\b(?:mrs?|ms|dra?|sra?|profa?|herrn?|frau|mme|madame|monsieur|sig|ra|dott|ssa|dhr"
        r"|mevr\w*|heer)\.? ",
        pattern=rf"""\b(?:Mrs?|Ms|Dra?|Sra?|Profa?|Herrn?|Frau|Mme|Madame|Monsieur|Sig\.(?:ra)?
                     |Dott\.(?:ssa)?|[Dd]hr|[Mm]evr(?:ouw)?|de[ ]heer)\.?[ ](?:Dr\.[ ])?
                     (?P<PERSON>{FULL_NAME})""",
        read=_people,
        examples=("ask Dr. «PERSON:Okafor» or Sra. «PERSON:Ana Lins»", "Ms Windows"),
    ),
    Rule(
        "given-name",
        trigger=r"[a-z\x80-\xff]{2},? [a-z\x80-\xff]",
        pattern=r"(?s)\A.+",
        read=_with_given_name,
        by_shape=True,
        examples=(
            "ask «PERSON:Nair Bonfim», «PERSON:PEDRO DA SILVA» or «PERSON:ana zorvia» and falar "
            "com «PERSON:Wagner».",
            "São Paulo, Santa Maria, Alice and Bob, Adam Optimizer, the ben file",
        ),
    ),
    Rule(
        "name-after-article",
        trigger=r"(?:\b(?:[oa]|d[oa]|ao|dona|seu)|\xc3\xa0) (?-i:[A-Z]|\xc3)",
        pattern=rf"""(?<![\w'’/-])(?:(?P<title>[Dd]ona|o[ ]seu)|[OoAaà]|d[oa]|ao)[ ]
                     (?P<PERSON>(?>{_WORD}))(?![ ]v?\d|[ ][{_UPPER}])""",
        confirm=_is_person_after_article,
        examples=(
            "a «PERSON:Camila» disse que o «PERSON:Jadilson» e a dona «PERSON:Zuleica» já saíram",
            "Avisei o «PERSON:Tibúrcio», e o Financeiro disse que o Zabbix falhou.",
            "It is a Victoria sponge",
        ),
    ),
    Rule(
        "institution",
        trigger=r"univers|faculdade|college|col\S+gio|school|institut|ban[ck]|hospital|cl\S+nica"
        r"|prefeitura|cooperativa|funda|union|grupo|tribunal",
        pattern=rf"""(?<![\w'’-])(?P<ORGANIZATION>
                      (?:Universi(?:dade|ty)|Faculdade|Colégio|Instituto|Banco|Hospital|Clínica
                        |Prefeitura|Cooperativa|Fundação|Grupo|Tribunal)
                        (?:[ ](?:(?:d[aeo]s?|of)[ ])?{_WORD}){{1,5}}
                      | (?:{_WORD}[ ]){{1,3}}(?:University|College|Hospital|Bank
                      |Credit[ ]Union)\b )""",
        read=_institution,
        examples=(
            "no «ORGANIZATION:Hospital São Zorvia» e o Banco de Dados; The «ORGANIZATION:Zorvia "
            "Bank»",
        ),
    ),
    Rule(
        "company",
        trigger=r" (?:ltd|ll[cp]|inc|gmbh|plc|limited|corp|s[./][apr]|b\.v|eireli)",
        pattern=rf"""(?<![\w'’-])(?P<name>{_WORD}
                     (?:[ ](?:(?:&|d[aeo]s?|e)[ ])?
                       (?!{_LEGAL_FORM}\b){_WORD}){{0,5}}),?[ ]{_LEGAL_FORM}\b
                         (?:(?<=\.[A-Za-z])\.)?""",
        read=_company,
        examples=(
            "for «ORGANIZATION:Zorvia Foods Ltd» and «ORGANIZATION:Águia Têxtil S.A.»",
            "Oracle Corporation",
        ),
    ),
)
