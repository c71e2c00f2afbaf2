"""The queue of uncertain findings, and how an operator's decisions reach later runs."""

from collections.abc import Iterable

from ...schemas.settings import Settings
from ..detect.known import KnownName
from .review import Item
from .state import State


def uncertain(known: Iterable[KnownName]) -> Iterable[Item]:
    """The guesses to review, which were replaced meanwhile. Likely accounts are left out."""
    return (
        Item(name.text, name.type, name.context)
        for name, _ in known
        if name.context and (name.type != "USERNAME" or name.text in name.context)
    )


def with_decisions(settings: Settings, state: State) -> Settings:
    """Decisions join the user's own lists, which win where the two disagree."""
    with state.vault() as vault, vault.review() as review:
        items = list(review.items(decided=True))
    allowed, brands, pins = list(settings.allow_list), list(settings.brand), dict(settings.pins)
    words = {kind: list(terms) for kind, terms in settings.word_list.items()}
    named = {
        text.lower() for text in (*brands, *pins, *(t for terms in words.values() for t in terms))
    }
    for item in sorted(items):
        if item.text.lower() in named or item.text in allowed:
            continue
        if item.decision == "keep":
            allowed.append(item.text)
        elif item.decision == "replace":
            (brands if item.type == "BRAND" else words.setdefault(item.type, [])).append(item.text)
            pins |= {item.text: item.substitute} if item.substitute else {}
    changed = {"allow_list": allowed, "brand": brands, "pins": pins, "word_list": words}
    return Settings.model_validate(dict(settings) | changed)
