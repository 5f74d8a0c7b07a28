"""An ONNX graph's linear layers in int8, with a scale for each output channel and for each token.

ONNX Runtime's own dynamic quantiser takes one scale for a whole input. That doubles the error, as a few tokens have
large activations, and it would let later turns change a turn-causal model's earlier states.
"""

from typing import Any

import numpy as np

from etcdre.deployment.extra import require

ACTIVATION_LEVELS = 127
WEIGHT_LEVELS = 63  # an x86 CPU without VNNI adds two products in 16 bits, which larger weights would overflow
TINY = np.float32(1e-12)  # keeps a row of zeros from being divided by zero
RUNTIME_DOMAIN = "com.microsoft"
CONSTANTS = {
    "int8.last_axis": np.array([-1]),
    "int8.tiny": np.array(TINY),
    "int8.step": np.array(1 / ACTIVATION_LEVELS, np.float32),
    "int8.zero": np.array(128, np.uint8),
}


def quantize(model: Any) -> None:
    """Rewrite, in place, each product of an activation and a weight matrix."""
    onnx, graph = require("onnx"), model.graph
    weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer if len(tensor.dims) == 2}
    # The exporter leaves a weight untransposed if it is used twice, as DeBERTa's queries and keys are.
    turned = [node for node in graph.node if node.op_type == "Transpose" and node.input[0] in weights]
    weights |= {node.output[0]: weights[node.input[0]].T for node in turned}
    constants: dict[str, np.ndarray] = dict(CONSTANTS)
    nodes, rounded = [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in weights:
            nodes.append(node)
            continue
        activation, weight = node.input
        if activation not in rounded:  # queries, keys and values share theirs
            rounded.add(activation)
            nodes += _round_tokens(activation)
        matrix = weights[weight]
        scales = np.maximum(np.abs(matrix).max(axis=0), TINY) / WEIGHT_LEVELS
        constants |= {f"{weight}.int8": np.round(matrix / scales).astype(np.int8), f"{weight}.scales": scales}
        nodes += _multiply(activation, weight, node.output[0])

    read = {name for node in nodes for name in node.input}
    nodes = [node for node in nodes if node not in turned or node.output[0] in read]
    tensors = [*graph.initializer, *(onnx.numpy_helper.from_array(array, name) for name, array in constants.items())]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in tensors if tensor.name in used]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    model.opset_import.append(onnx.helper.make_opsetid(RUNTIME_DOMAIN, 1))


def _round_tokens(x: str) -> list[Any]:
    """`x.peak` is each token's largest magnitude, and `x.int8` the token as a share of it."""
    node = require("onnx").helper.make_node
    return [
        node("Abs", [x], [f"{x}.magnitude"]),
        node("ReduceMax", [f"{x}.magnitude", "int8.last_axis"], [f"{x}.largest"]),
        node("Max", [f"{x}.largest", "int8.tiny"], [f"{x}.peak"]),
        node("Div", [x, f"{x}.peak"], [f"{x}.share"]),
        node("QuantizeLinear", [f"{x}.share", "int8.step", "int8.zero"], [f"{x}.int8"]),
    ]


def _multiply(x: str, weight: str, output: str) -> list[Any]:
    node = require("onnx").helper.make_node
    inputs = [f"{x}.int8", f"{weight}.int8", "int8.step", f"{weight}.scales", "int8.zero"]
    return [
        node("MatMulIntegerToFloat", inputs, [f"{output}.share"], domain=RUNTIME_DOMAIN),
        node("Mul", [f"{output}.share", f"{x}.peak"], [output]),
    ]
