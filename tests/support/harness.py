"""Runs a file's bytes through the real passes, in this process and without Beam."""

import importlib
import io
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple
from unittest import mock

import pytest
from scanveil.schemas.errors import UnreadableInput
from scanveil.schemas.policy import Policy
from scanveil.schemas.settings import Settings
from scanveil.transforms.detect.known import KnownNames, settle
from scanveil.transforms.detect.scanner import Scanner
from scanveil.transforms.engine.base import Surroundings
from scanveil.transforms.engine.discover import Discovery, Learner
from scanveil.transforms.engine.probe import choose_policy
from scanveil.transforms.engine.rewrite import Replacer, Rewriting
from scanveil.transforms.formats.sniff import sniff
from scanveil.transforms.pseudonyms.keys import Key
from scanveil.transforms.pseudonyms.tokens import Pseudonymizer

from support import KEY, shapes, token

IP = "10.20.30.41"
IP_TOKEN = token("IP_ADDRESS", IP)

_BLOCK_SIZES = (
    "common.blocks.BLOCK_BYTES",
    "csv.format._BLOCK_BYTES",
    "json.format._BLOCK_BYTES",
    "common.wrappers.BLOCK_BYTES",
    "xml.syntax._BLOCK_BYTES",
)


class Veiled(NamedTuple):
    data: bytes
    format: Any
    pieces: int
    editor: Rewriting

    @property
    def text(self):
        return self.data.decode()

    @property
    def shapes(self):
        return shapes(self.text)

    def records(self):
        return list(self.format.records(io.BytesIO(self.data)))


@contextmanager
def constants(values):
    """Sets constants of the format modules, named as `module.NAME`."""
    with ExitStack() as stack:
        for path, value in values.items():
            module, name = path.rsplit(".", 1)
            imported = importlib.import_module(f"scanveil.transforms.formats.{module}")
            stack.enter_context(mock.patch.object(imported, name, value))
        yield


def blocks_of(size):
    return constants(dict.fromkeys(_BLOCK_SIZES, size) if size else {})


def policy(fields, default="keep"):
    return Policy.model_validate({"default": default, "fields": fields})


def rewriting(chosen, settings=None, names=()):
    settings = settings or Settings(strategy="regex")
    scanner = Scanner(settings, KnownNames(settle(names, settings.lang)))
    return Rewriting(chosen, Replacer(scanner, _pseudonymizer(settings.slug_length)))


@cache
def _pseudonymizer(slug_length):
    return Pseudonymizer(Key(KEY.encode()), slug_length=slug_length, exact_values=False)


def veil(data, name, *, piece=1 << 20, block=None, **options):
    """`options` are fields of `Settings`."""
    data = data.encode() if isinstance(data, str) else data
    settings = Settings(strategy="regex", **options)
    file_format = sniff(io.BytesIO(data), name, settings)
    chosen = choose_policy(settings, file_format, io.BytesIO(data))
    with blocks_of(block):
        pieces = list(file_format.split(io.BytesIO(data), piece, drops=chosen.drops))

        def edit(editor):
            for part in pieces:
                stream = io.BytesIO(data)
                stream.seek(part.start)
                yield from file_format.edit(stream, part, editor)

        discovery = Discovery(chosen, Learner(Scanner(settings), None, settings))
        discovery.surroundings = Surroundings(settings)
        with suppress(UnreadableInput):
            list(edit(discovery))
        editor = rewriting(chosen, settings, discovery.names)
        editor.surroundings = Surroundings(settings)
        return Veiled(b"".join(edit(editor)), file_format, len(pieces), editor)


def rejection(data, name, **options):
    """Why the whole file is refused, as the operator reads it."""
    with pytest.raises(UnreadableInput) as raised:
        veil(data, name, **options)
    return str(raised.value)
