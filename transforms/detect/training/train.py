"""Trains the scorer: `make scorer`. The arguments are files of labelled logs."""

import random
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from ..lexicon import NAMES, PUBLIC, lists_of
from ..scorer import network
from ..scorer.features import (
    BUCKETS,
    PLACES,
    Indices,
    gap_features,
    heading_words,
    rows_of,
    word_features,
)
from ..scorer.weighing import candidates_in, layout_of
from ..shapes import shape_of
from .examples import ANY, DOUBTED, UNKNOWN, Example
from .generator import Generator
from .labelled import labelled_examples

_SEED = 1
_EXAMPLES = 400_000
_EPOCHS = 4
_TOKENS_PER_STEP = 3000
_LEAST_USES = 8
_WORD_SIZE, _GAP_SIZE, _PLACE_SIZE = 40, 12, 16
_CLASSES = {name: n for n, name in enumerate(network.TYPES)} | {ANY: -1, DOUBTED: 0, UNKNOWN: 0}
_WEIGHTS = {DOUBTED: 0.25, UNKNOWN: 0.0}


class _Tokens(NamedTuple):
    """An example's tokens, or a batch's."""

    word: Indices
    gap: Indices
    heading: Indices
    place: Indices
    starts_line: NDArray[np.bool_]
    target: Indices
    weight: NDArray[np.float32]


class _Numbering(dict[str, int]):
    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]

    def of(self, texts: Iterable[str]) -> Indices:
        return np.array([self[text] for text in texts])


def _tokens(example: Example, words: _Numbering, gaps: _Numbering) -> _Tokens:
    layout = layout_of([shape_of(example.text)], example.heading)
    target, weight = np.zeros(len(layout.word), np.int64), np.ones(len(layout.word), np.float32)
    ends = layout.start + np.array([*map(len, layout.words)])[layout.word]
    for start, end, kind in example.spans:
        touched = (layout.start < end) & (ends > start)
        target[touched], weight[touched] = _CLASSES[kind], _WEIGHTS.get(kind, 1.0)
    scored = np.zeros(len(weight), np.float32)
    scored[candidates_in(layout)] = 1
    headings = np.array([words.of(heading_words(heading)) for heading in layout.headings])
    return _Tokens(
        words.of(layout.words)[layout.word],
        gaps.of(layout.gaps)[layout.gap],
        headings[layout.heading],
        layout.place,
        np.diff(layout.line, prepend=-1) > 0,
        target,
        weight * scored,
    )


def _vocabulary(features: Sequence[list[str]], uses: Indices) -> frozenset[str]:
    """The words that get weights of their own: frequent, public, and not mostly names."""
    counts: Counter[str] = Counter()
    for of_word, count in zip(features, uses.tolist(), strict=True):
        for feature in of_word:
            if feature[0] == "=":
                counts[feature.partition(" ")[2]] += count

    def is_public(word: str) -> bool:
        lists = lists_of(word)
        plain = len(word) < 5 or lists & PUBLIC
        return bool(lists & set("EPSTa") or (plain and not lists & NAMES))

    return frozenset(w for w, count in counts.items() if count >= _LEAST_USES and is_public(w))


def _padded(rows: Sequence[list[int]]) -> Any:
    table = np.full((len(rows), max(map(len, rows))), BUCKETS, np.int32)
    for number, row in enumerate(rows):
        table[number, : len(row)] = row
    return torch.from_numpy(table)


class _Model(nn.Module):  # type: ignore[misc]
    """The same arithmetic as `network.Network`, which runs without torch."""

    def __init__(self, words: Any, gaps: Any, forgettable: Any) -> None:
        super().__init__()
        self._words, self._gaps, self._forgettable = words, gaps, forgettable
        bag = {"mode": "sum", "padding_idx": BUCKETS, "sparse": True}
        self.word_table = nn.EmbeddingBag(BUCKETS + 1, 48, **bag)
        self.gap_table = nn.EmbeddingBag(BUCKETS + 1, _GAP_SIZE, **bag)
        self.place_table = nn.Embedding(PLACES, _PLACE_SIZE)
        # Too small to survive rounding, so a row that is never trained is stored as zeros.
        for table in (self.word_table, self.gap_table, self.place_table):
            nn.init.uniform_(table.weight, -0.015, 0.015)
        self.word = nn.Linear(48, _WORD_SIZE)
        size = (len(network.WORD_WINDOW) + 4) * _WORD_SIZE + len(network.GAP_WINDOW) * _GAP_SIZE
        self.first = nn.Linear(size + _PLACE_SIZE, 256)
        self.second = nn.Linear(256, 96)
        self.last = nn.Linear(96, len(network.TYPES))

    def forward(self, batch: _Tokens, at: Any) -> Any:
        most = network.LARGEST_ACTIVATION
        named = torch.from_numpy(np.column_stack([batch.word, batch.heading]))
        distinct, word = named.unique(return_inverse=True)
        rows = self._words[distinct].long()
        # A stranger's words are not in the vocabulary, so each is sometimes taken away.
        lost = (torch.rand(len(rows), 1) < 0.15) & self._forgettable[rows]
        rows = rows.masked_fill(lost | (torch.rand(rows.shape) < 0.04), BUCKETS)
        words = self.word(self.word_table(rows).clamp(0, most)).clamp(-most, most)
        distinct, gap = torch.from_numpy(batch.gap).unique(return_inverse=True)
        gaps = self.gap_table(self._gaps[distinct].long()).clamp(-most, most)
        line = torch.from_numpy(batch.starts_line.cumsum() - 1)
        lines = torch.full((int(line[-1]) + 1, _WORD_SIZE), -most).scatter_reduce(
            0, line[:, None].expand(-1, _WORD_SIZE), words[word[:, 0]], "amax"
        )
        pick = nn.functional.embedding
        evidence = (
            pick(word[at[:, None] + torch.from_numpy(network.WORD_WINDOW), 0], words),
            pick(gap[at[:, None] + torch.from_numpy(network.GAP_WINDOW)], gaps),
            pick(word[at, 1:], words),
            pick(line[at], lines),
            self.place_table(torch.from_numpy(batch.place)[at]).sum(1),
        )
        values = self.first(torch.cat([each.flatten(1) for each in evidence], 1)).clamp(0, most)
        return self.last(self.second(nn.functional.dropout(values, 0.1)).clamp(0, most))


def _batches(examples: list[_Tokens], rng: random.Random) -> Iterator[_Tokens]:
    batch, size = [], 0
    for example in rng.sample(examples, len(examples)):
        batch.append(example)
        if (size := size + len(example.word)) >= _TOKENS_PER_STEP:
            yield _Tokens(*map(np.concatenate, zip(*batch, strict=True)))
            batch, size = [], 0


def _loss(model: _Model, batch: _Tokens) -> Any:
    # Most words are plain, so a third of those will do. They count only twice, as a leak is worse.
    plain = batch.target == 0
    kept = ~plain | (torch.rand(len(plain)).numpy() < 1 / 3)
    at = np.flatnonzero(kept & (batch.weight > 0))
    target, weight = torch.from_numpy(batch.target[at]), (batch.weight * (1 + plain))[at]
    logs = model(batch, torch.from_numpy(at)).log_softmax(1)
    of_type = logs.gather(1, target.clamp(0)[:, None])[:, 0]
    likelihood = torch.where(target < 0, logs[:, 1:].logsumexp(1), of_type)
    return -(likelihood * torch.from_numpy(weight)).sum() / weight.sum()


def _fit(model: _Model, examples: list[_Tokens], rng: random.Random) -> None:
    tables = [model.word_table.weight, model.gap_table.weight]
    others = [each for each in model.parameters() if all(each is not table for table in tables)]
    optimizers = {
        torch.optim.SparseAdam(tables): 0.008,
        torch.optim.AdamW(others, weight_decay=0.05): 0.002,
    }
    steps, done = _EPOCHS * sum(len(e.word) for e in examples) / _TOKENS_PER_STEP, 0
    for epoch in range(_EPOCHS):
        losses = []
        for batch in _batches(examples, rng):
            done += 1
            (loss := _loss(model, batch)).backward()
            for optimizer, rate in optimizers.items():
                optimizer.param_groups[0]["lr"] = rate * min(done / 50, max(1 - done / steps, 0.01))
                optimizer.step()
                optimizer.zero_grad()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}", flush=True)


def _save(model: _Model, vocabulary: frozenset[str]) -> None:
    arrays = {
        name: torch.round(value / (network.TABLE_STEP if "table" in name else network.WEIGHT_STEP))
        .numpy()
        .astype(np.int16)
        for name, value in model.state_dict().items()
    }
    listed = np.frombuffer(" ".join(sorted(vocabulary)).encode(), np.uint8)
    np.savez_compressed(network.FILE, vocabulary=listed, **arrays)


def main(labelled: Sequence[Path]) -> None:
    torch.manual_seed(_SEED)
    torch.set_num_threads(1)
    generator = Generator(rng := random.Random(_SEED))
    words, gaps = _Numbering(), _Numbering()
    texts = [*generator.examples(_EXAMPLES), *labelled_examples(labelled, generator)]
    examples = [_tokens(example, words, gaps) for example in texts]
    features = [list(word_features(word)) for word in words]
    uses = np.bincount(np.concatenate([np.unique(e.word) for e in examples]), minlength=len(words))
    vocabulary = _vocabulary(features, uses)
    print(f"{sum(len(e.text) for e in texts):,} characters, {len(vocabulary):,} words", flush=True)
    forgettable = torch.zeros(BUCKETS + 1, dtype=torch.bool)
    own = {feature for of_word in features for feature in of_word if feature[0] == "="}
    forgettable[rows_of(own, vocabulary)] = True
    model = _Model(
        _padded([rows_of(of_word, vocabulary) for of_word in features]),
        _padded([rows_of(gap_features(gap), vocabulary) for gap in gaps]),
        forgettable,
    )
    _fit(model, examples, rng)
    _save(model, vocabulary)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
