"""Decides which of a model's entities become known names.

Models that learnt from news take products for companies and algorithms for people, and a wrong
name is replaced everywhere. So an entity needs the words around it on its side.
"""

import re
from collections.abc import Iterable, Iterator

from ..lexicon import GIVEN_NAMES, Listed, is_frequent_name, is_name, is_term, lists_of
from ..names import Name, names_from
from ..phrases import fold
from ..rules.people import FULL_NAME, without_plain_ends
from ..scorer.features import cues_of
from ..vocabulary import (
    all_generic,
    given_names,
    is_common,
    is_generic,
    is_listed,
    is_plain,
    is_public,
    is_unheard_of,
)
from .models import PROPER_NOUNS
from .tagger import Entity

_SURE = 0.9
_REACH = 400
_LOWER = re.compile(r"\b[a-zà-ÿ]{3,}\b")
_NAME_RUN = re.compile(rf"(?<![\w'’-]){FULL_NAME}")
_TECHNICAL_AFTER = re.compile(
    r"""(?:['’]s)?[ -](?: attacks? | oracles? | algorithm | ciphers? | curves? | hash
        | key[ ]exchange
        | (?:primality[ ])?tests?\b | signatures\b | tree | filter | cod(?:e|ing) | encoding
        | protocol | vulnerabilit | exploit | botnet
        | ransomware | malware | trojan | worm | plugin | module | library | framework | component
        | function | parser | extension | driver | package | daemon | versions?\b | before[ ]\# )
      | [ ]?[<>]=?[ ]\# | \( | [_/\\=]\w | \.[a-z] | ::""",
    re.IGNORECASE | re.VERBOSE,
)
_TECHNICAL_BEFORE = re.compile(
    r"(?i)\b(?:ataque|attaque|attacco|algoritm[oe]|algorithme|cifra|or[áa]culo|curvas?|teorema) "
    r"d[ei] \Z"
)
_CATEGORY_BEFORE = re.compile(
    r"(?i)\b(?:categor\w+|classifica\w+|t[iy]p[oe]|status|estado|situa\w+|priori\w+|impacto?"
    r"|severi\w+|motivo|reason|causa|cause|fila|queue): ?\Z"
)
_TOOL = re.compile(r"(?i)john the ripper|cain (?:and|&) abel")
_LINKING_WORD = re.compile(r"(?i) (?:por|pel[ao]|para|com|em|by|for|with|to|from) ")
# How vendors name the groups that they track.
_THREAT_GROUP = re.compile(
    r" (?:Bear|Panda|Kitten|Spider|Chollima|Typhoon|Blizzard|Sleet|Sandstorm|Tempest)\Z"
)
_ARTICLE = re.compile(r"(?i)d(?:ie|as|em)|[sk]?eine?[mnrs]?|zu[mr]|im|vom")
_ADVISORY = re.compile(
    r"""(?i) vulnerabilit | \bprone[ ]to | \bflaws?\b | \battackers?[ ](?:to|can|could|may)
        | denial[ ]of[ ]service | overflow | \bversions?\b | \b(?:before|through|prior[ ]to)[ ]\#
        | [<>]=?[ ]\# | copyright | licen[sc]e | advisory | \bpatch""",
    re.VERBOSE,
)
_INSTITUTION = re.compile(
    r"""(?i)\b(?: univers\w+ | faculdade | college | school | escola | col[ée]gio | institut\w+
        | ban[kc]o? | hospital | cl[íi]nica? | prefeitura | minist[ée]?r\w+ | secretaria | tribunal
        | council | county | funda[çc][ãa]o | cooperativa | grupo | holdings? | logistics
        | insurance | seguros | airlines | industries | partners | associates
        | health(?:care)? )\b""",
    re.VERBOSE,
)
_OWNER_BEFORE = re.compile(
    r"""(?i)\b(?: at | (?:owned|operated|managed|hired|employed|engaged|commissioned)[ ]by
        | belong\w*[ ]to | behalf[ ]of | (?:work\w*|assessment|test|report|audit)[ ]for | from
        | (?:network|employee|staff|customer|offices?|subsidiary|ceo|ciso|director)s?[ ]of
        | client | customer | company | supplier | contractor | partner | cliente | empresa
        | fornecedora? | pel[ao] | (?:rede|equipe|funcion[áa]ri[oa]|servidora?|sede)[ ]d[aeo] )
        [ ](?:the[ ])?\Z""",
    re.VERBOSE,
)
_PERSON_BEFORE = re.compile(
    r"""(?i)\b(?: by | with | to | from | and | cc | ask(?:ed)? | call(?:ed)? | contact(?:ed)?
        | told
        | thanks | hi | hey | por | com | para | pel[oa] | ao | e | t[ée]cnic[oa] | analista ),?[ ]
          (?:[oa][ ])?\Z""",
    re.VERBOSE,
)
_PERSON_AFTER = re.compile(
    r"['’]s |,? (?:then |later |also )?"
    r"(?:\w+ed|\w+[oie]u|\w+r[áà]|said|says|wrote|told|sent|found|ran|will|from|disse|fez)\b"
)
_PLACE_BEFORE = re.compile(r"(?i)\b(?:in|at|from|near|em|de|no|na|para)[ ](?:the[ ])?\Z")
_PLACE_AFTER = re.compile(r"[ ](?:office|branch|campus|site|data[ ]?cent|plant|warehouse)")


def names_in(
    segment: str, entities: Iterable[Entity], threshold: float, languages: tuple[str, ...]
) -> Iterator[Name]:
    for entity in entities:
        if entity.score < threshold:
            continue
        if entity.type not in PROPER_NOUNS:
            if len(value := segment[entity.start : entity.end]) > 2 and not is_plain(value):
                yield Name(value, entity.type, True)
        elif noun := _proper_noun(segment, entity, languages):
            context = segment[max(entity.start - 60, 0) : entity.end + 60]
            for name in names_from(entity.type, noun):
                yield name._replace(inferred=True, context=context)


def is_cued(segment: str, start: int, end: int) -> bool:
    """Whether ordinary words are said to be the name of an organization or a place."""
    before, value = segment[max(start - 40, 0) : start], segment[start:end]
    placed = _PLACE_BEFORE.search(before) and Listed.PLACE in lists_of(value)
    owned = _OWNER_BEFORE.search(before) or segment.startswith(("'s ", "’s "), end)
    return bool(placed or owned or _PLACE_AFTER.match(segment, end) or _INSTITUTION.search(value))


def acts(segment: str, start: int, end: int) -> bool:
    """Whether the words around it are those that stand around a person."""
    before = segment[max(start - 40, 0) : start]
    return bool(_PERSON_BEFORE.search(before) or _PERSON_AFTER.match(segment, end))


def could_be_taken(segment: str, start: int, end: int, *, as_person: bool) -> bool:
    """Whether it would become a name, if the model were sure of it."""
    kinds = ("PERSON", "ORGANIZATION", "LOCATION")[not as_person :]
    return any(_proper_noun(segment, Entity(start, end, kind, 1), ("en",)) for kind in kinds)


def _proper_noun(segment: str, entity: Entity, languages: tuple[str, ...]) -> str | None:
    if all_generic(segment[entity.start : entity.end]):
        return None
    # A dump without full stops is one sentence, which each of its names would read again.
    cut = max(entity.start - _REACH, 0)
    segment = segment[cut : entity.end + _REACH]
    entity = entity._replace(start=entity.start - cut, end=entity.end - cut)
    start, end = _whole_name(segment, entity)
    if not (start := _past_foreign_words(segment, start, end, languages)) < end:
        return None
    value, before = segment[start:end], segment[max(start - 40, 0) : start]
    words = re.findall(r"[^\W_]+", value)
    if not words or all_generic(value) or _TECHNICAL_AFTER.match(segment, end):
        return None
    if is_term(value) or _THREAT_GROUP.search(value) or max(map(len, words)) < 2:
        return None
    if re.search(r"[\w][_/\\.]\Z|[$%]\Z", before) or value.islower():
        return None
    if _is_foreign_phrase(segment, start, words, languages) or _TOOL.match(segment, start):
        return None
    if _is_statute(words, before) or (entity.type == "PERSON" and _is_everyday(segment, words)):
        return None
    after_product = is_public(re.split(r"[^\w.]", before.removesuffix(" "))[-1])
    advisory = _ADVISORY.search(segment) is not None
    single = len(words) == 1
    if entity.type == "PERSON":
        acting = acts(segment, start, end)
        if any(map(_is_plain_noun, words[1:-1])) and not (is_name(words[0]) or acting):
            return None  # A message in capitals.
        if not single:
            product = advisory or any(map(is_public, words)) or all(map(is_common, words))
            return (
                value if acting or not product or (entity.score >= _SURE and not advisory) else None
            )
        if value.isupper() or segment.startswith(("=", " #") if advisory else "=", end):
            return None
        common = is_common(value, ("en", "pt") if _is_given(value) else languages)
        if fold(value) not in given_names() and (
            _TECHNICAL_BEFORE.search(before) or (common and _CATEGORY_BEFORE.search(before))
        ):
            return None
        ordinary = advisory or after_product or common
        if acting:
            return value if entity.score >= _SURE or not ordinary else None
        return value if entity.score >= _SURE and not (advisory or after_product) else None
    if is_public(words[0]) or after_product:
        return None
    # A value that is nothing but a name gives the model no clue to its type.
    alone = value == segment.strip("\"',{} ") and all(word.istitle() for word in words)
    if (
        alone
        and not single
        and any(map(is_unheard_of, words))
        and not any(is_generic(word) or is_common(word) for word in words)
    ):
        return value
    if entity.type == "LOCATION":
        placed = _PLACE_BEFORE.search(before) or _PLACE_AFTER.match(segment, end)
        return (
            value
            if placed and entity.score >= _SURE and not (advisory or value.isupper())
            else None
        )
    if _INSTITUTION.search(value) and not single:
        return value
    if advisory or any(map(is_public, words)):
        return None
    owned = _OWNER_BEFORE.search(before) or re.match(r"['’]s ", segment[end : end + 3])
    if single:
        return value if owned and entity.score >= _SURE and not is_common(value) else None
    named = sum(word.istitle() and not is_generic(word) for word in words)
    coined = any(word.istitle() and is_unheard_of(word) for word in words)
    in_prose = len(re.findall(r"\b[a-zà-ÿ]{2,}\b", segment)) > 2
    return value if named and (owned or (in_prose and named > 1 and coined)) else None


def _is_plain_noun(word: str) -> bool:
    return word.istitle() and len(word) > 3 and is_plain(word) and not is_frequent_name(word)


def _is_given(word: str) -> bool:
    return not GIVEN_NAMES.isdisjoint(lists_of(word))


def _is_statute(words: list[str], before: str) -> bool:
    """Its name holds a word such as `Lei` or `Act`, or follows one."""
    near = [*re.findall(r"(\w+) \Z", before), *words]
    others = [word for word in near if "law" not in cues_of(word)]
    # After a word in lower case, as in `code Okonkwo wrote`, it is no title.
    titled = any(word[0].isupper() for word in near if word not in others)
    return titled and not any(_is_given(word) and is_frequent_name(word) for word in others)


def _is_everyday(segment: str, words: list[str]) -> bool:
    """Portuguese and Spanish capitalize offices and acts, which the model takes for people."""
    long = [word for word in words if len(word) > 2]
    everyday = all(lists_of(word) & set("PpSs") and not is_frequent_name(word) for word in long)
    return bool(long) and everyday and not _is_english(segment)


def _is_english(segment: str) -> bool:
    lower = _LOWER.findall(segment)
    return sum(map(is_common, lower)) * 2 > len(lower)


def _is_foreign_phrase(
    segment: str, start: int, words: list[str], languages: tuple[str, ...]
) -> bool:
    """A heading, a cell or a German noun that is made of another language's words alone."""
    others = tuple(name for name in languages if name != "en")
    if any(_is_given(word) or not is_listed(word, others) for word in words):
        return False
    if _is_english(segment):
        return False  # There it stands out as a name.
    german = "de" in others and all(is_listed(word, ("de",)) for word in words)
    opens = (
        len(words) == 1
        and not re.search(r"\w", segment[:start])
        and len(_LOWER.findall(segment)) < 3
    )
    return german or opens


def _past_foreign_words(segment: str, start: int, end: int, languages: tuple[str, ...]) -> int:
    """An English model takes any capital of another language for a name's, and German has many."""
    others = tuple(name for name in languages if name not in ("en", "pt"))
    first = start
    for word in re.compile(r"\S+\s*").finditer(segment, start, end) if others else ():
        text, preceding = word[0].strip(), segment[max(word.start() - 8, 0) : word.start()]
        titled = re.search(r"(?:Herrn?|Frau|Sig\.|Sra?\.|Mme|M\.) \Z", preceding)
        foreign = is_common(text.rpartition("-")[2], others) and not is_common(text)
        # Some articles are given names somewhere.
        if titled or (_is_given(text) and (_is_english(segment) or not _ARTICLE.fullmatch(text))):
            break
        if not (
            foreign or _ARTICLE.fullmatch(text) or _ARTICLE.fullmatch(preceding.split(" ")[-2:][0])
        ):
            break
        start = word.end()
    # Without a sentence in that language around it, a name may well start with one of its words.
    in_sentence = (not is_common(word) for word in re.findall(r"\b[a-zà-ÿ]{2,}\b", segment))
    return start if start == end or any(in_sentence) else first


def _whole_name(segment: str, entity: Entity) -> tuple[int, int]:
    """Models often mark a part of a name, or a name and the ordinary words beside it."""
    start, end = entity.start, entity.end
    if entity.type == "PERSON":
        for run in _NAME_RUN.finditer(segment, max(start - 100, 0), end + 100):
            if run.start() < end and start < run.end():
                first, last = without_plain_ends(segment, *run.span())
                if not any(map(is_public, segment[first:last].split())):
                    start, end = min(start, first), max(end, last)
        # In capitals, nothing shows where the sentence before a name ends.
        for link in _LINKING_WORD.finditer(segment, start, end):
            lead = segment[start : link.start()].split()
            if all(is_listed(w, ("en", "pt")) and fold(w) not in given_names() for w in lead):
                start = link.end()
        start, end = without_plain_ends(segment, start, end)
    # Capitals mark the ends of a name in the scripts that have them.
    words = [w for w in re.compile(r"\S+").finditer(segment, start, end) if not w[0].islower()]
    if (
        entity.type != "PERSON"
        and start == 0
        and len(words) > 1
        and words[1].start() > words[0].end() + 1
        and not _INSTITUTION.match(segment)
    ):
        del words[0]  # It has a capital because it starts the sentence.
    if not words:
        return start, start
    start, end = words[0].start(), words[-1].end()
    return start, end - 2 * segment.endswith(("'s", "’s"), start, end)
