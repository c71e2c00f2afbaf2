"""Builds an 8-bit ONNX graph from the weights of a BERT-like model, in seconds and without torch.

Exporters trace the model in torch, which takes a minute and 3 GB. Their quantization also gives a
whole batch one scale, so that a sentence's names would depend on the sentences beside it.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....schemas.errors import RunFailed

VERSION = 1
"""Of the graph. A converted model of another version is not used."""

# Processors without VNNI add pairs of products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63
_LARGEST_ACTIVATION = 127.0


class _Names(NamedTuple):
    """What an architecture calls its weights."""

    layer: str
    attention: tuple[str, str, str]
    attended: str
    first_norm: str
    widened: str
    narrowed: str
    second_norm: str


_BERT = _Names(
    "encoder.layer",
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
_DISTILBERT = _Names(
    "transformer.layer",
    ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_ARCHITECTURES = {"bert": _BERT, "roberta": _BERT, "xlm-roberta": _BERT, "distilbert": _DISTILBERT}


def can_convert(folder: Path) -> bool:
    config = json.loads((folder / "config.json").read_bytes())
    return (
        config.get("model_type") in _ARCHITECTURES
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and "bfloat16" not in (config.get("dtype"), config.get("torch_dtype"))
        and (folder / "model.safetensors").exists()
    )


class _Graph:
    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        import onnx

        self._onnx, self._weights = onnx, weights
        # Older files call a norm's weights gamma and beta, and all put the architecture first.
        self._stored = {
            name.replace(".gamma", ".weight")
            .replace(".beta", ".bias")
            .removeprefix(config["model_type"].removeprefix("xlm-") + "."): name
            for name in weights.keys()  # noqa: SIM118  It is no dict.
        }
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self.graph = onnx.GraphProto(name="tagger")

    def weight(self, name: str) -> NDArray[np.float32]:
        values: NDArray[np.float32] = self._weights.get_tensor(self._stored[name])
        if not np.isfinite(values).all():
            raise RunFailed("Some of the model's weights are not numbers. Fetch it again.")
        return values.astype(np.float32, copy=False)

    def has(self, name: str) -> bool:
        return name in self._stored

    def op(self, kind: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any) -> str:
        """Adds a node, with arrays as its constant inputs, and gives the name of its output."""
        output, names = f"{kind}{len(self.graph.node)}", []
        for n, given in enumerate(inputs):
            names.append(given if isinstance(given, str) else f"{output}.{n}")
            if not isinstance(given, str):
                constant = self._onnx.numpy_helper.from_array(np.asarray(given), names[-1])
                self.graph.initializer.append(constant)
        domain, _, kind = kind.rpartition(".")
        node = self._onnx.helper.make_node(kind, names, [output], domain=domain, **attributes)
        self.graph.node.append(node)
        return output

    def norm(self, name: str, values: str) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", values, scale, bias, epsilon=self._epsilon)

    def linear(self, values: str, *names: str) -> list[str]:
        """In integers, with a scale for each token and each column of weights."""
        largest = self.op("ReduceMax", self.op("Abs", values), axes=[-1])
        step = self.op(
            "Div", self.op("Max", largest, np.float32(1e-6)), np.float32(_LARGEST_ACTIVATION)
        )
        zero = np.uint8(128)
        rounded = self.op("QuantizeLinear", self.op("Div", values, step), np.float32(1), zero)
        outputs = []
        for name in names:
            weight = self.weight(f"{name}.weight").T
            steps = np.maximum(np.abs(weight).max(0), np.float32(1e-12)) / _LARGEST_WEIGHT
            whole = np.rint(weight / steps).astype(np.int8, order="C")
            kind = "com.microsoft.MatMulIntegerToFloat"
            product = self.op(kind, rounded, whole, np.float32(1), steps, zero)
            outputs.append(
                self.op("Add", self.op("Mul", product, step), self.weight(f"{name}.bias"))
            )
        return outputs


def convert(folder: Path) -> bytes:
    """The graph takes `ids`, rows of one length without padding, and gives `chances`."""
    from onnx import TensorProto, helper
    from safetensors import safe_open

    config = json.loads((folder / "config.json").read_bytes())
    names = _ARCHITECTURES[config["model_type"]]
    heads = config.get("num_attention_heads") or config["n_heads"]
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        g = _Graph(weights, config)
        values = g.norm("embeddings.LayerNorm", _embedded(g, config))
        for n in range(config.get("num_hidden_layers") or config["n_layers"]):
            at = f"{names.layer}.{n}."
            parts = g.linear(values, *(at + name for name in names.attention))
            attended = g.op("com.microsoft.MultiHeadAttention", *parts, num_heads=heads)
            values = g.norm(
                at + names.first_norm, g.op("Add", values, *g.linear(attended, at + names.attended))
            )
            wide = g.op("com.microsoft.Gelu", *g.linear(values, at + names.widened))
            values = g.norm(
                at + names.second_norm, g.op("Add", values, *g.linear(wide, at + names.narrowed))
            )
        logits = g.op("MatMul", values, g.weight("classifier.weight").T.copy())
        chances = g.op("Softmax", g.op("Add", logits, g.weight("classifier.bias")))
    g.graph.input.append(helper.make_tensor_value_info("ids", TensorProto.INT64, ["rows", "width"]))
    g.graph.output.append(helper.make_tensor_value_info(chances, TensorProto.FLOAT, None))
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return bytes(
        helper.make_model(g.graph, opset_imports=operators, ir_version=8).SerializeToString()
    )


def _embedded(g: _Graph, config: dict[str, Any]) -> str:
    # RoBERTa's positions start after that of its padding.
    first = config.get("pad_token_id", 1) + 1 if "roberta" in config["model_type"] else 0
    places = g.weight("embeddings.position_embeddings.weight")[first:]
    if g.has(segments := "embeddings.token_type_embeddings.weight"):
        places = places + g.weight(segments)[0]
    words = g.op("Gather", g.weight("embeddings.word_embeddings.weight").astype(np.float16), "ids")
    width = g.op("Shape", "ids", start=1)
    return g.op(
        "Add", g.op("Cast", words, to=1), g.op("Slice", places, np.zeros(1, np.int64), width)
    )
