"""Chooses where a model runs, and puts it there."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

from ....schemas.errors import RunFailed, UsageError

OUT_OF_MEMORY = (
    "The GPU has too little free memory for the model. End other programs on the GPU, or give "
    "--device cpu. On Flink each Python worker loads a copy, so fewer of those help too."
)
OTHER_BUILD = "Install a build of PyTorch that supports it."
# NVIDIA's, those of its Jetson boards and of WSL, and AMD's.
_DRIVERS = ("nvidiactl", "nvmap", "dxg", "kfd")


def may_have_gpu() -> bool:
    """By the drivers' device files, since asking PyTorch takes seconds."""
    return any(Path("/dev", name).exists() for name in _DRIVERS)


def why_no_kernel() -> str | None:
    """PyTorch calls a GPU available even if it was built with no code for one of that age."""
    import torch

    try:
        ones = torch.ones(8, 8, device="cuda", dtype=torch.float16)
        (ones @ ones).sum().item()
    except torch.OutOfMemoryError:
        raise RunFailed(OUT_OF_MEMORY) from None
    except (RuntimeError, AssertionError) as error:
        return f"PyTorch cannot compute on this GPU ({str(error).splitlines()[0]})"
    return None


@cache
def choose_device(asked: str) -> str:
    if asked == "cpu" or (asked == "auto" and not may_have_gpu()):
        return "cpu"
    import torch

    if not torch.cuda.is_available():
        if asked == "cuda":
            raise UsageError("--device cuda was given, but PyTorch sees no GPU. Check the driver.")
        problem: str | None = "This machine has a GPU's driver, but PyTorch sees no GPU"
    elif not (problem := why_no_kernel()):
        return "cuda"
    if asked == "cuda":
        raise UsageError(f"{problem}. {OTHER_BUILD}")
    logging.getLogger("scanveil").warning("%s, so the model runs on the CPU.", problem)
    return "cpu"


def place(network: Any, device: str) -> None:
    import torch

    try:
        network.to(device).eval()
    except torch.OutOfMemoryError:
        raise RunFailed(OUT_OF_MEMORY) from None
