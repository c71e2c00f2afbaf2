"""Runs a file's bytes through the engine, in this process and without Beam."""

import importlib
import io
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple
from unittest import mock

import pytest
from scanveil.schemas.errors import UnreadableInput
from scanveil.schemas.policy import Policy
from scanveil.schemas.settings import Settings
from scanveil.transforms.engine.batches import File
from scanveil.transforms.engine.engine import Engine, Rewritten
from scanveil.transforms.engine.site import with_site
from scanveil.transforms.pseudonyms.keys import Key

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
    editor: Rewritten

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


class InMemory(NamedTuple):
    name: str
    data: bytes
    topic: None = None

    def open(self):
        return io.BytesIO(self.data)


def engine(**options):
    return Engine(with_site(Settings(strategy="regex", **options)), Key(KEY.encode()))


def veil(data, name, *, piece=1 << 20, block=None, **options):
    """`options` are fields of `Settings`."""
    data, out = data.encode() if isinstance(data, str) else data, io.BytesIO()
    working = engine(**options)
    file = File.open(InMemory(name, data), working.settings)
    with blocks_of(block):
        file = file._replace(pieces=file.split(piece))
        rewritten, _ = working.run(file, out)
    return Veiled(out.getvalue(), file.format, len(file.pieces), rewritten)


def rejection(data, name, **options):
    """Why the whole file is refused, as the operator reads it."""
    with pytest.raises(UnreadableInput) as raised:
        veil(data, name, **options)
    return str(raised.value)
