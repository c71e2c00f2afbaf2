"""A row's date and language, as its own content gives them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache
from typing import Any

from ..formats.base import Record
from .templates import leaves

UNDETERMINED = "und"

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?P<y>(?:19|20)\d\d)"
_NO_MONTH = r"(?P<d>1[3-9]|[23]\d)"
# `03/04/2026` is left alone, since it is two days.
_DATES = [
    re.compile(rf"(?i)(?<![\w.-]){pattern}(?!\.?\d)")
    for pattern in (
        rf"{_YEAR}[-/.](?P<m>\d\d)[-/.](?P<d>\d\d)",
        rf"(?P<d>\d\d?)[ /-]{_MONTH}[ /-]{_YEAR}",
        rf"{_MONTH} +(?P<d>\d\d?),? (?:[\d:]{{8}} (?:[A-Z]{{3,4}} )?)?{_YEAR}",
        rf"(?P<d>\d\d)\.(?P<m>\d\d)\.{_YEAR}",
        rf"{_NO_MONTH}[/-](?P<m>\d\d?)[/-]{_YEAR}",
        rf"(?P<m>\d\d?)[/-]{_NO_MONTH}[/-]{_YEAR}",
    )
]
_TIME_FIELD = re.compile(r"(?i)time|date|\bts\b|created|detected|found|seen|\bdata\b")
# These tell of a vendor's advisory, and not of the record.
_NOT_ITS_OWN = re.compile(r"(?i)publi|plugin|nvt|patch|birth|expir|valid|update")
_LEAST_CONFIDENCE = 0.4
_SAMPLE = 1200


def date_in(text: str) -> str | None:
    found = (
        (match.start(), day)
        for p in _DATES
        for match in p.finditer(text, 0, 4000)
        for day in _day(match)
    )
    return min(found, default=(0, None))[1]


def _day(match: re.Match[str]) -> Iterator[str]:
    month = match["m"].lower()
    with suppress(ValueError):
        number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
        yield date(int(match["y"]), number, int(match["d"])).isoformat()


def date_of(record: Record) -> str | None:
    for path, text, _ in leaves(record):
        if len(text) < 50 and _TIME_FIELD.search(path) and not _NOT_ITS_OWN.search(path):
            if seconds := re.fullmatch(r"(1\d{9})(?:\d{3}|\d{6}|\.\d+)?", text):
                return datetime.fromtimestamp(int(seconds[1]), UTC).date().isoformat()
            if day := date_in(text):
                return day
    return None


@cache
def _identifier() -> Any:
    from py3langid import langid

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)


def languages() -> set[str]:
    return {UNDETERMINED, *_identifier().nb_classes}


def language_of(text: str) -> str:
    """By its plain words, which stand between spaces."""
    words = re.findall(
        r"(?<!\S)[^\W\d_]+(?=[,.;!?。，]?(?!\S))|[\u3040-\u9fff]+", text[: 4 * _SAMPLE]
    )
    language, confidence = _identifier().classify(" ".join(words)[:_SAMPLE]) if words else ("", 0)
    return str(language) if confidence >= _LEAST_CONFIDENCE else UNDETERMINED
