"""Holds the flags of `bench` and `optimize --measure` that say how kernels are built and run."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from math import isnan
from typing import TYPE_CHECKING, Any

import click

from affine_lsp.cli.terminal import CannotRun
from affine_lsp.measure.errors import BenchError

if TYPE_CHECKING:
    from affine_lsp.measure.building import Options
    from affine_lsp.measure.toolchain import Toolchain


class _Numbers(click.ParamType[tuple[int, ...]]):
    name = "numbers"

    def convert(self, value: str, param: Any, ctx: Any) -> tuple[int, ...]:
        from affine_lsp.measure.workloads import parse_numbers

        try:
            return parse_numbers(value)
        except BenchError as error:
            self.fail(str(error), param, ctx)


class _Sizes(_Numbers):
    def convert(self, value: str, param: Any, ctx: Any) -> tuple[int, ...]:
        sizes = super().convert(value, param, ctx)
        if min(sizes) < 0:
            self.fail("a size cannot be negative", param, ctx)
        return sizes


class _Seconds(click.FloatRange):
    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        seconds: float = super().convert(value, param, ctx)
        if isnan(seconds):  # No comparison puts it outside a range.
            self.fail(f"{value} is not a number.", param, ctx)
        return seconds


_OPTIONS = [
    click.option(
        "--sizes",
        type=_Sizes(),
        metavar="N,N,...",
        help="Each ? of the arguments in turn; the last repeats.  [default: from `// sizes:`]",
    ),
    click.option(
        "--scalars",
        type=_Numbers(),
        metavar="N,N,...",
        help="Each integer argument in turn; the last repeats.  [default: from `// scalars:`]",
    ),
    click.option("--noalias", is_flag=True, help="Tell the compiler that arguments are distinct."),
    click.option(
        "--llvm-bin",
        metavar="FOLDER",
        help="Where mlir-opt, mlir-translate and clang are.  [default: $AFFINE_LSP_LLVM_BIN, PATH]",
    ),
    click.option(
        "--time-limit",
        type=_Seconds(0.001, 10**6),
        metavar="SECONDS",
        help="How long one call of a kernel may take.  [default: 60]",
    ),
    click.option(
        "--memory-limit",
        type=click.IntRange(1, 2**40),
        metavar="MIB",
        help="How much memory a kernel or a compiler may use.  [default: half of the machine's]",
    ),
]


def build_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class BuildFlags:
    sizes: tuple[int, ...] | None
    scalars: tuple[int, ...] | None
    noalias: bool
    llvm_bin: str | None
    time_limit: float | None
    memory_limit: int | None

    @classmethod
    def taken_from(cls, flags: dict[str, Any]) -> "BuildFlags":
        """Removes these flags from those of a command."""
        return cls(*(flags.pop(each.name) for each in fields(cls)))

    @property
    def first_given(self) -> str | None:
        given = (each.name for each in fields(self) if getattr(self, each.name))
        return next((f"--{name.replace('_', '-')}" for name in given), None)

    def toolchain(self) -> "Toolchain":
        from affine_lsp.measure.toolchain import find_toolchain

        try:
            return find_toolchain(self.llvm_bin)
        except BenchError as error:
            raise CannotRun(str(error)) from None

    def options(self, threads: int) -> "Options":
        from affine_lsp.measure.building import Options
        from affine_lsp.measure.processes import limits_of

        return Options(self.noalias, threads, limits_of(self.time_limit, self.memory_limit))
