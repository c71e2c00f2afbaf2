"""The trained weights, and the arithmetic that turns evidence into probabilities."""

import hashlib
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from .features import (
    AFTER,
    BEFORE,
    Indices,
    Layout,
    gap_features,
    heading_words,
    rows_of,
    word_features,
)

FILE = Path(__file__).with_name("weights.npz")
TYPES = ("", "HOSTNAME", "USERNAME", "PERSON", "CERT_SERIAL")
"""The network's outputs. The first is for a word that identifies nothing."""
WORD_WINDOW = np.arange(-BEFORE, AFTER + 1)
GAP_WINDOW = np.arange(-BEFORE + 1, AFTER)

# Weights and activations are multiples of small powers of two, so every sum is exact. A score then
# does not depend on the size of its batch, nor on the processor.
TABLE_STEP, WEIGHT_STEP, ACTIVATION_STEP = 2.0**-5, 2.0**-8, 2.0**-5
LARGEST_ACTIVATION = 8.0
_WORDS_AT_ONCE = 4096

Floats = NDArray[np.float32]


@cache
def version() -> str:
    return hashlib.sha256(FILE.read_bytes()).hexdigest()[:16]


def _rounded(values: Floats, least: float = 0.0) -> Floats:
    steps = np.rint(values.clip(least, LARGEST_ACTIVATION) / np.float32(ACTIVATION_STEP))
    rounded: Floats = steps * np.float32(ACTIVATION_STEP)
    return rounded


class Network:
    def __init__(self) -> None:
        with np.load(FILE) as stored:
            self.vocabulary = frozenset(stored["vocabulary"].tobytes().decode().split())
            self._weights: dict[str, Floats] = {
                name: stored[name] * np.float32(TABLE_STEP if "table" in name else WEIGHT_STEP)
                for name in stored
                if name != "vocabulary"
            }
        self._threads = ThreadpoolController()
        self._word = lru_cache(maxsize=1 << 16)(self._of_word)
        self._gap = lru_cache(maxsize=1 << 12)(self._of_gap)

    def _layer(self, name: str, values: Floats) -> Floats:
        result: Floats = values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _of_word(self, word: str) -> Floats:
        rows = self._weights["word_table.weight"][rows_of(word_features(word), self.vocabulary)]
        summed: Floats = rows.sum(0)
        return summed

    def _of_words(self, words: list[str]) -> Floats:
        summed = np.array([self._word(word) for word in words])
        return _rounded(self._layer("word", _rounded(summed)), -LARGEST_ACTIVATION)

    def _of_gap(self, gap: str) -> Floats:
        rows = self._weights["gap_table.weight"][rows_of(gap_features(gap), self.vocabulary)]
        return _rounded(rows.sum(0), -LARGEST_ACTIVATION)

    def probabilities(self, layout: Layout, chosen: Indices) -> NDArray[np.float64]:
        """For each chosen token, that of each of `TYPES`."""
        # Each worker has a core, and BLAS's own threads would spin on the others'.
        with self._threads.limit(limits=1, user_api="blas"):
            return self._probabilities(layout, chosen)

    def _probabilities(self, layout: Layout, chosen: Indices) -> NDArray[np.float64]:
        words = self._of_words(layout.words)
        gaps = np.array([self._gap(gap) for gap in layout.gaps])
        headings = self._of_words([word for h in layout.headings for word in heading_words(h)])
        headings = headings.reshape(len(layout.headings), -1)
        line_starts = np.flatnonzero(np.diff(layout.line, prepend=-1))
        lines = np.maximum.reduceat(words[layout.word], line_starts)
        logits = []
        for first in range(0, len(chosen), _WORDS_AT_ONCE):
            at = chosen[first : first + _WORDS_AT_ONCE]
            evidence = (
                words[layout.word[at[:, None] + WORD_WINDOW]],
                gaps[layout.gap[at[:, None] + GAP_WINDOW]],
                headings[layout.heading[at]],
                lines[layout.line[at]],
                self._weights["place_table.weight"][layout.place[at]].sum(1),
            )
            values = np.concatenate([each.reshape(len(at), -1) for each in evidence], axis=1)
            values = _rounded(self._layer("second", _rounded(self._layer("first", values))))
            logits.append(self._layer("last", values))
        odds = np.exp(np.concatenate(logits), dtype=np.float64)
        probabilities: NDArray[np.float64] = odds / odds.sum(1, keepdims=True)
        return probabilities


@cache
def shared_network() -> Network:
    return Network()
