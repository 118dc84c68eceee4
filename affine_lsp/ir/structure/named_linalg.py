"""Holds the named ops of linalg, as a table of indexing maps and of what they compute.

An entry lists the loops from the outermost, and then the subscripts of each operand. In those,
`s0`, `s1` and `s2` are the op's `strides`, and `t0`, `t1` and `t2` its `dilations`.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class NamedOp:
    loops: str
    subscripts: tuple[str, ...]
    combiner: str = "add"  # It takes the product of the inputs into the output.
    is_pooling: bool = False  # The second input only gives the size of the window.


def _product(loops: str, subscripts: str) -> NamedOp:
    return NamedOp(loops, tuple(subscripts.split(";")))


def _pooling(combiner: str, loops: str, subscripts: str) -> NamedOp:
    return NamedOp(loops, tuple(subscripts.split(";")), combiner, is_pooling=True)


_W = "w * s0 + x * t0"
_HW = "h * s0 + y * t0, w * s1 + x * t1"
_DHW = "d * s0 + z * t0, h * s1 + y * t1, w * s2 + x * t2"
_NHWC_POOL = ("n, h, w, c, y, x", f"n, {_HW}, c; y, x; n, h, w, c")
_NCHW_POOL = ("n, c, h, w, y, x", f"n, c, {_HW}; y, x; n, c, h, w")
_NWC_POOL = ("n, w, c, x", f"n, {_W}, c; x; n, w, c")
_NCW_POOL = ("n, c, w, x", f"n, c, {_W}; x; n, c, w")

CONTRACTIONS: dict[str, NamedOp] = {
    "dot": _product("k", "k; k; "),
    "matvec": _product("m, k", "m, k; k; m"),
    "vecmat": _product("n, k", "k; k, n; n"),
    "matmul": _product("m, n, k", "m, k; k, n; m, n"),
    "matmul_transpose_a": _product("m, n, k", "k, m; k, n; m, n"),
    "matmul_transpose_b": _product("m, n, k", "m, k; n, k; m, n"),
    "batch_matmul": _product("b, m, n, k", "b, m, k; b, k, n; b, m, n"),
    "batch_matvec": _product("b, m, k", "b, m, k; b, k; b, m"),
    "batch_vecmat": _product("b, n, k", "b, k; b, k, n; b, n"),
    "batch_reduce_matmul": _product("b, m, n, k", "b, m, k; b, k, n; m, n"),
    "mmt4d": _product("m, n, k, p, q, r", "m, k, p, r; n, k, q, r; m, n, p, q"),
    "conv_1d": _product("w, x", "w + x; x; w"),
    "conv_2d": _product("h, w, y, x", "h + y, w + x; y, x; h, w"),
    "conv_3d": _product("d, h, w, z, y, x", "d + z, h + y, w + x; z, y, x; d, h, w"),
    "conv_1d_nwc_wcf": _product("n, w, f, x, c", f"n, {_W}, c; x, c, f; n, w, f"),
    "conv_1d_ncw_fcw": _product("n, f, w, c, x", f"n, c, {_W}; f, c, x; n, f, w"),
    "conv_2d_nhwc_hwcf": _product("n, h, w, f, y, x, c", f"n, {_HW}, c; y, x, c, f; n, h, w, f"),
    "conv_2d_nhwc_fhwc": _product("n, h, w, f, y, x, c", f"n, {_HW}, c; f, y, x, c; n, h, w, f"),
    "conv_2d_nchw_fchw": _product("n, f, h, w, c, y, x", f"n, c, {_HW}; f, c, y, x; n, f, h, w"),
    "conv_3d_ndhwc_dhwcf": _product(
        "n, d, h, w, f, z, y, x, c", f"n, {_DHW}, c; z, y, x, c, f; n, d, h, w, f"
    ),
    "depthwise_conv_1d_nwc_wc": _product("n, w, c, x", f"n, {_W}, c; x, c; n, w, c"),
    "depthwise_conv_2d_nhwc_hwc": _product("n, h, w, c, y, x", f"n, {_HW}, c; y, x, c; n, h, w, c"),
    "depthwise_conv_2d_nchw_chw": _product("n, h, w, c, y, x", f"n, c, {_HW}; c, y, x; n, c, h, w"),
    "depthwise_conv_2d_nhwc_hwcm": _product(
        "n, h, w, c, m, y, x", f"n, {_HW}, c; y, x, c, m; n, h, w, c, m"
    ),
    "pooling_nhwc_sum": _pooling("add", *_NHWC_POOL),
    "pooling_nhwc_max": _pooling("max", *_NHWC_POOL),
    "pooling_nhwc_min": _pooling("min", *_NHWC_POOL),
    "pooling_nchw_sum": _pooling("add", *_NCHW_POOL),
    "pooling_nchw_max": _pooling("max", *_NCHW_POOL),
    "pooling_nwc_sum": _pooling("add", *_NWC_POOL),
    "pooling_nwc_max": _pooling("max", *_NWC_POOL),
    "pooling_ncw_sum": _pooling("add", *_NCW_POOL),
    "pooling_ncw_max": _pooling("max", *_NCW_POOL),
}

# The scalar op that each function stands for, on floats and on integers.
FUNCTIONS: dict[str, tuple[str, str | None]] = {
    "add": ("arith.addf", "arith.addi"),
    "sub": ("arith.subf", "arith.subi"),
    "mul": ("arith.mulf", "arith.muli"),
    "div": ("arith.divf", "arith.divsi"),
    "max": ("arith.maximumf", "arith.maxsi"),
    "min": ("arith.minimumf", "arith.minsi"),
    "abs": ("math.absf", None),
    "negf": ("arith.negf", None),
    **{
        name: (f"math.{name}", None)
        for name in "ceil erf exp floor log powf round rsqrt sqrt tanh".split()
    },
}
