"""Runs a model in PyTorch: any model on a GPU, and on the CPU those that cannot be converted."""

from collections.abc import Iterator, Sequence
from typing import Any

from ....schemas.errors import RunFailed
from .device import OUT_OF_MEMORY, place
from .models import Model

_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 32768}


class TorchNetwork:
    def __init__(self, model: Model, device: str) -> None:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = device
        self.precision = "float16" if device == "cuda" else "float32"
        self.tokens_per_batch = _TOKENS_PER_BATCH[device]
        # Sums depend on how they are shared among threads. Workers are what uses more cores.
        torch.set_num_threads(1)
        self._network = transformers.AutoModelForTokenClassification.from_pretrained(
            model.folder, dtype=getattr(torch, self.precision)
        )
        place(self._network, device)

    def predict(self, windows: Sequence[list[int]]) -> Iterator[tuple[int, Any]]:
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
            yield from zip(batch, chances, strict=True)
            done += len(batch)

    def _forward(self, batch: list[list[int]], width: int) -> Any:
        import torch

        pad = getattr(self._network.config, "pad_token_id", None) or 0
        ids = [row + [pad] * (width - len(row)) for row in batch]
        mask = [[1] * len(row) + [0] * (width - len(row)) for row in batch]
        with torch.inference_mode():
            logits = self._network(
                input_ids=torch.tensor(ids, device=self.device),
                attention_mask=torch.tensor(mask, device=self.device),
            ).logits
            return logits.float().softmax(-1).cpu().numpy()
