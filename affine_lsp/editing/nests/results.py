"""Names the results of a new loop or guard: one for each register that it updates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from affine_lsp.editing.names import derived_name
from affine_lsp.editing.nests.environment import Environment
from affine_lsp.editing.nests.registers import Register
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.generation.codegen import Code, Emit, walk_code
from affine_lsp.polyhedral.scop import Role


@dataclass(frozen=True, slots=True)
class Results:
    """Holds the results of one op, as they stand before its `=` and as their users spell them."""

    declared: list[str] = field(default_factory=list)
    spellings: list[str] = field(default_factory=list)


def updated_by(item: Code, env: Environment) -> list[Register]:
    """Returns the registers that the item updates and that start before it, in that order."""
    if not env.registers:
        return []
    runs = (each for each in walk_code([item]) if isinstance(each, Emit))
    updated = {each for run in runs for each in env.context.registers_in(run, Role.UPDATE)}
    return [register for register in env.registers if register in updated]


def _is_final(register: Register, following: Sequence[Code], env: Environment) -> bool:
    """Tells whether the register's last value is taken before anything updates it again."""
    if register.result is None and not register.is_accumulator:
        return False
    for item in following:
        if register in updated_by(item, env):
            return False
        if isinstance(item, Emit) and register in env.context.registers_in(item, Role.RESULT):
            return True
    return False


def _add_results_of(loop: Op, results: Results, env: Environment) -> None:
    """Adds the loop's own results, in the groups in which the user declared them."""
    for name, group in groupby(loop.results, lambda value: value.name):
        values = list(group)
        picked = env.define(name, loop)
        is_grouped = values[0].member is not None
        results.declared.append(f"{picked}:{len(values)}" if is_grouped else picked)
        results.spellings.extend(picked + value.spelling.removeprefix(name) for value in values)


def _single_name(register: Register, is_final: bool, suffix: str, env: Environment) -> str:
    """Picks the name of a result that does not belong to one of the user's `%r:2` groups."""
    result = register.result
    if is_final and result and result.member is None:
        return env.define(result.name, register.loop)
    if is_final:
        wish = derived_name((result or register.argument).name, "final")
    elif result and env.has_hoisted:  # The guard around the hoisted ops has the result's own name.
        wish = derived_name(result.name, "ran")
    else:
        wish = derived_name(register.argument.name, suffix)
    return env.define_new(wish, register.loop)


def name_results(
    registers: Sequence[Register], following: Sequence[Code], suffix: str, env: Environment
) -> Results:
    """Defines a result for each register, which that result then holds.

    A last value keeps the name of the old loop's result. An earlier one gets `suffix`.
    """
    results = Results()
    for (start, loop), members in groupby(registers, lambda each: (each.start, each.loop)):
        is_final = {register: _is_final(register, following, env) for register in members}
        if start and all(is_final.values()) and len(is_final) == len(loop.results):
            _add_results_of(loop, results, env)
            continue
        for register in is_final:
            name = _single_name(register, is_final[register], suffix, env)
            results.declared.append(name)
            results.spellings.append(name)
    env.registers.update(zip(registers, results.spellings))
    return results
