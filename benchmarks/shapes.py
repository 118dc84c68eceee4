"""Generates files of the shapes on which a cost can grow faster than the file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from textwrap import indent

import click

_FIELD = "memref<64x64xf32>"
_FIELDS = 8
_TILES = (96, 20, 6)
_SIDE = 500


def _block(header: str, body: Iterable[str]) -> str:
    return f"{header} {{\n{indent(''.join(body), '  ')}}}\n"


def _nested(headers: Sequence[str], body: str) -> str:
    for header in reversed(headers):
        body = _block(header, [body])
    return body


def _function(name: str, buffers: Iterable[str], kind: str, body: Iterable[str]) -> str:
    arguments = ", ".join([*(f"{buffer}: {kind}" for buffer in buffers), "%factor: f32"])
    return _block(f"func.func @{name}({arguments})", [*body, "return\n"])


def _sweep(source: str, target: str, reads_neighbours: bool = False) -> str:
    """Returns one nest over the inside of a field, which is a stencil or a scaling."""
    value = f"""\
%here = affine.load {source}[%y, %x] : {_FIELD}
%new = arith.mulf %here, %factor : f32
"""
    if reads_neighbours:
        value = f"""\
%north = affine.load {source}[%y - 1, %x] : {_FIELD}
%south = affine.load {source}[%y + 1, %x] : {_FIELD}
%new = arith.addf %north, %south : f32
"""
    body = f"{value}affine.store %new, {target}[%y, %x] : {_FIELD}\n"
    return _nested(["affine.for %y = 1 to 63", "affine.for %x = 1 to 63"], body)


def time_steps(nests: int, in_loop: bool = True) -> str:
    fields = [f"%field{k}" for k in range(_FIELDS)]
    steps = [
        _sweep(fields[k % _FIELDS], fields[(k + 1) % _FIELDS], reads_neighbours=k % 2 == 0)
        for k in range(nests)
    ]
    body = [_block("affine.for %time = 0 to 100", steps)] if in_loop else steps
    return _function("simulate", fields, _FIELD, body)


def fan_out(nests: int) -> str:
    outputs = [f"%output{k}" for k in range(nests)]
    body = [_sweep("%input", output) for output in outputs]
    return _function("fan_out", ["%input", *outputs], _FIELD, body)


def updates(nests: int) -> str:
    body = [_sweep("%field", "%field", reads_neighbours=k % 2 == 0) for k in range(nests)]
    return _function("update", ["%field"], _FIELD, body)


def straight_product(rows: int) -> str:
    kind = f"memref<{max(rows, 4)}x4xf32>"
    terms = (
        f"""\
%left{n} = affine.load %A[{row}, {k}] : {kind}
%right{n} = affine.load %B[{k}, {column}] : {kind}
%sum{n} = affine.load %C[{row}, {column}] : {kind}
%term{n} = arith.mulf %left{n}, %right{n} : f32
%next{n} = arith.addf %sum{n}, %term{n} : f32
affine.store %next{n}, %C[{row}, {column}] : {kind}
"""
        for n, (row, column, k) in enumerate(product(range(rows), range(4), range(4)))
    )
    return _function("product", ["%A", "%B", "%C"], kind, terms)


def call_chain(functions: int) -> str:
    kind = "memref<64xf32, #blocks>"
    fill = _block("affine.for %x = 0 to 64", [f"affine.store %factor, %row[%x] : {kind}\n"])
    calls = [
        f"func.call @stage{k}(%row, %factor) : ({kind}, f32) -> ()\n" for k in range(functions)
    ]
    stages = (
        _function(f"stage{k}", ["%row"], kind, [fill, *calls[k + 1 : k + 2]])
        for k in range(functions)
    )
    return "".join(["#blocks = affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>\n", *stages])


def unrolled_race(copies: int) -> str:
    kind, body = "memref<65536x64xf32>", []
    for k in range(copies):
        cell = f"%data[%y * {copies} + {k}, %x] : {kind}\n"
        body += [
            f"%old{k} = affine.load {cell}",
            f"%new{k} = arith.mulf %old{k}, %factor : f32\n",
            f"affine.store %new{k}, {cell}",
        ]
    body.append(f"affine.store %factor, %data[65000, %x] : {kind}\n")
    loop = _block("affine.parallel (%y, %x) = (0, 0) to (64, 64)", body)
    return _function("race", ["%data"], kind, [loop])


def scalar_sums(functions: int) -> str:
    """Returns small products that each sum in a buffer of one cell, as C front ends write them."""
    kind, cell = "memref<4x4xf32>", "%total[] : memref<f32>\n"
    term = f"""\
%left = affine.load %A[%row, %k] : {kind}
%right = affine.load %B[%k, %column] : {kind}
%sum = affine.load {cell}\
%term = arith.mulf %left, %right : f32
%next = arith.addf %sum, %term : f32
affine.store %next, {cell}"""
    entry = f"""\
affine.store %factor, {cell}\
{_block("affine.for %k = 0 to 4", [term])}\
%entry = affine.load {cell}\
affine.store %entry, %C[%row, %column] : {kind}
"""
    nest = _nested(["affine.for %row = 0 to 4", "affine.for %column = 0 to 4"], entry)
    body = ["%total = memref.alloca() : memref<f32>\n", nest]
    return "".join(
        _function(f"product{k}", ["%A", "%B", "%C"], kind, body) for k in range(functions)
    )


def _column_step(k: int) -> str:
    """Scales one field into the next, at a place that a nest reaches column by column."""
    return f"""\
%old{k} = affine.load %field{k}[%x, %y] : {_FIELD}
%new{k} = arith.mulf %old{k}, %factor : f32
affine.store %new{k}, %field{k + 1}[%x, %y] : {_FIELD}
"""


def _pipeline(name: str, stages: int) -> str:
    body = "".join(map(_column_step, range(stages)))
    nest = _nested(["affine.for %y = 0 to 64", "affine.for %x = 0 to 64"], body)
    return _function(name, (f"%field{k}" for k in range(stages + 1)), _FIELD, [nest])


def many_arguments(statements: int) -> str:
    return _pipeline("pipeline", statements)


def call_tree(levels: int) -> str:
    """Each function calls the one before it twice, so the last runs 2^levels nests."""
    signature = f"({_FIELD}, {_FIELD}, f32) -> ()"
    calls = (f"func.call @level{k}(%from, %to, %factor) : {signature}\n" for k in range(levels))
    callers = (
        _function(f"level{k}", ["%from", "%to"], _FIELD, [call, call])
        for k, call in enumerate(calls, 1)
    )
    return "".join([_pipeline("level0", 1), *callers])


def weights(megabytes: int) -> str:
    """Returns a hundred small functions below one constant of that many megabytes of text."""
    count = megabytes * 10**6 // 8 + 1
    digits = Random(0).randbytes(4 * count).hex().upper()
    table = f'memref.global "private" constant @table : memref<{count}xf32> = dense<"0x{digits}">\n'
    body = [f"%between = memref.alloc() : {_FIELD}\n"]
    body += [_sweep("%input", "%between"), _sweep("%between", "%output")]
    layers = (_function(f"layer{k}", ["%input", "%output"], _FIELD, body) for k in range(100))
    return "".join([table, *layers])


def _tiled_headers(names: str, levels: int) -> list[str]:
    headers = [f"affine.for %{name}0 = 0 to {_SIDE} step {_TILES[0]}" for name in names]
    for level, step in enumerate([*_TILES[1:levels], 1], 1):
        dims = ", ".join(f"d{k}" for k in range(level))
        ends = ", ".join([*(f"d{k} + {_TILES[k]}" for k in range(level)), str(_SIDE)])
        for name in names:
            outer = [f"%{name}{k}" for k in range(level)]
            lower = f"affine_map<(d0) -> (d0)>({outer[-1]})"
            upper = f"min affine_map<({dims}) -> ({ends})>({', '.join(outer)})"
            headers.append(f"affine.for %{name}{level} = {lower} to {upper} step {step}")
    return headers


def tiled_layer(levels: int) -> str:
    """Returns fill, matmul and relu, each tiled that many times by sizes that do not divide it."""
    kind = f"memref<{_SIDE}x{_SIDE}xf32>"
    i, j, k = (f"%{name}{levels}" for name in "ijk")
    cell = f"%product[{i}, {j}] : {kind}\n"
    matmul = f"""\
%left = affine.load %A[{i}, {k}] : {kind}
%right = affine.load %B[{k}, {j}] : {kind}
%sum = affine.load {cell}\
%term = arith.mulf %left, %right : f32
%next = arith.addf %sum, %term : f32
affine.store %next, {cell}"""
    relu = f"""\
%sum = affine.load {cell}\
%positive = arith.maximumf %sum, %factor : f32
affine.store %positive, %C[{i}, {j}] : {kind}
"""
    nests = (("ij", f"affine.store %factor, {cell}"), ("ijk", matmul), ("ij", relu))
    body = [_nested(_tiled_headers(names, levels), inner) for names, inner in nests]
    allocation = f"%product = memref.alloc() : {kind}\n"
    return _function("layer", ["%A", "%B", "%C"], kind, [allocation, *body])


@dataclass(frozen=True)
class Growing:
    """It is measured at `small`, and at ten times that."""

    generate: Callable[[int], str]
    small: int
    description: str  # It names what is counted.


GROWING = {
    "time-loop": Growing(time_steps, 30, "nests in a time loop"),
    "fan-out": Growing(fan_out, 20, "nests that read one buffer"),
    "updates": Growing(updates, 20, "nests that update one buffer"),
    "unrolled": Growing(straight_product, 8, "rows of an unrolled product"),
    "calls": Growing(call_chain, 100, "calls in a chain, with a layout"),
    "race": Growing(unrolled_race, 30, "copies in a parallel loop that races"),
    "scalar-sums": Growing(scalar_sums, 16, "functions that sum in a scalar"),
    "arguments": Growing(many_arguments, 15, "arguments in one nest"),
    "call-tree": Growing(call_tree, 4, "levels of calls"),
}
_GENERATORS: dict[str, Callable[[int], str]] = {
    **{name: shape.generate for name, shape in GROWING.items()},
    "weights": weights,
    "tiled": tiled_layer,
}


@click.command(help="Print a generated file of one SHAPE and SIZE.")
@click.argument("shape", type=click.Choice(list(_GENERATORS)))
@click.argument("size", type=click.IntRange(min=0))
def main(shape: str, size: int) -> None:
    click.echo(_GENERATORS[shape](size), nl=False)


if __name__ == "__main__":
    main()
