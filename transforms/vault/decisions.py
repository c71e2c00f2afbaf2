"""The queue of uncertain findings, and how an operator's decisions reach later runs."""

from collections.abc import Iterable, Sequence

from ...schemas.settings import Settings
from ...schemas.suspects import Suspect
from ..detect.brands import BRAND
from ..detect.known import KnownName
from .review import Item, Review


def queue_uncertain(
    review: Review, known: Sequence[KnownName], suspects: Iterable[Suspect], project: str
) -> None:
    """The guesses to review, which were replaced meanwhile. Likely accounts are left out."""
    review.put(Item(s.value, s.type, s.context, project=project) for s in suspects if s.replaced)
    review.put(
        Item(name.text, name.type, name.context, project=project)
        for name, _ in known
        if name.context and (name.type != "USERNAME" or name.text in name.context)
    )
    if project:
        # What an earlier job has guessed comes from the vault now, as if it were certain.
        guesses = {name.text.lower() for name, _ in known if name.inferred or name.type == BRAND}
        review.put(
            Item(item.text, item.type, project=project)
            for item in review.items()
            if item.decision != "replace" and item.text.lower() in guesses
        )


def applying(settings: Settings, review: Review) -> list[Item]:
    """All decisions to replace, and the project's to keep. The user's own lists win over both."""
    terms = (term for terms in settings.word_list.values() for term in terms)
    named = {t.lower() for t in (*settings.allow_list, *settings.brand, *settings.pins, *terms)}
    decided = sorted(item for item in review.items(decided=True) if item.text.lower() not in named)
    # A decision to replace ends those to keep, so one that is there is the later.
    kept = [item for item in decided if item.project and item.project == settings.project]
    texts = {item.text.lower() for item in kept}
    return kept + [i for i in decided if i.decision == "replace" and i.text.lower() not in texts]


def with_decisions(settings: Settings, items: Iterable[Item]) -> Settings:
    allowed, brands, pins = list(settings.allow_list), list(settings.brand), dict(settings.pins)
    words = {kind: list(terms) for kind, terms in settings.word_list.items()}
    for item in items:
        if item.decision == "keep":
            allowed.append(item.text)
        else:
            (brands if item.type == BRAND else words.setdefault(item.type, [])).append(item.text)
            pins |= {item.text: item.substitute} if item.substitute else {}
    changed = {"allow_list": allowed, "brand": brands, "pins": pins, "word_list": words}
    return Settings.model_validate(dict(settings) | changed)
