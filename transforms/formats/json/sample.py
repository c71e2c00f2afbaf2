"""Looks through a whole file for a template's fields, without reading all of it as JSON."""

from ahocorasick_rs import BytesAhoCorasick

from ....schemas.paths import FieldPath
from ....schemas.policies import recognize, telling_keys
from ..base import Editor
from ..common.blocks import Block
from .syntax import Stack
from .walk import Walk


class Sampler:
    """Reads the first and the last block, and each in which a telling key first appears."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._paths: set[FieldPath] = set()
        self._look_for([f'"{key}"'.encode() for key in telling_keys()])

    def _look_for(self, keys: list[bytes]) -> None:
        self._keys, self._automaton = keys, BytesAhoCorasick(keys)

    def wants(self, block: Block) -> bool:
        if found := {at for at, _, _ in self._automaton.find_matches_as_indexes(block.data)}:
            self._look_for([key for at, key in enumerate(self._keys) if at not in found])
        return bool(found) or block.start == 0 or block.last

    def recognizes(self, data: bytes, stack: Stack) -> bool:
        walk = Walk(data, self._editor, 1)
        walk.edited(stack)
        self._paths.update(walk.paths())
        return bool(recognize(self._paths).recognize)
