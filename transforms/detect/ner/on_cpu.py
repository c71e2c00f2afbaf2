"""Runs a BERT-like model in 8-bit integers with ONNX Runtime, which needs no torch."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from .conversion import VERSION, convert
from .models import Model


class OnnxNetwork:
    device, precision = "cpu", "int8"

    def __init__(self, model: Model) -> None:
        # It reports to its makers by default. Its own switch comes too late for the first event.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Workers are what uses more cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        graph = _converted(model)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def predict(self, windows: Sequence[list[int]]) -> Iterator[tuple[int, Any]]:
        """One at a time. A batch would be a tenth quicker, and lose more than that to padding."""
        for number, ids in enumerate(windows):
            yield number, self._session.run(None, {"ids": np.array([ids], np.int64)})[0][0]


def _converted(model: Model) -> Path | bytes:
    """The first worker converts it into the user's cache folder, and the others wait for that."""
    path = platformdirs.user_cache_path("scanveil") / f"{model.fingerprint}-{VERSION}.onnx"
    if path.exists():
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                (draft := path.with_suffix(".draft")).write_bytes(convert(model.folder))
                draft.replace(path)
        return path
    except OSError:
        return convert(model.folder)  # A service's home is often read-only.
