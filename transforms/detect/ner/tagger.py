"""Runs a token-classification model. It needs no Beam."""

import json
import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....schemas.errors import RunFailed, UsageError
from .conversion import can_convert
from .device import choose_device
from .in_torch import TorchNetwork
from .models import Model
from .on_cpu import OnnxNetwork

_LONGEST_WINDOW = 256
_TEXTS_PER_CHUNK = 2048
_WORD = re.compile(r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*")
_WITHIN_A_NAME = re.compile(r"[ ]?[-'’.&_]?[ ]?")


class Entity(NamedTuple):
    start: int
    end: int
    type: str
    score: float


class _Token(NamedTuple):
    margin: int
    """Its distance from the nearer end of its window. More context gives the better answer."""
    end: int
    type: int
    score: float


class Tagger:
    def __init__(self, model: Model, device: str = "auto") -> None:
        device = choose_device(device)
        try:
            self._tokenizer = _tokenizer(model.folder)
            self.network: OnnxNetwork | TorchNetwork = (
                OnnxNetwork(model)
                if device == "cpu" and can_convert(model.folder)
                else TorchNetwork(model, device)
            )
        except RunFailed:
            raise
        except Exception as error:
            raise UsageError(f"Cannot load the model in {model.folder}: {error}") from None
        self.device, self.precision = device, self.network.precision
        self._types = list(dict.fromkeys([None, *model.types]))
        # Adds up the probabilities of B-X and I-X.
        self._by_type = np.eye(len(self._types))[[self._types.index(t) for t in model.types]]
        self._lock = threading.Lock()

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        """The entities of each text. A long one is read whole, in overlapping windows."""
        chunks = [
            list(texts[at : at + _TEXTS_PER_CHUNK]) for at in range(0, len(texts), _TEXTS_PER_CHUNK)
        ]
        # The tokenizer works on later chunks while the model runs. Both let go of the interpreter.
        with self._lock, ThreadPoolExecutor(1) as ahead:
            tokenized = zip(chunks, ahead.map(self._tokenizer.encode_batch, chunks), strict=True)
            return [found for chunk, encoded in tokenized for found in self._tag(chunk, encoded)]

    def _tag(self, texts: list[str], encoded: list[Any]) -> list[list[Entity]]:
        windows = [(n, w) for n, first in enumerate(encoded) for w in (first, *first.overflowing)]
        tokens: list[dict[int, _Token]] = [{} for _ in texts]
        for n, chances in self.network.predict([window.ids for _, window in windows]):
            if np.isnan(chances := chances @ self._by_type).any():
                raise RunFailed(
                    f"The model's scores in {self.precision} are not numbers, so names would be "
                    "missed. Its weights are damaged, or it needs --device cpu."
                )
            seen, offsets = tokens[windows[n][0]], windows[n][1].offsets
            best = zip(chances.argmax(1).tolist(), chances.max(1).tolist(), strict=True)
            for at, ((start, end), (kind, score)) in enumerate(zip(offsets, best, strict=False)):
                margin = min(at, len(offsets) - at)
                if end > start and (start not in seen or margin > seen[start].margin):
                    seen[start] = _Token(margin, end, kind, score)
        return [self._entities(text, seen) for text, seen in zip(texts, tokens, strict=True)]

    def _entities(self, text: str, tokens: dict[int, _Token]) -> list[Entity]:
        """A word takes the label of its first piece, so no entity ends inside a word."""
        covering = {at: token for start, token in tokens.items() for at in range(start, token.end)}
        entities: list[Entity] = []
        for word in _WORD.finditer(text):
            token = covering.get(word.start())
            if token is None or (kind := self._types[token.type]) is None:
                continue
            entity = Entity(*word.span(), kind, round(token.score, 2))
            last = entities[-1] if entities else None
            if (
                last
                and (last.type == kind or text[last.end : entity.start] == "-")
                and _WITHIN_A_NAME.fullmatch(text, last.end, entity.start)
            ):
                entities[-1] = last._replace(end=entity.end, score=max(last.score, entity.score))
            else:
                entities.append(entity)
        return entities


def _tokenizer(folder: Path) -> Any:
    """Importing transformers takes seconds, so it is left for the vocabularies that need it."""
    import tokenizers

    if (folder / "tokenizer.json").exists():
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    elif (folder / "vocab.txt").exists() and (folder / "tokenizer_config.json").exists():
        given = json.loads((folder / "tokenizer_config.json").read_bytes())
        tokenizer = tokenizers.BertWordPieceTokenizer(
            str(folder / "vocab.txt"),
            lowercase=given.get("do_lower_case", True),
            strip_accents=given.get("strip_accents"),
        )
    else:
        from transformers import AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    config = json.loads((folder / "config.json").read_bytes())
    # RoBERTa spends two positions on padding.
    window = min(_LONGEST_WINDOW, config.get("max_position_embeddings", 512) - 2)
    tokenizer.no_padding()
    tokenizer.enable_truncation(window, stride=window // 4)
    return tokenizer


_taggers: dict[tuple[Model, str], Tagger] = {}
_loading = threading.Lock()


def shared_tagger(model: Model, device: str) -> Tagger:
    """One for each process, however many threads and stages ask."""
    with _loading:
        if (model, device) not in _taggers:
            _taggers[model, device] = Tagger(model, device)
        return _taggers[model, device]
