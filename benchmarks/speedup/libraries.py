"""`python -m benchmarks.speedup.libraries` sets `optimize` beside tuned libraries, on one core.

OpenBLAS is the one in NumPy's wheel. The libraries may fuse and reorder sums, which we never do.
It needs the extra `peers`: `pip install -e '.[peers]'`.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

import click
import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from threadpoolctl import threadpool_limits

from affine_lsp.measure.building import Options
from benchmarks.speedup import network
from benchmarks.speedup.models import Model
from benchmarks.speedup.suites import table_heading, table_row
from benchmarks.speedup.timing import our_version, timings_of

_PRODUCTS = ((128, 384, 1536), (512, 512, 512), (1024, 1024, 1024))  # Rows, terms and columns.
_CALLS = 10
_OPSET, _IR_VERSION = 17, 8


def _least_seconds(call: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        call()
        return time.process_time() - start

    return min(once() for _ in range(_CALLS))


def _our_seconds(text: str) -> float:
    optimized, _ = our_version(text, "optimize")
    return timings_of([optimized], Options(), rounds=3)[optimized].seconds


def _product(rows: int, terms: int, columns: int) -> str:
    model = Model("product", {"i": rows, "k": terms, "j": columns})
    left, right = model.argument("i", "k"), model.argument("k", "j")
    model.reduce("ij", "ijk", left["i, k"], right["k, j"], "mulf", is_result=True)
    return model.text()


def _random(*shape: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(0.5, 2, shape).astype(np.float32)


def _openblas_seconds(rows: int, terms: int, columns: int) -> float:
    left, right, result = _random(rows, terms), _random(terms, columns), _random(rows, columns)
    with threadpool_limits(1):
        return _least_seconds(partial(np.matmul, left, right, out=result))


class _Graph:
    """Builds `network.residual_network` again, as an ONNX graph."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self._names = (f"value{number}" for number in count())

    def weight(self, values: np.ndarray) -> str:
        self.weights.append(numpy_helper.from_array(values, next(self._names)))
        return self.weights[-1].name

    def node(self, operator: str, *inputs: str, **attributes: Sequence[int]) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [next(self._names)], **attributes))
        return self.nodes[-1].output[0]

    def convolved(self, image: str, layer: network.Convolution) -> str:
        window = _random(layer.outputs, layer.inputs, layer.window, layer.window)
        operands = (
            self.weight(window * np.float32(layer.scale)),
            self.weight(_random(layer.outputs)),
        )
        pads, strides = [layer.window // 2] * 4, [layer.stride] * 2
        return self.node("Conv", image, *operands, pads=pads, strides=strides)

    def classes(self, image: str) -> str:
        image = self.node("Relu", self.convolved(image, network.STEM))
        image = self.node("MaxPool", image, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
        for block in network.blocks():
            bypass = self.convolved(image, block.shortcut) if block.shortcut else image
            hidden = self.node("Relu", self.convolved(image, block.first))
            image = self.node(
                "Relu", self.node("Add", self.convolved(hidden, block.second), bypass)
            )
        mean = self.node("Flatten", self.node("GlobalAveragePool", image))
        return self.node(
            "MatMul", mean, self.weight(_random(block.second.outputs, network.CLASSES))
        )


def _onnx_runtime_seconds() -> float:
    graph, image = _Graph(), _random(1, network.STEM.inputs, *[network.IMAGE_SIDE] * 2)
    given = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, image.shape)
    result = helper.make_tensor_value_info(graph.classes("image"), onnx.TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "network", [given], [result], graph.weights),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return _least_seconds(partial(session.run, None, {"image": image}))


def _show(kernel: str, peer: str, ours: float, theirs: float) -> None:
    times = (f"{seconds * 1e3:.1f} ms" for seconds in (ours, theirs))
    click.echo(table_row(kernel, peer, *times, f"{ours / theirs:.2f}"))


@click.command()
def main() -> None:
    """Time products against OpenBLAS, and a residual network against ONNX Runtime."""
    click.echo(table_heading("Kernel", "Peer", "Ours", "The peer's", "Our time over the peer's"))
    for sizes in _PRODUCTS:
        name = f"product, {' x '.join(map(str, sizes))}"
        _show(name, "OpenBLAS", _our_seconds(_product(*sizes)), _openblas_seconds(*sizes))
    ours = _our_seconds(network.residual_network())
    _show("residual network", "ONNX Runtime", ours, _onnx_runtime_seconds())


if __name__ == "__main__":
    main()
