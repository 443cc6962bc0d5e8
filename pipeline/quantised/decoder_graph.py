"""Write a Llama-like language model as an ONNX graph with 4- or 8-bit weights.

This stands in for onnxruntime-genai's model builder, which fails on SmolLM3, and for CTranslate2,
which has no converter for it. llama.cpp runs it, but pip can't install that without a compiler.
Unlike theirs, this graph also takes any attention mask, which `decoder.py` needs for its batches.

The weights are read and rounded one layer at a time, so the whole model is never in memory.
"""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from transformers import PreTrainedConfig

from commonwhy.pipeline.quantised.decoder_source import (
    BLOCK,
    EMBEDDINGS,
    head_width,
    read_weight,
    weight_files,
)
from commonwhy.pipeline.quantised.sessions import GRAPH_FILE, WEIGHTS_FILE

_INT8_ACTIVATIONS = 4
# Few enough to stay in the processor's cache while they are rounded.
_ROWS_AT_ONCE = 128
_PAGE = 65_536


def write_decoder(source: Path, config: PreTrainedConfig, bits: int, target: Path) -> None:
    """See `decoder.Decoder` for the graph's inputs and outputs."""
    layers = range(config.num_hidden_layers)
    with (target / WEIGHTS_FILE).open("wb") as weights:
        graph, hidden = _Graph(source, config, bits, weights), "hidden"
        for layer in layers:
            hidden = graph.add("Add", hidden, graph.attention(hidden, layer))
            if layer == layers[-1]:  # No later layer attends to the other tokens.
                hidden = graph.add("Gather", hidden, "wanted")
            hidden = graph.add("Add", hidden, graph.feed_forward(hidden, layer))
        graph.add("Identity", graph.logits(hidden), name="logits")

    def floats(*names: str) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

    cache = [f"{part}{layer}" for layer in layers for part in ("keys", "values")]
    inputs = [
        *floats("hidden", "cos", "sin", "mask"),
        *(helper.make_tensor_value_info(n, TensorProto.INT64, None) for n in ("wanted", "lengths")),
        *floats(*(f"prefix_{name}" for name in cache), *cache),
    ]
    outputs = floats("logits", *(f"all_{name}" for name in cache))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "decoder", inputs, outputs, graph.constants),
        ir_version=11,
        opset_imports=[helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)],
    )
    (target / GRAPH_FILE).write_bytes(model.SerializeToString())


class _Graph:
    def __init__(self, source: Path, config: PreTrainedConfig, bits: int, file: BinaryIO) -> None:
        self._source, self._config = weight_files(source), config
        self._bits, self._file = bits, file
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def attention(self, hidden: str, layer: int) -> str:
        config, own = self._config, f"model.layers.{layer}.self_attn"
        groups, width = config.num_key_value_heads, head_width(config)
        in_group = config.num_attention_heads // groups
        normed = self.norm(hidden, f"model.layers.{layer}.input_layernorm")
        heads = {"q": config.num_attention_heads, "k": groups, "v": groups}
        projections = [f"{own}.{part}_proj" for part in heads]
        together = self._shaped(self.linear(normed, *projections), 0, 1, -1)
        sizes = self._constant(np.array([count * width for count in heads.values()], np.int64))
        parts = [f"{part}{layer}" for part in heads]
        self.nodes.append(helper.make_node("Split", [together, sizes], parts, axis=2))
        queries, keys = (self._positioned(part, layer, heads[part]) for part in "qk")
        values = self._shaped(parts[2], 0, -1, width)
        keys = self._remembered(f"keys{layer}", self._turned(keys, 1, 2, 0), axis=2)
        values = self._remembered(f"values{layer}", self._turned(values, 1, 0, 2), axis=1)
        # The heads of a group are stacked as rows, so their keys and values need no copies.
        queries = self._shaped(self._turned(queries, 1, 0, 2), groups, -1, width)
        mixed = self._shaped(
            self._attend(queries, keys, values, layer), groups * in_group, -1, width
        )
        return self.linear(self._shaped(self._turned(mixed, 1, 0, 2), 0, -1), f"{own}.o_proj")

    def _attend(self, queries: str, keys: str, values: str, layer: int) -> str:
        """The prefix's keys and values stay apart. Joining them would copy them at every token."""
        scaled = {"domain": "com.microsoft", "alpha": head_width(self._config) ** -0.5}
        early, late = (
            self.add("FusedMatMul", queries, part, **scaled)
            for part in (f"prefix_keys{layer}", keys)
        )
        scores = self.add("Concat", early, self.add("Add", late, "mask"), axis=2)
        weights, parts = self.add("Softmax", scores), [f"early{layer}", f"late{layer}"]
        self.nodes.append(helper.make_node("Split", [weights, "lengths"], parts, axis=2))
        from_prefix = self.add("MatMul", parts[0], f"prefix_values{layer}")
        return self.add("Add", from_prefix, self.add("MatMul", parts[1], values))

    def feed_forward(self, hidden: str, layer: int) -> str:
        own = f"model.layers.{layer}"
        normed = self.norm(hidden, f"{own}.post_attention_layernorm")
        gate, up = (self.linear(normed, f"{own}.mlp.{part}_proj") for part in ("gate", "up"))
        silu = self.add("Mul", gate, self.add("Sigmoid", gate))
        return self.linear(self.add("Mul", silu, up), f"{own}.mlp.down_proj")

    def norm(self, hidden: str, name: str) -> str:
        scale, epsilon = self._exact(f"{name}.weight"), self._config.rms_norm_eps
        return self.add("SimplifiedLayerNormalization", hidden, scale, epsilon=epsilon, axis=-1)

    def linear(self, hidden: str, *names: str) -> str:
        """Several layers on one input run as one product, with their outputs side by side."""
        weight = torch.cat([read_weight(self._source, f"{name}.weight") for name in names])
        product = self.product(hidden, weight, self._bits)
        if f"{names[0]}.bias" in self._source:
            return self.add("Add", product, self._exact(*(f"{name}.bias" for name in names)))
        return product

    def logits(self, hidden: str) -> str:
        name = EMBEDDINGS if self._config.tie_word_embeddings else "lm_head.weight"
        # Rounding costs most in the layer that chooses the word.
        return self.product(self.norm(hidden, "model.norm"), read_weight(self._source, name), 8)

    def product(self, hidden: str, weight: torch.Tensor, bits: int) -> str:
        parts = zip(*(_rounded(rows, bits) for rows in weight.split(_ROWS_AT_ONCE)), strict=True)
        return self.add(
            "MatMulNBits",
            hidden,
            *(self._stored(torch.cat(part)) for part in parts),
            domain="com.microsoft",
            N=weight.shape[0],
            K=weight.shape[1],
            bits=bits,
            block_size=BLOCK,
            accuracy_level=_INT8_ACTIVATIONS,
        )

    def _positioned(self, part: str, layer: int, count: int) -> str:
        """The queries or the keys, as tokens by heads by channels."""
        config, heads, width = self._config, f"{part}{layer}", head_width(self._config)
        if config.model_type == "qwen3":
            name = f"model.layers.{layer}.self_attn.{part}_norm"
            heads = self._shaped(self.norm(self._shaped(heads, 0, -1, width), name), 0, 1, -1)
        # Every fourth layer of SmolLM3 has no positions.
        if getattr(config, "no_rope_layers", None) is None or config.no_rope_layers[layer]:
            heads = self.add("RotaryEmbedding", heads, "cos", "sin", num_heads=count)
        return self._shaped(heads, 0, -1, width)

    def _remembered(self, earlier: str, new: str, axis: int) -> str:
        return self.add("Concat", earlier, new, axis=axis, name=f"all_{earlier}")

    def _shaped(self, tensor: str, *shape: int) -> str:
        return self.add("Reshape", tensor, self._constant(np.array(shape, dtype=np.int64)))

    def _turned(self, tensor: str, *order: int) -> str:
        return self.add("Transpose", tensor, perm=order)

    def _exact(self, *names: str) -> str:
        parts = [read_weight(self._source, name) for name in names]
        return self._constant(torch.cat(parts).float().numpy())

    def _constant(self, values: Any) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def _stored(self, tensor: torch.Tensor) -> str:
        """In the file beside the graph, which itself can't exceed 2 GB."""
        values = tensor.numpy()
        offset = self._file.seek(-self._file.tell() % _PAGE, 1)
        place = {
            "location": WEIGHTS_FILE,
            "offset": offset,
            "length": self._file.write(values.data),
        }
        stored = TensorProto(
            name=f"constant{len(self.constants)}",
            dims=values.shape,
            data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in place.items():
            stored.external_data.add(key=key, value=str(value))
        self.constants.append(stored)
        return stored.name


def _rounded(rows: torch.Tensor, bits: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The levels, scales and zero points of each block, packed as MatMulNBits takes them."""
    blocks, top = rows.to(torch.float32, copy=True).view(len(rows), -1, BLOCK), 2**bits - 1
    low, high = blocks.amin(dim=2).clamp_(max=0), blocks.amax(dim=2).clamp_(min=0)
    scales = ((high - low) / top).clamp_(min=1e-12)
    zeros = (-low / scales).round_()
    levels = blocks.div_(scales.unsqueeze(2)).add_(zeros.unsqueeze(2)).round_().clamp_(0, top)
    if bits == 4:
        levels, zeros = (one[..., ::2].add(one[..., 1::2], alpha=16) for one in (levels, zeros))
    # torch converts floats to uint8 one by one, and to int16 with vector instructions.
    return levels.to(torch.int16).to(torch.uint8), scales, zeros.to(torch.uint8)
