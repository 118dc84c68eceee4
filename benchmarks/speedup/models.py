"""Small models, each written as linalg lowers it: a nest and a temporary for every op."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]

    @property
    def type(self) -> str:
        return f"memref<{''.join(f'{extent}x' for extent in self.shape)}f32>"

    def __getitem__(self, subscripts: str) -> "Read":
        return Read(self, subscripts)


@dataclass(frozen=True)
class Read:
    """Each letter of the subscripts is a loop."""

    tensor: Tensor
    subscripts: str

    def __str__(self) -> str:
        indices = re.sub(r"[a-z]", r"%\g<0>", self.subscripts)
        return f"{self.tensor.name}[{indices}] : {self.tensor.type}"


_MATH = ("exp", "log", "sqrt", "tanh", "absf")


@dataclass
class Model:
    name: str
    sizes: Mapping[str, int]  # of the loops, by their letters
    arguments: list[Tensor] = field(default_factory=list)
    temporaries: list[Tensor] = field(default_factory=list)
    constants: dict[float, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)

    def argument(self, *extents: str | int) -> Tensor:
        shape = tuple(self.sizes[e] if isinstance(e, str) else e for e in extents)
        self.arguments.append(Tensor(f"%arg{len(self.arguments)}", shape))
        return self.arguments[-1]

    def _target(self, loops: str, is_result: bool) -> Read:
        if is_result:
            tensor = self.argument(*loops)
        else:
            tensor = Tensor(f"%tmp{len(self.temporaries)}", tuple(self.sizes[k] for k in loops))
            self.temporaries.append(tensor)
            self.lines.append(f"{tensor.name} = memref.alloc() : {tensor.type}")
        return tensor[", ".join(loops)]

    def nest(self, loops: str, target: Read, terms: tuple[Read | float | str, ...]) -> None:
        """`terms` is an expression in postfix."""
        body, stack = list[str](), list[str]()
        for term in terms:
            if isinstance(term, float):
                stack.append(self.constants.setdefault(term, f"%cst{len(self.constants)}"))
                continue
            if isinstance(term, Read):
                op = f"affine.load {term}"
            elif term in _MATH:
                op = f"math.{term} {stack.pop()} : f32"
            else:
                op = f"arith.{term} {stack.pop(-2)}, {stack.pop()} : f32"
            stack.append(f"%{len(body)}")
            body.append(f"{stack[-1]} = {op}")
        body.append(f"affine.store {stack.pop()}, {target}")
        for loop in reversed(loops):
            header = f"affine.for %{loop} = 0 to {self.sizes[loop]} {{"
            body = [header, *(f"  {line}" for line in body), "}"]
        self.lines += body

    def map(self, loops: str, *terms: Read | float | str, is_result: bool = False) -> Read:
        target = self._target(loops, is_result)
        self.nest(loops, target, terms)
        return target

    def reduce(
        self, kept: str, over: str, *terms: Read | str, by: str = "addf", is_result: bool = False
    ) -> Read:
        """`over` lists all the loops, in their order."""
        target = self.map(kept, 0.0, is_result=is_result)
        self.nest(over, target, (target, *terms, by))
        return target

    def text(self) -> str:
        signature = ", ".join(f"{each.name}: {each.type}" for each in self.arguments)
        lines = [f"{name} = arith.constant {v:e} : f32" for v, name in self.constants.items()]
        lines += self.lines + [f"memref.dealloc {t.name} : {t.type}" for t in self.temporaries]
        body = "".join(f"  {line}\n" for line in (*lines, "return"))
        return f"func.func @{self.name}({signature}) {{\n{body}}}\n"


def _linear_gelu(m: Model) -> None:
    """The weights are stored by output, as PyTorch has them."""
    x, weights, bias = m.argument("i", "k"), m.argument("j", "k"), m.argument("j")
    y = m.map("ij", m.reduce("ij", "ijk", x["i, k"], weights["j, k"], "mulf"), bias["j"], "addf")
    inner = m.map("ij", m.map("ij", y, y, "mulf", y, "mulf"), 0.044715, "mulf", y, "addf")
    gate = m.map("ij", m.map("ij", inner, 0.001, "mulf"), "tanh")
    m.map("ij", m.map("ij", gate, 1.0, "addf"), y, "mulf", 0.5, "mulf", is_result=True)


def _batch_matmul(m: Model) -> None:
    left, right = m.argument("b", "i", "k"), m.argument("b", "k", "j")
    product = m.reduce("bij", "bijk", left["b, i, k"], right["b, k, j"], "mulf")
    mask = m.argument("i", "j")
    m.map("bij", m.map("bij", product, 0.125, "mulf"), mask["i, j"], "addf", is_result=True)


def _separable_conv(m: Model) -> None:
    image = m.argument(m.sizes["y"] + 2, m.sizes["x"] + 2, "c")
    depthwise, pointwise = m.argument("p", "q", "c"), m.argument("c", "f")
    mixed = m.reduce("yxc", "yxcpq", image["y + p, x + q, c"], depthwise["p, q, c"], "mulf")
    active = m.map("yxc", m.map("yxc", mixed, 0.0, "maximumf"), 60.0, "minimumf")
    result = m.reduce("yxf", "yxfc", active, pointwise["c, f"], "mulf")
    m.map("yxf", result, 0.0, "maximumf", is_result=True)


def _conv_channels_first(m: Model) -> None:
    image = m.argument("c", m.sizes["y"] + 2, m.sizes["x"] + 2)
    weights, bias = m.argument("f", "c", "p", "q"), m.argument("f")
    result = m.reduce("fyx", "fyxcpq", image["c, y + p, x + q"], weights["f, c, p, q"], "mulf")
    m.map("fyx", m.map("fyx", result, bias["f"], "addf"), 0.0, "maximumf", is_result=True)


def _rms_norm(m: Model) -> None:
    x, gain = m.argument("i", "j")["i, j"], m.argument("j")["j"]
    total = m.reduce("i", "ij", m.map("ij", x, x, "mulf"))
    scale = m.map("i", m.map("i", total, 1024.0, "divf", 1e-6, "addf"), "sqrt")
    m.map("ij", m.map("ij", x, scale, "divf"), gain, "mulf", is_result=True)


def _batch_norm(m: Model) -> None:
    x, gain = m.argument("b", "c", "i")["b, c, i"], m.argument("c")["c"]
    mean = m.map("c", m.reduce("c", "bci", x), 25088.0, "divf")
    centred = m.map("bci", x, mean, "subf")
    variance = m.reduce("c", "bci", m.map("bci", centred, centred, "mulf"))
    scaled = m.map("bci", centred, m.map("c", variance, "sqrt"), "divf")
    m.map("bci", m.map("bci", scaled, gain, "mulf"), 0.0, "maximumf", is_result=True)


def _corners(m: Model) -> None:
    image = m.argument(m.sizes["y"] + 2, m.sizes["x"] + 2)
    across = m.map("yx", image["y + 1, x + 2"], image["y + 1, x"], "subf")
    down = m.map("yx", image["y + 2, x + 1"], image["y, x + 1"], "subf")
    pairs = (across, across), (down, down), (across, down)
    products = (m.map("yx", a, b, "mulf").tensor for a, b in pairs)
    xx, yy, xy = (m.reduce("uv", "uvpq", each["u + p, v + q"]) for each in list(products))
    m.map("uv", m.map("uv", xx, yy, "mulf"), m.map("uv", xy, xy, "mulf"), "subf", is_result=True)


def _transposed_sum(m: Model) -> None:
    a, b = m.argument("j", "i"), m.argument("i", "j")
    total = m.map("ij", m.map("ij", a["j, i"]), m.map("ij", b["i, j"], 2.0, "mulf"), "addf")
    m.map("ij", total, 0.0, "maximumf", is_result=True)


def _nearest_centre(m: Model) -> None:
    points, centres = m.argument("i", "k"), m.argument("j", "k")
    gaps = m.map("ijk", points["i, k"], centres["j, k"], "subf")
    distances = m.map("ij", m.reduce("ij", "ijk", m.map("ijk", gaps, gaps, "mulf")), "sqrt")
    m.reduce("i", "ij", m.map("ij", 1.0, distances, "divf"), by="maximumf", is_result=True)


def _gated_cell(m: Model) -> None:
    x, state = m.argument("k")["k"], m.argument("j")["j"]
    update, candidate = (
        m.reduce("j", "jk", m.argument("j", "k")["j, k"], x, "mulf") for _ in range(2)
    )
    gate = m.map(
        "j", 1.0, m.map("j", m.map("j", update, -1e-4, "mulf"), "exp"), 1.0, "addf", "divf"
    )
    change = m.map("j", m.map("j", candidate, "tanh"), state, "subf")
    m.map("j", m.map("j", gate, change, "mulf"), state, "addf", is_result=True)


_MODELS: dict[Callable[[Model], None], Mapping[str, int]] = {
    _linear_gelu: {"i": 256, "j": 768, "k": 384},
    _batch_matmul: {"b": 12, "i": 256, "j": 256, "k": 64},
    _separable_conv: {"y": 112, "x": 112, "c": 32, "f": 64, "p": 3, "q": 3},
    _conv_channels_first: {"f": 32, "y": 56, "x": 56, "c": 32, "p": 3, "q": 3},
    _rms_norm: {"i": 4096, "j": 1024},
    _batch_norm: {"b": 8, "c": 128, "i": 3136},
    _corners: {"y": 1026, "x": 1538, "u": 1024, "v": 1536, "p": 3, "q": 3},
    _transposed_sum: {"i": 2048, "j": 1536},
    _nearest_centre: {"i": 2048, "j": 64, "k": 32},
    _gated_cell: {"j": 2048, "k": 1536},
}


def models() -> dict[str, str]:
    """The text of each, by its name."""
    texts = {}
    for build, sizes in _MODELS.items():
        model = Model(build.__name__.lstrip("_"), sizes)
        build(model)
        texts[model.name] = model.text()
    return texts
