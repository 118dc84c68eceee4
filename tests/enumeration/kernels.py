"""Generates small, purely affine kernels whose accesses stay in bounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from hypothesis import strategies as st

from tests.enumeration import views
from tests.enumeration.expressions import (
    Binary,
    Expression,
    Interval,
    applied_map,
    applied_set,
    interval,
    plus,
    spell,
)
from tests.enumeration.model import Access, Alloc, Apply, Guard, Kernel, Loop, Memref, Node, whole

_MAX_LOOP_DEPTH = 3
_MAX_INDENT = 5


_ARGUMENTS = (whole("%a", (12,)), whole("%b", (12,)), whole("%m", (6, 8)))
_POOL = whole("%pool", (96,), bits=8)


@dataclass(frozen=True)
class _Scope:
    memrefs: tuple[Memref, ...]
    # Induction variables and the results of affine.apply, outermost first.
    ranges: dict[str, Interval] = field(default_factory=dict)
    loop_depth: int = 0
    indent: int = 1


class _Builder:
    def __init__(self, random: Random):
        self.random = random
        self.lines: list[str] = []
        self.stored = "%seed"
        # Most accesses go to one buffer, or few of them would meet.
        self.favourite = random.choice(_ARGUMENTS).name

    def chance(self, probability: float) -> bool:
        # Hypothesis shrinks towards zero, which must mean "leave it out".
        return self.random.randrange(100) >= 100 * (1 - probability)

    def emit(self, scope: _Scope, text: str) -> int:
        self.lines.append("  " * scope.indent + text)
        return len(self.lines)

    def name(self, hint: str) -> str:
        return f"%{hint}{len(self.lines) + 1}"

    def pick_memref(self, memrefs: Sequence[Memref]) -> Memref:
        likely = [m for m in memrefs if m.buffer == self.favourite or m not in _ARGUMENTS]
        return self.random.choice(memrefs if self.chance(0.2) else likely)

    def expression(self, scope: _Scope) -> Expression:
        pick, names = self.random.choice, list(reversed(scope.ranges))
        if not names or self.chance(0.08):
            return self.random.randrange(4)
        result: Expression = pick(names)
        if self.chance(0.25):
            result = Binary(result, "*", pick((2, -1, 3)))
        if len(names) > 1 and self.chance(0.2):
            result = Binary(result, pick("+-"), pick(names))
        result = plus(result, pick((0, 0, 0, 1, -1, 2, -3)))
        if self.chance(0.2):
            result = Binary(result, pick(("floordiv", "mod", "ceildiv")), pick((2, 3)))
        return result

    def subscript(self, scope: _Scope, limit: int) -> Expression:
        result = self.expression(scope)
        low, high = interval(result, scope.ranges)
        if high - low >= limit:
            return Binary(result, "mod", limit)
        return plus(result, -low if low < 0 else min(0, limit - 1 - high))

    def access(self, scope: _Scope, memref: Memref, *, writes: bool) -> Access:
        fits = [width for width in (2, 3, 4) if memref.shape and width < memref.shape[-1]]
        lanes = 1
        if fits and memref.strides[-1] == 1 and memref.bits == 32 and self.chance(0.15):
            lanes = self.random.choice(fits)
        limits = [*memref.shape[:-1], *(extent - lanes + 1 for extent in memref.shape[-1:])]
        subscripts = tuple(self.subscript(scope, limit) for limit in limits)
        place = f"{memref.name}[{', '.join(map(spell, subscripts))}] : {memref.type}"
        if lanes > 1:
            op, value, place = "affine.vector_", f"%lanes{lanes}", f"{place}, vector<{lanes}xi32>"
        else:
            op, value = "affine.", self.stored if memref.bits == 32 else f"%seed{memref.bits}"
        if writes:
            line = self.emit(scope, f"{op}store {value}, {place}")
        else:
            loaded = self.name("v")
            line = self.emit(scope, f"{loaded} = {op}load {place}")
            self.stored = self.stored if lanes > 1 or memref.bits != 32 else loaded
        return Access(line, memref, subscripts, lanes, writes)

    def pooled(self, scope: _Scope) -> Memref:
        """In a loop, it may slide along the pool."""
        shift = self.name("shift")
        base = Binary(self.subscript(scope, 6), "*", self.random.choice((8, 8, 4, 2)))
        self.emit(scope, f"{shift} = affine.apply {applied_map([base])}")
        return self.named(scope, *views.byte_view(self.random, _POOL, shift, base))

    def named(self, scope: _Scope, text: str, view: Memref) -> Memref:
        name = self.name("view")
        self.emit(scope, f"{name} = {text}")
        return replace(view, name=name)

    def view(self, scope: _Scope) -> Memref:
        if self.chance(0.25):
            return self.pooled(scope)
        source = self.pick_memref([m for m in scope.memrefs if m.shape and not m.spelled])
        made = self.random.choice(views.KINDS)(self.random, source)
        return self.named(scope, *(made or views.subview(self.random, source)))

    def loop_bounds(self, scope: _Scope, variable: str) -> tuple[Loop, Interval]:
        pick = self.random.choice
        start = pick((0, 0, 0, 1, 2, -2))
        stop = start + pick((4, 4, 4, 3, 3, 5, 5, 6, 6, 2, 1, 0))
        lower: tuple[Expression, ...] = (start,)
        upper: tuple[Expression, ...] = (stop,)
        if scope.ranges and self.chance(0.25):
            lower = pick(((self.expression(scope), start), (pick(list(scope.ranges)),)))
        if scope.ranges and self.chance(0.25):
            triangular = plus(pick(list(scope.ranges)), 1)
            upper = pick(((plus(self.expression(scope), 2), stop), (triangular,)))
        low = max(interval(bound, scope.ranges)[0] for bound in lower)
        high = min(interval(bound, scope.ranges)[1] for bound in upper) - 1
        loop = Loop(len(self.lines) + 1, variable, lower, upper, pick((1, 1, 1, 1, 2, 3)))
        return loop, (low, max(low, high))

    def loop(self, scope: _Scope, duty: tuple[Memref, bool] | None = None) -> Loop:
        parallel = self.chance(0.15)
        rank = 2 if parallel and scope.loop_depth + 2 <= _MAX_LOOP_DEPTH and self.chance(0.4) else 1
        # Sibling nests reuse these names, as they do in real files.
        variables = ["%" + letter for letter in "ijk"[scope.loop_depth :][:rank]]
        loops, ranges = zip(*(self.loop_bounds(scope, variable) for variable in variables))
        carried = self.name("acc") if not parallel and self.chance(0.12) else ""
        header = _parallel_header(loops) if parallel else _for_header(loops[0])
        if carried:
            header = f"{self.name('r')} = {header} iter_args({carried} = %seed) -> (i32)"
        self.emit(scope, header + " {")
        inner = _Scope(
            scope.memrefs,
            scope.ranges | dict(zip(variables, ranges)),
            scope.loop_depth + rank,
            scope.indent + 1,
        )
        body = self.block(inner, duty)
        if carried:
            total = self.name("sum")
            self.emit(inner, f"{total} = arith.addi {carried}, %seed : i32")
            self.emit(inner, f"affine.yield {total} : i32")
        self.emit(scope, "}")
        for loop in reversed(loops):
            body = (replace(loop, body=body, has_iter_args=bool(carried)),)
        return body[0]

    def defined(self, scope: _Scope, text: str) -> str:
        name = self.name("c")
        self.emit(scope, f"{name} = {text}")
        return name

    def condition(self, scope: _Scope, constraints: Sequence[tuple[Expression, str]]) -> str:
        flags = []
        for left, relation in constraints:
            spellings = (("eq", 0),) if relation == "==" else (("sge", 0), ("sgt", -1))
            predicate, bound = self.random.choice(spellings)
            sides = [self.defined(scope, f"affine.apply {applied_map([e])}") for e in (left, bound)]
            if self.chance(0.5):
                predicate, sides = predicate.replace("g", "l"), sides[::-1]
            flags.append(self.defined(scope, f"arith.cmpi {predicate}, {', '.join(sides)} : index"))
        return self.defined(scope, f"arith.andi {', '.join(flags)} : i1") if flags[1:] else flags[0]

    def switch(self, scope: _Scope, selector: Expression) -> Guard:
        name = self.defined(scope, f"affine.apply {applied_map([selector])}")
        self.emit(scope, f"scf.index_switch {name}")
        other, arms = self.random.choice((1, 2, -1)), []
        for label in ("case 0", f"case {other}", "default"):
            self.emit(scope, label + " {")
            inner = replace(scope, indent=scope.indent + 1)
            arms.append(self.block(inner))
            self.emit(inner, "scf.yield")
            self.emit(scope, "}")
        rest = Guard(((plus(selector, -other), "=="),), arms[1], arms[2])
        return Guard(((selector, "=="),), arms[0], (rest,))

    def guard(self, scope: _Scope) -> Guard:
        constraints = tuple(
            (plus(self.expression(scope), -1), self.random.choice((">=", ">=", "==")))
            for _ in range(self.random.choice((1, 1, 2)))
        )
        inner = replace(scope, indent=scope.indent + 1)
        if constraints[0][1] == "==" and not constraints[1:] and self.chance(0.4):
            return self.switch(scope, constraints[0][0])
        if self.chance(0.4):
            self.emit(scope, f"scf.if {self.condition(scope, constraints)} {{")
        else:
            self.emit(scope, f"affine.if {applied_set(constraints)} {{")
        then, otherwise = self.block(inner), ()
        if self.chance(0.5):
            self.emit(scope, "} else {")
            otherwise = self.block(inner)
        self.emit(scope, "}")
        return Guard(constraints, then, otherwise)

    def definitions(self, scope: _Scope) -> tuple[list[Node], _Scope]:
        nodes: list[Node] = []
        if self.chance(0.15):
            buffer = whole(self.name("tmp"), self.random.choice(((8,), (4, 4), ())))
            op = self.random.choice(("alloc", "alloca"))
            self.emit(scope, f"{buffer.name} = memref.{op}() : {buffer.type}")
            nodes.append(Alloc(buffer.name))
            scope = replace(scope, memrefs=(*scope.memrefs, buffer))
        while len(scope.memrefs) < 8 and self.chance(0.15 if scope.loop_depth else 0.6):
            scope = replace(scope, memrefs=(*scope.memrefs, self.view(scope)))
        if scope.ranges and self.chance(0.2):
            node = Apply(self.name("x"), self.expression(scope))
            self.emit(scope, f"{node.name} = affine.apply {applied_map([node.expression])}")
            nodes.append(node)
            bounds = interval(node.expression, scope.ranges)
            scope = replace(scope, ranges=scope.ranges | {node.name: bounds})
        return nodes, scope

    def block(self, scope: _Scope, duty: tuple[Memref, bool] | None = None) -> tuple[Node, ...]:
        """`duty` is a memref that the block must access, and whether by a write."""
        stored_outside = self.stored
        nodes, scope = self.definitions(scope)
        may_nest = scope.indent < _MAX_INDENT
        may_loop = may_nest and scope.loop_depth < _MAX_LOOP_DEPTH
        if duty and may_loop and self.chance(0.35):
            nodes.append(self.loop(scope, duty))
        elif duty:
            nodes.append(self.access(scope, duty[0], writes=duty[1]))
        for _ in range(self.random.choice((1, 1, 2, 0) if duty else (1, 2, 2))):
            memref = self.pick_memref(scope.memrefs)
            if may_loop and self.chance(0.1) == bool(scope.loop_depth):
                if self.chance(0.1 if scope.loop_depth else 0.5):
                    nodes += self.loop(scope, (memref, True)), self.loop(scope, (memref, False))
                else:
                    nodes.append(self.loop(scope, (memref, self.chance(0.6))))
            elif may_nest and scope.ranges and self.chance(0.15):
                nodes.append(self.guard(scope))
            else:
                nodes.append(self.access(scope, memref, writes=self.chance(0.5)))
        self.stored = stored_outside
        return tuple(nodes)


def _for_header(loop: Loop) -> str:
    def bound(keyword: str, results: tuple[Expression, ...]) -> str:
        if len(results) > 1:
            return f"{keyword} {applied_map(results)}"
        return str(results[0]) if isinstance(results[0], int) else applied_map(results)

    step = f" step {loop.step}" if loop.step > 1 else ""
    bounds = f"{bound('max', loop.lower)} to {bound('min', loop.upper)}"
    return f"affine.for {loop.variable} = {bounds}{step}"


def _parallel_header(loops: tuple[Loop, ...]) -> str:
    def bound(keyword: str, results: tuple[Expression, ...]) -> str:
        listed = ", ".join(map(spell, results))
        return f"{keyword}({listed})" if len(results) > 1 else listed

    columns = [
        (loop.variable, bound("max", loop.lower), bound("min", loop.upper), str(loop.step))
        for loop in loops
    ]
    return "affine.parallel ({}) = ({}) to ({}) step ({})".format(*map(", ".join, zip(*columns)))


def build_kernel(random: Random) -> Kernel:
    builder, scope = _Builder(random), _Scope(_ARGUMENTS)
    parameters = ", ".join(f"{memref.name}: {memref.type}" for memref in (*_ARGUMENTS, _POOL))
    builder.lines.append(f"func.func @kernel({parameters}) {{")
    builder.emit(scope, "%seed = arith.constant 1 : i32")
    for bits in (16, 64):
        builder.emit(scope, f"%seed{bits} = arith.constant 1 : i{bits}")
    for lanes in (2, 3, 4):
        builder.emit(scope, f"%lanes{lanes} = arith.constant dense<1> : vector<{lanes}xi32>")
    body = builder.block(scope)
    builder.emit(scope, "return")
    return Kernel("\n".join([*builder.lines, "}", ""]), body)


def kernel_from_seed(seed: int) -> Kernel:
    return build_kernel(Random(seed))


def kernels() -> st.SearchStrategy[Kernel]:
    return st.randoms(use_true_random=False).map(build_kernel)
