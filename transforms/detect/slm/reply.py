"""Greedy decoding that can only choose among given answers."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ....schemas.errors import RunFailed

Tokens = tuple[int, ...]
T = TypeVar("T")


class Reply:
    """A reply being decoded. Forced tokens are buffered, so that only a choice runs the model."""

    def __init__(self, network: Any, cache: Any, pending: Sequence[int]) -> None:
        self._network = network
        self._pending = list(pending)
        self.cache = cache
        # Its name depends on the version of transformers.
        parameters = inspect.signature(network.forward).parameters
        self._cache_name = "cache" if "cache" in parameters else "past_key_values"

    def choose(self, options: Mapping[Tokens, T]) -> T:
        """No option may be the start of another."""
        left = list(options)
        depth = 0
        while len(left) > 1:
            allowed = sorted({tokens[depth] for tokens in left})
            best = allowed[int(self.scores()[allowed].argmax())] if allowed[1:] else allowed[0]
            self._pending.append(best)
            left = [tokens for tokens in left if tokens[depth] == best]
            depth += 1
        self._pending += left[0][depth:]
        return options[left[0]]

    def scores(self) -> Any:
        """The logits of the next token."""
        import torch

        seen = self.cache.get_seq_length() if self.cache is not None else 0
        config = self._network.config.get_text_config()
        if seen + len(self._pending) > getattr(config, "max_position_embeddings", 1 << 20):
            raise RunFailed(
                "A passage and its reply do not fit the language model's context. "
                "Give --slm-model one that takes 4096 tokens or more."
            )
        with torch.no_grad():
            output = self._network(
                input_ids=torch.tensor([self._pending], device=self._network.device),
                use_cache=True,
                logits_to_keep=1,
                **{self._cache_name: self.cache},
            )
        self.cache, self._pending = getattr(output, self._cache_name), []
        logits = output.logits[0, -1].float()
        if logits.isnan().any():
            raise RunFailed("The language model's scores are not numbers. Check its weights.")
        return logits
