"""Recognizes the tokens of an earlier run, so that a second one changes nothing."""

import re
from functools import cached_property, lru_cache

from ...schemas.entities import TYPE_PATTERN, short_name
from ...schemas.settings import Settings
from .rule import BLANK
from .shapes import any_digits

# Apart, each starts with a literal, which `re` finds many times quicker than a choice.
_BRACKET = re.compile(r"\[[A-Z][A-Z0-9_]*+[\]a-f]")
_SLUG = re.compile(r"_(?<=[A-Z0-9]_)[0-9a-f]{8}")


class OwnTokens:
    def __init__(self, settings: Settings) -> None:
        types = "|".join(sorted(settings.known_types()))
        slug = f"_[0-9a-f]{{{settings.slug_length}}}" if settings.slug_length else ""
        # Only names get tokens without brackets, and a chosen password can look like one.
        bare = max(settings.slug_length, 8)
        names = "|".join(sorted(map(short_name, settings.known_types())))
        short = rf"\[(?:{names})_[0-9]{{1,9}}\]|" if settings.trains else ""
        self._own = re.compile(
            rf"{short}\[(?:{types})\]|\[{TYPE_PATTERN}{slug}\]"
            rf"|(?:{types})_[0-9a-f]{{{max(bare, 16)}}}"
        )
        self._token = re.compile(
            rf"{short}\[(?:(?:{types})(?:_[0-9a-f]{{1,64}})?"
            rf"|[A-Z][A-Z0-9_]{{0,63}}_[0-9a-f]{{8,64}})\]"
            rf"|(?:{types})_(?:[0-9a-f]{{{bare}}}|[0-9a-f]{{16}}|[0-9a-f]{{64}})(?![0-9a-f])"
            r"(?:@pseudonym\.invalid)?"
        )
        self._may_be_in_once = lru_cache(maxsize=1 << 14)(self._may_be_in)

    def is_own(self, text: str) -> bool:
        """Whether a run with these settings, under any key, could have written this value."""
        return self._own.fullmatch(text) is not None

    def looks_like_one(self, text: str) -> bool:
        return self._token.fullmatch(text) is not None

    def blanked(self, text: str) -> str:
        if _has_sign(text):
            return self._token.sub(lambda token: BLANK * len(token[0]), text)
        return text

    def may_be_in(self, shape: str) -> bool:
        return self._may_be_in(shape) if len(shape) > 1000 else self._may_be_in_once(shape)

    def _may_be_in(self, shape: str) -> bool:
        return bool(_has_sign(shape) and self._with_any_digits.search(shape))

    @cached_property
    def _with_any_digits(self) -> re.Pattern[str]:
        return re.compile(any_digits(self._token.pattern))


def _has_sign(text: str) -> bool:
    return bool(("[" in text and _BRACKET.search(text)) or ("_" in text and _SLUG.search(text)))
