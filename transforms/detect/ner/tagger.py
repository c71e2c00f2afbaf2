"""Runs a token-classification model. It needs torch and transformers, and no Beam."""

import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from ....schemas.errors import RunFailed, UsageError
from .device import OUT_OF_MEMORY, choose_device, place
from .models import Model

_LONGEST_WINDOW = 256
_TEXTS_PER_CHUNK = 2048
_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 32768}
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
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = choose_device(device)
        self.precision = "float16" if self.device == "cuda" else "float32"
        # Sums depend on how they are shared among threads. Workers are what uses more cores.
        torch.set_num_threads(1)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model.folder)
            self._network = transformers.AutoModelForTokenClassification.from_pretrained(
                model.folder, dtype=getattr(torch, self.precision)
            )
        except Exception as error:
            raise UsageError(f"Cannot load the model in {model.folder}: {error}") from None
        place(self._network, self.device)
        # RoBERTa spends two positions on padding.
        positions = getattr(self._network.config, "max_position_embeddings", 512) - 2
        self._window = min(_LONGEST_WINDOW, positions, self._tokenizer.model_max_length)
        self.tokens_per_batch = _TOKENS_PER_BATCH[self.device]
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
            tokenized = zip(chunks, ahead.map(self._windows, chunks), strict=True)
            return [found for chunk, windows in tokenized for found in self._tag(chunk, windows)]

    def _windows(self, texts: list[str]) -> Any:
        return self._tokenizer(
            texts,
            truncation=True,
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )

    def _tag(self, texts: list[str], windows: Any) -> list[list[Entity]]:
        tokens: list[dict[int, _Token]] = [{} for _ in texts]
        for n, chances in self._predict(windows["input_ids"]):
            offsets = windows["offset_mapping"][n]
            seen = tokens[windows["overflow_to_sample_mapping"][n]]
            best = zip(chances.argmax(1).tolist(), chances.max(1).tolist(), strict=True)
            for at, ((start, end), (kind, score)) in enumerate(zip(offsets, best, strict=False)):
                margin = min(at, len(offsets) - at)
                if end > start and (start not in seen or margin > seen[start].margin):
                    seen[start] = _Token(margin, end, kind, score)
        return [self._entities(text, seen) for text, seen in zip(texts, tokens, strict=True)]

    def _predict(self, windows: list[list[int]]) -> Iterator[tuple[int, Any]]:
        """Longest first, so that batches need little padding and memory runs out early or never."""
        import torch

        order = sorted(range(len(windows)), key=lambda n: -len(windows[n]))
        done = 0
        while done < len(order):
            width = len(windows[order[done]])
            batch = order[done : done + max(self.tokens_per_batch // width, 1)]
            try:
                chances = self._forward([windows[n] for n in batch], width)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise RunFailed(OUT_OF_MEMORY) from None
                self.tokens_per_batch = len(batch) // 2 * width
                continue
            if np.isnan(chances).any():
                raise RunFailed(
                    f"The model's scores in {self.precision} are not numbers, so names would be "
                    "missed. Its weights are damaged, or it needs --device cpu."
                )
            yield from zip(batch, chances @ self._by_type, strict=True)
            done += len(batch)

    def _forward(self, batch: list[list[int]], width: int) -> Any:
        import torch

        pad = self._tokenizer.pad_token_id or 0
        ids = [row + [pad] * (width - len(row)) for row in batch]
        mask = [[1] * len(row) + [0] * (width - len(row)) for row in batch]
        with torch.inference_mode():
            logits = self._network(
                input_ids=torch.tensor(ids, device=self.device),
                attention_mask=torch.tensor(mask, device=self.device),
            ).logits
            return logits.float().softmax(-1).cpu().numpy()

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


_taggers: dict[tuple[Model, str], Tagger] = {}
_loading = threading.Lock()


def shared_tagger(model: Model, device: str) -> Tagger:
    """One for each process, however many threads and stages ask."""
    with _loading:
        if (model, device) not in _taggers:
            _taggers[model, device] = Tagger(model, device)
        return _taggers[model, device]
