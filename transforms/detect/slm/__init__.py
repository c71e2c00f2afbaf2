from collections.abc import Iterable, Sequence

from ....schemas.settings import Settings
from ..names import Name

MARK = "\x00"


def check(settings: Settings) -> None:
    raise NotImplementedError


def chunks(text: str) -> Iterable[str]:
    raise NotImplementedError


def names_in(texts: Sequence[str], settings: Settings) -> Iterable[Name]:
    raise NotImplementedError
