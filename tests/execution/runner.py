"""Verifies, compiles and runs many programs at a time."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from tests.execution import driver
from tests.execution.driver import CHANNELS, INPUTS, Input, Signature
from tests.execution.instrument import ASSERTED, TRAPPED, with_checks, without_map_layouts
from tests.execution.interface import ENTRY, EXIT, SHARED_GLOBAL, TYPED_SYMBOLS
from tests.execution.mlir_tools import RUNNER, ToolFailed, mlir_opt, run_tool, runner_library

BATCH_SIZE = 200
# The parser still verifies. What is not verified is the lowered form, in which a vector access
# through a layout map is illegal until the layout is dropped.
LOWER_AFFINE = [
    "--scf-forall-to-parallel",
    "--lower-affine",
    "--verify-each=false",
    "--mlir-print-assume-verified",
    "--mlir-print-local-scope",
]
# Each pass walks over a whole batch, so these run only where their pattern is found in it.
_SPECIAL_LOWERINGS = {
    r"complex\.": ["--convert-complex-to-standard"],
    # This precedes the passes that fold constants. MLIR folds `math.expm1` exactly, but lowers it
    # to `exp(x) - 1`, so the bits would depend on whether an edit has made the operand a constant.
    r"\bmath\.": ["--convert-math-to-llvm"],
    r"linalg\.": ["--convert-linalg-to-loops"],
    r"arith\.(?:ceildiv|floordiv|scaling)": ["--arith-expand"],
    r"math\.clampf": ["--math-expand-ops=ops=clampf"],
    r"math\.ipowi": ["--convert-math-to-funcs"],
    r"math\.": ["--convert-math-to-libm"],
    r"vector\.multi_reduction": ["--lower-vector-multi-reduction"],
    r"vector\.(?!load|store)": ["--convert-vector-to-scf", "--convert-vector-to-llvm"],
}
LOWER_TO_LLVM = [
    "--expand-strided-metadata",
    "--lower-affine",
    "--cse",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
    "--verify-each=false",
]
_ALIAS_DEFINITION = re.compile(r"^([#!][\w.$]+) *=.*\n", re.MULTILINE)
_DEFINITION = re.compile(
    r"^( +)(?:func\.func [^@\n]*@([\w.$]+).*\{\n(?:.*\n)*?\1\}|memref\.global [^@]*@([\w.$]+).*)$",
    re.MULTILINE,
)
_SYMBOL = re.compile(r"@([\w.$]+)")
_ENTRY_HEADER = re.compile(
    rf"@{ENTRY}\(%arg0: memref<\d+x(\w+)>.*\)(?: -> (.*?))?(?: attributes .*)? \{{\n"
)

Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    reason: str


# For each of the first so many inputs, a number for each channel.
Outputs = tuple[tuple[int, ...], ...]


def _bisecting(
    work: Callable[[Sequence[str]], list[Result]], texts: Sequence[str], problem: str
) -> list[Result | Failure]:
    try:
        return list(work(texts))
    except ToolFailed as error:
        if len(texts) == 1:
            return [Failure(f"{problem}: {error}")]
    middle = len(texts) // 2
    return _bisecting(work, texts[:middle], problem) + _bisecting(work, texts[middle:], problem)


def _in_batches(
    work: Callable[[Sequence[str]], list[Result]], texts: Iterable[str], problem: str
) -> dict[str, Result | Failure]:
    distinct = list(dict.fromkeys(texts))
    results: list[Result | Failure] = []
    for start in range(0, len(distinct), BATCH_SIZE):
        results += _bisecting(work, distinct[start : start + BATCH_SIZE], problem)
    return dict(zip(distinct, results, strict=True))


def _as_module(text: str, number: int) -> str:
    """Aliases are global to a file, so they move out of the module, under new names."""
    names = set(_ALIAS_DEFINITION.findall(text))
    text = re.sub(
        r"[#!][\w.$]+", lambda name: f"{name[0]}_{number}" if name[0] in names else name[0], text
    )
    aliases = "".join(found[0] for found in _ALIAS_DEFINITION.finditer(text))
    return f"{aliases}module @program{number} {{\n{_ALIAS_DEFINITION.sub('', text)}\n}}\n"


def _verify_and_lower(texts: Sequence[str]) -> list[str]:
    """Each program without affine ops, comments, aliases or the author's names."""
    modules = "".join(_as_module(text, number) for number, text in enumerate(texts))
    printed = mlir_opt(f"{modules}module @program{len(texts)} {{}}", LOWER_AFFINE).decode()
    return re.split(r"^  module @program\d+ \{$", printed, flags=re.MULTILINE)[1:-1]


def _module_of_entry(program: str) -> str:
    """The lines of the module that holds the entry. Other modules may reuse its symbols."""
    margin = re.search(rf"^( +)func\.func @{ENTRY}\(", program, re.MULTILINE)
    boundary = rf"^ {{0,{len(margin[1]) - 1}}}\S.*$"
    nested = rf"^{margin[1]}module .*\n(?:.*\n)*?{margin[1]}\}}$"
    parts = re.split(boundary, program, flags=re.MULTILINE)
    return re.sub(nested, "", next(part for part in parts if margin[0] in part), flags=re.MULTILINE)


def definitions_in(program: str) -> dict[str, str]:
    """The text of each global and of each function with a body, by its symbol."""
    return {found[2] or found[3]: found[0] for found in _DEFINITION.finditer(program)}


def renamed(text: str, symbols: Mapping[str, str]) -> str:
    return _SYMBOL.sub(lambda symbol: "@" + symbols.get(symbol[1], symbol[1]), text)


def _link(program: str, number: int, definitions: dict[str, str]) -> Signature:
    """Adds a program's definitions, with their symbols renamed apart, to those of the batch."""
    header = _ENTRY_HEADER.search(program)
    if header is None:
        raise ToolFailed(f"@{ENTRY} is gone, or has another signature")
    signature = Signature(header[1], header[2] or "")
    own = definitions_in(without_map_layouts(_module_of_entry(program)))
    own.pop(SHARED_GLOBAL, None)
    names = {name: f"{name}.{signature.element}" for name in TYPED_SYMBOLS}
    names[EXIT] = f"{EXIT}.stand_in"
    names |= {name: f"{name}.{number}" for name in own}
    # Most edits leave the helpers alone, so one that needs nothing else is compiled only once.
    for name, text in own.items():
        if name != ENTRY and "func.func" in text and own.keys() & _SYMBOL.findall(text) == {name}:
            digest = hashlib.sha256(f"{text}{signature.element}".encode()).hexdigest()
            names[name] = f"{name}.{digest[:16]}"
    for name, text in own.items():
        if names[name] not in definitions:
            text = renamed(text, names)
            definitions[names[name]] = with_checks(text) if "func.func" in text else text
    return signature


def _execute(programs: Sequence[str]) -> list[Outputs]:
    definitions: dict[str, str] = {}
    drivers: dict[Signature, str] = {}
    calls = []
    for number, program in enumerate(programs):
        signature = _link(program, number, definitions)
        symbol = drivers.setdefault(signature, f"drive{len(drivers)}")
        calls.append(
            f"%{number} = func.constant @{ENTRY}.{number} : {signature.function_type}\n"
            f"call @{symbol}(%{number}) : ({signature.function_type}) -> ()"
        )
    module = [
        driver.runtime(),
        *map(driver.element_support, sorted({signature.element for signature in drivers})),
        *(driver.driver(symbol, signature) for signature, symbol in drivers.items()),
        *definitions.values(),
    ]
    return outputs_of(module, calls, len(INPUTS))


def outputs_of(definitions: Sequence[str], calls: Sequence[str], inputs: int) -> list[Outputs]:
    """Compiles the calls and runs them. Each prints all channels, for so many inputs."""
    module = "\n".join([*definitions, "func.func @main() {", *calls, "return\n}"])
    needed = (each for pattern, each in _SPECIAL_LOWERINGS.items() if re.search(pattern, module))
    command = [RUNNER, "--O0", "--entry-point-result=void", f"--shared-libs={runner_library()}"]
    compiled = mlir_opt(module, [*chain(*needed), *LOWER_TO_LLVM, "--emit-bytecode"])
    numbers = [int(word) for word in run_tool(command, compiled, 60 + len(calls) * 2).split()]
    if len(numbers) != len(calls) * inputs * len(CHANNELS):
        raise ToolFailed("the run stopped early")
    stream = iter(numbers)
    return [tuple(tuple(next(stream) for _ in CHANNELS) for _ in range(inputs)) for _ in calls]


def run_with(
    execute: Callable[[Sequence[str]], list[Outputs]], texts: Iterable[str]
) -> dict[str, Outputs | Failure]:
    lowered = _in_batches(_verify_and_lower, texts, "does not verify")
    valid = (program for program in lowered.values() if isinstance(program, str))
    outputs = _in_batches(execute, valid, "does not run")
    return {
        text: program if isinstance(program, Failure) else outputs[program]
        for text, program in lowered.items()
    }


def run_programs(texts: Iterable[str]) -> dict[str, Outputs | Failure]:
    """For those of the generator."""
    return run_with(_execute, texts)


def _counts(given: Input, printed: tuple[int, ...], aliased: bool) -> bool:
    """An input with overlapping arguments counts if asked for, and if no declaration forbids it."""
    return not given.aliased or (aliased and not printed[CHANNELS.index("false declarations")])


def problem_with(outputs: Outputs | Failure, *, aliased: bool = True) -> str | None:
    if isinstance(outputs, Failure):
        return outputs.reason
    for each, printed in zip(INPUTS, outputs, strict=False):
        *_, overlap, ending, faults = printed
        if not _counts(each, printed, aliased):
            continue
        if overlap:
            return f"declares memory distinct that it makes overlap itself, on {each}"
        if faults:
            return f"leaves its bounds or misuses a freed buffer on {each}"
        if ending == TRAPPED:
            return f"divides by zero on {each}"
    return None


def _observable(printed: tuple[int, ...]) -> dict[str, int]:
    """A failed assertion aborts the process, and then nobody sees what its memory held."""
    channels = dict(zip(CHANNELS, printed, strict=True))
    if channels["endings"] == ASSERTED:
        del channels["arguments"], channels["globals"]
    return channels


def difference(before: Outputs, after: Outputs | Failure, *, aliased: bool) -> str | None:
    """How an edited program's behaviour differs. `aliased` includes overlapping arguments."""
    if problem := problem_with(after, aliased=aliased):
        return problem
    for each, expected, actual in zip(INPUTS, before, after, strict=False):
        old, new = _observable(expected), _observable(actual)
        changed = [channel for channel in old if channel in new and old[channel] != new[channel]]
        if changed and all(_counts(each, one, aliased) for one in (expected, actual)):
            return f"different {' and '.join(changed)} on {each}"
    return None
