"""Turns the registers that a new loop or guard updates into its `iter_args` and results."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from affine_lsp.editing.names import derived_name
from affine_lsp.editing.nests.environment import Environment, Register
from affine_lsp.editing.nests.statements import registers_in
from affine_lsp.ir.ops import Loop as LoopData
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.generation.codegen import Code, Emit, walk_code
from affine_lsp.polyhedral.scop import Role


def updated_by(item: Code, env: Environment) -> list[Register]:
    """Those that start outside the item, in the order in which they do."""
    emits = (each for each in walk_code([item]) if isinstance(each, Emit))
    updated = {r for each in emits for r in registers_in(each, Role.UPDATE, env.job.proven.scoping)}
    return [register for register in env.registers if register in updated]


def loop_of(register: Register, env: Environment) -> Op:
    return env.job.region.ops[register.loop]


def argument_of(register: Register, env: Environment) -> Value:
    return loop_of(register, env).body.arguments[1 + register.position]


def type_of(register: Register, env: Environment) -> str:
    data = loop_of(register, env).data
    assert isinstance(data, LoopData)
    kind = data.inits[register.position].type
    return kind.text if kind else ""


def _is_final(register: Register, following: Sequence[Code], env: Environment) -> bool:
    """Whether the loop's own result is read from it before anything updates it again."""
    for item in following:
        if register in updated_by(item, env):
            return False
        if isinstance(item, Emit) and register in registers_in(
            item, Role.RESULT, env.job.proven.scoping
        ):
            return True
    return False


@dataclass(frozen=True, slots=True)
class Results:
    declared: list[str]  # as they stand before the `=`
    spellings: list[str]


def name_results(
    registers: Sequence[Register], following: Sequence[Code], suffix: str, env: Environment
) -> Results:
    """A loop's last values keep the names of its results; earlier ones get `suffix`."""
    results = Results([], [])
    for _, members in groupby(registers, lambda register: register[:2]):
        group = list(members)
        loop = loop_of(group[0], env)
        is_final = [bool(loop.results) and _is_final(each, following, env) for each in group]
        if all(is_final) and len(group) == len(loop.results):
            for name, sharing in groupby(loop.results, lambda value: value.name):
                values, picked = list(sharing), env.define(name, loop)
                is_grouped = values[0].member is not None
                results.declared.append(f"{picked}:{len(values)}" if is_grouped else picked)
                results.spellings.extend(picked + v.spelling.removeprefix(name) for v in values)
            continue
        for register, final in zip(group, is_final):
            value = loop.results[register.position] if final else argument_of(register, env)
            if final and value.member is None:
                picked = env.define(value.name, loop)
            else:
                wish = derived_name(value.name, "final" if final else suffix)
                picked = env.define_new(wish, loop)
            results.declared.append(picked)
            results.spellings.append(picked)
    return results
