"""Generates a compiled model: dense layers of fill, matmul, bias and relu nests."""

from dataclasses import dataclass

import click

_BATCH = 8


@dataclass(frozen=True)
class _Layer:
    """No two have the same size, so that no cache can answer for one with another."""

    number: int

    @property
    def inputs(self) -> int:
        return 16 + self.number

    @property
    def outputs(self) -> int:
        return self.inputs + 1

    @property
    def input_type(self) -> str:
        return f"memref<{_BATCH}x{self.inputs}xf32>"

    @property
    def output_type(self) -> str:
        return f"memref<{_BATCH}x{self.outputs}xf32>"

    @property
    def weight_type(self) -> str:
        return f"memref<{self.inputs}x{self.outputs}xf32>"

    @property
    def bias_type(self) -> str:
        return f"memref<{self.outputs}xf32>"


def _globals(layer: _Layer) -> str:
    return f"""\
memref.global "private" constant @weights{layer.number} : {layer.weight_type} = dense<0.0625>
memref.global "private" constant @bias{layer.number} : {layer.bias_type} = dense<0.5>
"""


def _nests(layer: _Layer, source: str, target: str) -> str:
    n, kind = layer.number, layer.output_type
    loops = f"affine.for %i = 0 to {_BATCH} {{\n    affine.for %j = 0 to {layer.outputs} {{"
    return f"""\
  %weights{n} = memref.get_global @weights{n} : {layer.weight_type}
  %bias{n} = memref.get_global @bias{n} : {layer.bias_type}
  %product{n} = memref.alloc() : {kind}
  {loops}
      affine.store %zero, %product{n}[%i, %j] : {kind}
    }}
  }}
  {loops}
      affine.for %k = 0 to {layer.inputs} {{
        %0 = affine.load {source}[%i, %k] : {layer.input_type}
        %1 = affine.load %weights{n}[%k, %j] : {layer.weight_type}
        %2 = affine.load %product{n}[%i, %j] : {kind}
        %3 = arith.mulf %0, %1 : f32
        %4 = arith.addf %2, %3 : f32
        affine.store %4, %product{n}[%i, %j] : {kind}
      }}
    }}
  }}
  %biased{n} = memref.alloc() : {kind}
  {loops}
      %0 = affine.load %product{n}[%i, %j] : {kind}
      %1 = affine.load %bias{n}[%j] : {layer.bias_type}
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %biased{n}[%i, %j] : {kind}
    }}
  }}
  memref.dealloc %product{n} : {kind}
  {loops}
      %0 = affine.load %biased{n}[%i, %j] : {kind}
      %1 = arith.maximumf %0, %zero : f32
      affine.store %1, {target}[%i, %j] : {kind}
    }}
  }}
  memref.dealloc %biased{n} : {kind}
"""


def _call(layer: _Layer, source: str, target: str) -> str:
    signature = f"({layer.input_type}, {layer.output_type}) -> ()"
    return f"  func.call @layer{layer.number}({source}, {target}) : {signature}\n"


def _function(name: str, first: _Layer, last: _Layer, body: str) -> str:
    header = f"func.func @{name}(%input: {first.input_type}, %output: {last.output_type}) {{\n"
    zero = "  %zero = arith.constant 0.0 : f32\n" if "%zero" in body else ""
    return f"{header}{zero}{body}  return\n}}\n"


def _with_frees_last(body: str) -> str:
    lines = body.splitlines(keepends=True)
    return "".join(sorted(lines, key=lambda line: "memref.dealloc" in line))


def _network(count: int, many_functions: bool, frees_early: bool = False) -> str:
    layers = [_Layer(number) for number in range(count)]
    definitions, steps = list(map(_globals, layers)), []
    for layer in layers:
        source = f"%x{layer.number}" if layer.number else "%input"
        target = "%output" if layer is layers[-1] else f"%x{layer.number + 1}"
        if layer is not layers[-1]:
            steps.append(f"  {target} = memref.alloc() : {layer.output_type}\n")
        if many_functions:
            body = _nests(layer, "%input", "%output")
            definitions.append(_function(f"layer{layer.number}", layer, layer, body))
        steps.append((_call if many_functions else _nests)(layer, source, target))
        if layer.number:
            steps.append(f"  memref.dealloc {source} : {layer.input_type}\n")
    body = "".join(steps) if frees_early else _with_frees_last("".join(steps))
    return "".join([*definitions, _function("forward", layers[0], layers[-1], body)])


def model_text(lines: int, many_functions: bool = False, frees_early: bool = False) -> str:
    """Returns a model of about `lines` lines, in one function or with one for each layer.

    The main function frees its buffers at its end, or each after its last use. mlir-opt is several
    times faster on the latter.
    """
    one, two = (_network(count, many_functions).count("\n") for count in (1, 2))
    return _network(max(round(lines / (two - one)), 1), many_functions, frees_early)


@click.command(help="Print a generated model of about LINES lines.")
@click.argument("lines", type=click.IntRange(min=1))
@click.option("--many", is_flag=True, help="Give each layer a function of its own.")
def main(lines: int, many: bool) -> None:
    click.echo(model_text(lines, many), nl=False)


if __name__ == "__main__":
    main()
