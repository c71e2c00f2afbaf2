"""Runs a chat model with transformers.

A small model cannot be trusted to keep to a format, so it is only offered readable replies: lines
of `substring = label`, and then the end. A word can be listed once, so every reply ends.
"""

import copy
import json
import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from ....schemas.errors import UsageError
from ..ner.device import choose_device, place
from ..ner.models import fetch
from . import prompts
from .kinds import KINDS, Candidate, Kinds
from .passages import substrings
from .reply import Reply, Tokens

_FORM = "Write one per line, as in the examples, and then the word END."
_END = "END"
_SLOT = "{question}"
_ADVICE = (
    "Run `scanveil fetch NAME` on a connected machine and bring its folder, "
    "or name a server with --slm-server."
)


@cache
def locate(name: str) -> Path:
    """The model's folder, downloaded if it is missing, and checked without importing torch."""
    folder = fetch(name, _ADVICE)
    try:
        json.loads((folder / "config.json").read_bytes())
        chats = (folder / "chat_template.jinja").is_file() or "chat_template" in json.loads(
            (folder / "tokenizer_config.json").read_bytes()
        )
    except (OSError, ValueError):
        raise UsageError(f"The model {name} lacks its configuration files. {_ADVICE}") from None
    if not chats:
        raise UsageError(f"{name} has no chat template. Give --slm-model an instruction model.")
    return folder


class LocalModel:
    def __init__(self, folder: Path, device: str) -> None:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = choose_device(device)
        self.precision = _precision(self.device)
        # Floating-point sums depend on the thread count, so one thread keeps results repeatable.
        torch.set_num_threads(1)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False
            )
            self._network = transformers.AutoModelForCausalLM.from_pretrained(
                folder, dtype=getattr(torch, self.precision), trust_remote_code=False
            )
            self._frame(prompts.detector("", KINDS, _FORM, _listing))
        except Exception as error:
            raise UsageError(f"Cannot load the language model in {folder}: {error}") from None
        place(self._network, self.device)
        self._prefix_caches: dict[str, Any] = {}
        self._lock = threading.Lock()

    def find(self, chunk: str, kinds: Kinds) -> list[Candidate]:
        places: dict[str, list[tuple[int, int]]] = {}
        for start, end in substrings(chunk):
            # ` =` ends the substring, so it cannot be inside one.
            if " =" not in (text := chunk[start:end]) and any(kind.fits(text) for kind in kinds):
                places.setdefault(text, []).append((start, end))
        found: list[Candidate] = []
        with self._lock:
            *lines, stop = self._encode([*(f"{text} =" for text in places), f"{_END}\n"], "\n")
            labels = self._encode([f" {kind.label}\n" for kind in kinds], "\n=")
            options = dict(zip(lines, places, strict=True))
            reply = self._begin(prompts.detector(chunk, kinds, _FORM, _listing))
            used: set[int] = set()
            while text := reply.choose({**options, stop: ""}):
                fitting = {label: k for label, k in zip(labels, kinds, strict=True) if k.fits(text)}
                found.append(Candidate(text, reply.choose(fitting)))
                used.update(at for place in places[text] for at in range(*place))
                options = {
                    tokens: other
                    for tokens, other in options.items()
                    if any(used.isdisjoint(range(*place)) for place in places[other])
                }
        return found

    def confirms(self, candidate: Candidate, excerpt: str) -> bool:
        with self._lock:
            return self._log_odds(candidate, excerpt) > self._baseline

    def _log_odds(self, candidate: Candidate, excerpt: str) -> float:
        """The log odds of yes against no."""
        scores = self._begin(prompts.critic(candidate, excerpt, "", _verdict)).scores()
        yes, no = self._encode([_verdict(True), _verdict(False)], "\n")
        return float(scores[yes[0]] - scores[no[0]])

    @cached_property
    def _baseline(self) -> float:
        """The mean log odds on balanced questions, since small models favour one answer."""
        return fmean(self._log_odds(seen, passage) for passage, seen in prompts.BALANCED)

    def _begin(self, messages: prompts.Messages) -> Reply:
        """Instructions and examples are read once, and every question starts from a copy."""
        opening, closing = self._frame(messages)
        if opening not in self._prefix_caches:
            first = Reply(self._network, None, self._template_tokens(opening))
            first.scores()
            self._prefix_caches[opening] = first.cache
        (question,) = self._encode([messages[-1]["content"]], "\n")
        pending = [*question, *self._template_tokens(closing)]
        return Reply(self._network, copy.deepcopy(self._prefix_caches[opening]), pending)

    def _frame(self, messages: prompts.Messages) -> tuple[str, str]:
        """What the chat template puts before and after the question."""
        chat = self._tokenizer.apply_chat_template(
            [*messages[:-1], {"role": "user", "content": _SLOT}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        opening, closing = chat.split(_SLOT)
        return opening, closing

    def _template_tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer(text, add_special_tokens=False)["input_ids"])

    def _encode(self, texts: Sequence[str], after: str) -> list[Tokens]:
        """Each text's tokens when it follows `after`. Names of special tokens stay plain text."""
        lead, *rows = self._tokenizer(
            [after, *(after + text for text in texts)],
            add_special_tokens=False,
            split_special_tokens=True,
        )["input_ids"]
        return [tuple(row[len(lead) :] if row[: len(lead)] == lead else row) for row in rows]


def _precision(device: str) -> str:
    """bfloat16 halves memory and time where the hardware has it, and is slow where it has not."""
    import torch

    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return "bfloat16" if native else "float32"


def _listing(found: Sequence[Candidate]) -> str:
    return "".join(f"{text} = {kind.label}\n" for text, kind in found) + _END


def _verdict(yes: bool) -> str:
    return "yes" if yes else "no"


_load = cache(LocalModel)
_loading = threading.Lock()


def shared_model(name: str, device: str) -> LocalModel:
    """Loads the model once for each process, however many threads and stages ask."""
    with _loading:
        return _load(locate(name), device)
