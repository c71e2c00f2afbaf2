"""Presidio's recognizers as one more detector, for the paper's three Presidio strategies.

`presidio` runs all of them, and `filtered` those for types in the catalogue. `hybrid` runs the
same as `filtered`, but leaves addresses and URLs to the rules, which read their context.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

from ...schemas.entities import CATALOGUE
from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ...schemas.spans import Evidence, Span
from .domains import registered_domain

_RENAMED = {"IBAN_CODE": "IBAN"}
_LEFT_TO_RULES = {"IP_ADDRESS", "URL", "EMAIL_ADDRESS"}
# Some of its patterns take more than linear time, so a long text is read in windows.
_WINDOW = 2000
_OVERLAP = 300


@cache
def _analyzer() -> Any:
    try:
        import spacy
        from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
        from presidio_analyzer.nlp_engine import SpacyNlpEngine
        from presidio_analyzer.predefined_recognizers import EmailRecognizer
    except ImportError:
        raise UsageError(
            "This strategy needs Presidio. Install scanveil's `presidio` extra."
        ) from None

    # A tokenizer is all that it needs here. Left to itself it would download a spaCy model.
    words = spacy.blank("en")
    engine = SpacyNlpEngine([{"lang_code": "en", "model_name": "blank"}])
    engine.nlp = {"en": _WithLemmas(words)}
    registry = RecognizerRegistry()
    registry.load_predefined_recognizers(["en"], engine)
    registry.remove_recognizer("SpacyRecognizer")
    for recognizer in registry.recognizers:
        if isinstance(recognizer, EmailRecognizer):
            # Its own check downloads the list of public suffixes.
            recognizer.validate_result = _has_public_domain
    return AnalyzerEngine(registry, nlp_engine=engine, supported_languages=["en"])


def _has_public_domain(address: str) -> bool:
    return registered_domain(address.rpartition("@")[2]) is not None


class _WithLemmas:
    """Presidio looks for context among lemmas, which a bare tokenizer leaves empty."""

    def __init__(self, words: Any) -> None:
        self._words = words
        self.vocab = words.vocab

    def __call__(self, text: str) -> Any:
        document = self._words(text)
        for token in document:
            token.lemma_ = token.lower_
        return document


class Presidio:
    def __init__(self, settings: Settings) -> None:
        self._threshold = settings.score_threshold
        offered = {name: _RENAMED.get(name, name) for name in _analyzer().get_supported_entities()}
        named = {*settings.entities, *settings.preserve_entities}
        if unknown := sorted(named - settings.known_types() - set(offered.values())):
            raise UsageError(f"Unknown entity type {', '.join(unknown)}. See `scanveil entities`.")
        wanted = set(offered.values()) - ({"DATE_TIME"} - named)
        if settings.strategy != "presidio":
            wanted &= CATALOGUE.keys() - (
                _LEFT_TO_RULES if settings.strategy == "hybrid" else set()
            )
        self._types = {name: ours for name, ours in offered.items() if ours in wanted}

    def find(self, text: str) -> Iterator[Span]:
        for at in range(0, max(len(text) - _OVERLAP, 1), _WINDOW - _OVERLAP):
            results = _analyzer().analyze(
                text[at : at + _WINDOW], "en", list(self._types), score_threshold=self._threshold
            )
            for found in sorted(results, key=lambda r: (r.start, r.end, -r.score, r.entity_type)):
                kind = self._types[found.entity_type]
                yield Span(at + found.start, at + found.end, kind, "presidio", Evidence.MODEL)
