"""Gives what one op costs on a recent out-of-order core, in cycles."""

from typing import NamedTuple


class Price(NamedTuple):
    # This is the time of one instruction, scalar or vector, among independent ones.
    throughput: float
    latency: float
    vectorizes: bool = True
    is_associative: bool = False  # A compiler may reorder a reduction of these.


FREE = Price(0, 0, is_associative=True)
_INTEGER = Price(0.3, 1, is_associative=True)
_FLOAT = Price(0.4, 3)
_FLOAT_EXTREME = Price(1.2, 5)  # It takes two comparisons and two selects, because of NaN.
_DIVISION = Price(4.5, 13)
_INTEGER_DIVISION = Price(6, 14, vectorizes=False)
_LIBRARY_CALL = Price(16, 40, vectorizes=False)
_OPAQUE = Price(30, 30, vectorizes=False)

_BY_NAME = {
    name: price
    for price, names in (
        (_FLOAT, "addf subf mulf negf cmpf extf truncf sitofp uitofp fptosi fptoui"),
        (_FLOAT, "absf copysign fma floor ceil round roundeven trunc"),
        (_FLOAT_EXTREME, "maximumf minimumf maxnumf minnumf maxf minf"),
        (FREE, "broadcast splat"),  # It is part of the load that it follows.
        (_DIVISION, "divf sqrt rsqrt"),
        (_INTEGER_DIVISION, "divsi divui remsi remui ceildivsi ceildivui floordivsi"),
        (_LIBRARY_CALL, "remf exp exp2 expm1 log log2 log10 log1p powf tanh erf sin cos tan atan"),
    )
    for name in names.split()
}


def price_of(operation: str, is_pure: bool) -> Price:
    dialect, _, name = operation.rpartition(".")
    if name in _BY_NAME:
        return _BY_NAME[name]
    if dialect == "math":
        return _LIBRARY_CALL
    return _INTEGER if is_pure else _OPAQUE
