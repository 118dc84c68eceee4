"""A residual network with the layers of ResNet-18, written as an ONNX front end lowers it."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.speedup.models import Model, Read, Tensor

IMAGE_SIDE, CLASSES = 224, 1000


@dataclass(frozen=True)
class Convolution:
    inputs: int
    outputs: int
    window: int
    stride: int = 1

    @property
    def scale(self) -> float:
        """Stands for batch normalization, and keeps the values in range."""
        return 0.5 / (self.inputs * self.window**2)


@dataclass(frozen=True)
class Block:
    first: Convolution
    second: Convolution
    shortcut: Convolution | None


STEM = Convolution(3, 64, 7, 2)


def blocks() -> Iterator[Block]:
    inputs = STEM.outputs
    for outputs in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = outputs // inputs
        shortcut = Convolution(inputs, outputs, 1, stride) if stride > 1 else None
        first, second = Convolution(inputs, outputs, 3, stride), Convolution(outputs, outputs, 3)
        yield Block(first, second, shortcut)
        inputs = outputs


def _resize(model: Model, **sizes: int) -> None:
    model.sizes = {**model.sizes, **sizes}


def _padded(model: Model, image: Tensor, margin: int) -> Tensor:
    if not margin:
        return image
    channels, side, _ = image.shape
    _resize(model, c=channels, y=side + 2 * margin, x=side + 2 * margin)
    padded = model.map("cyx", 0.0).tensor
    _resize(model, y=side, x=side)
    model.nest("cyx", padded[f"c, y + {margin}, x + {margin}"], (image["c, y, x"],))
    return padded


def _window(model: Model, image: Tensor, window: int, stride: int) -> Read:
    """Sets the loops to those of a window that slides over the image, and returns its pixel."""
    side, padded = image.shape[1] // stride, _padded(model, image, window // 2)
    _resize(model, c=image.shape[0], y=side, x=side, p=window, q=window)
    return padded[f"c, y * {stride} + p, x * {stride} + q"]


def _convolved(model: Model, image: Tensor, layer: Convolution) -> Read:
    pixel = _window(model, image, layer.window, layer.stride)
    _resize(model, f=layer.outputs)
    weight, bias = model.argument("f", "c", "p", "q")["f, c, p, q"], model.argument("f")["f"]
    sums = model.reduce("fyx", "fyxcpq", pixel, weight, "mulf")
    return model.map("fyx", sums, layer.scale, "mulf", bias, "addf")


def _rectified(model: Model, value: Read) -> Tensor:
    return model.map("fyx", value, 0.0, "maximumf").tensor


def _residual(model: Model, image: Tensor, block: Block) -> Tensor:
    bypass = _convolved(model, image, block.shortcut) if block.shortcut else image["f, y, x"]
    hidden = _rectified(model, _convolved(model, image, block.first))
    result = _convolved(model, hidden, block.second)
    return _rectified(model, model.map("fyx", result, bypass, "addf"))


def residual_network() -> str:
    model = Model("residual_network", {})
    image = model.argument(STEM.inputs, IMAGE_SIDE, IMAGE_SIDE)
    image = _rectified(model, _convolved(model, image, STEM))
    image = model.reduce("cyx", "cyxpq", _window(model, image, 3, 2), by="maximumf").tensor
    for block in blocks():
        image = _residual(model, image, block)
    mean = model.map("f", model.reduce("f", "fyx", image["f, y, x"]), 49.0, "divf")
    _resize(model, k=CLASSES)
    model.reduce("k", "kf", mean, model.argument("k", "f")["k, f"], "mulf", is_result=True)
    return model.text()
