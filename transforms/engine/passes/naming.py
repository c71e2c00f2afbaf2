"""Notes which host name goes with which address, as a scan or a DNS answer says."""

import re
from collections.abc import Iterable, Sequence

from ....schemas.paths import FieldPath
from ....schemas.settings import Settings
from ....schemas.spans import Edit
from ...detect.sharing.events import hosts_with_addresses
from ...formats.base import Record
from ..fields import Handling
from .base import Pass

_HOST, _ADDRESS = r"((?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)\.?", r"(\d{1,3}(?:\.\d{1,3}){3})"
_BETWEEN = r"(?:[ \t]*+[(\[]|[ \t]++(?:\d+[ \t]+)?(?:(?:IN[ \t]+)?A|has address|is)[ \t]++)"
_NAME_FIRST = re.compile(rf"(?<![\w.@-]){_HOST}{_BETWEEN}{_ADDRESS}")
_ADDRESS_FIRST = re.compile(rf"(?<![\w.]){_ADDRESS}[ \t]*+\({_HOST}\)")


class Naming(Pass):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pairs: set[tuple[str, str]] = set()

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        self.pairs.update(_NAME_FIRST.findall(text))
        self.pairs.update((host, address) for address, host in _ADDRESS_FIRST.findall(text))
        return ()

    def take_events(self, events: Iterable[Record]) -> None:
        for event in events:
            self.pairs.update(hosts_with_addresses(event))
