"""Whether a loop is parallel, a reduction or serial."""

from dataclasses import dataclass
from enum import Enum, auto

from affine_lsp.ir.memory.accesses import Access
from affine_lsp.ir.memory.domains import is_transparent
from affine_lsp.ir.ops import Loop, Op, Value
from affine_lsp.polyhedral.dependences import Dependence, carried_by

_ADDITIVE = {"arith.subf": "arith.addf", "arith.subi": "arith.addi", "math.fma": "arith.addf"}
_ACCUMULATED_OPERAND = {"arith.subf": 0, "arith.subi": 0, "math.fma": 2}
_COMBINERS = frozenset(
    f"arith.{name}"
    for name in """addf addi mulf muli andi ori xori maxf maximumf maxnumf maxsi maxui minf
    minimumf minnumf minsi minui""".split()
)


class Nature(Enum):
    PARALLEL = auto()
    REDUCTION = auto()
    SERIAL = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Parallelism:
    nature: Nature
    dependence: Dependence | None = None  # the one to blame
    carried_value: Value | None = None  # or else one of the `iter_args`
    limit: str | None = None


def has_iterations(op: Op) -> bool:
    return isinstance(op.data, Loop) and is_transparent(op)


def _is_folded_into(start: Value, sink: Op) -> bool:
    """Whether a value goes, through one kind of associative op and nowhere else, into `sink`."""
    value, kinds = start, set[str]()
    while len(uses := value.uses) == 1 and (op := uses[0].op) is not sink:
        position = _ACCUMULATED_OPERAND.get(op.name)
        kinds.add(_ADDITIVE.get(op.name, op.name))
        if len(op.results) != 1 or (position is not None and op.uses[position] is not uses[0]):
            return False
        value = op.results[0]
    return len(uses) == 1 and len(kinds) == 1 and kinds <= _COMBINERS


def _updates(accesses: set[Access]) -> bool:
    """Whether they pair up, as the load and the store of accumulations."""
    if not all(access.is_transfer and not access.doubt for access in accesses):
        return False
    loads = [access for access in accesses if not access.writes]
    stores = [access for access in accesses if access.writes]
    pairs = [
        (load, store)
        for load in loads
        for store in stores
        if load.buffer == store.buffer and load.cells == store.cells
        if load.op.results and _is_folded_into(load.op.results[0], store.op)
    ]
    return {access for pair in pairs for access in pair} == accesses


def parallelism_of(loop: Op) -> Parallelism:
    """For a loop that `has_iterations`."""
    assert isinstance(loop.data, Loop)
    carried, last = carried_by(loop), loop.body.terminator
    values = loop.body.arguments[len(loop.data.dims) :]
    plain = [value for value in values if not (last and _is_folded_into(value, last))]
    if plain:
        return Parallelism(Nature.SERIAL, carried_value=plain[0])
    if carried.is_empty:
        nature = Nature.REDUCTION if values else Nature.PARALLEL
        return Parallelism(nature, carried_value=next(iter(values), None))
    if not carried.proven:
        return Parallelism(
            Nature.UNKNOWN, next(iter(carried.dependences), None), limit=carried.limit
        )
    by_buffer: dict[object, set[Access]] = {}
    for dependence in carried.dependences:
        by_buffer.setdefault(dependence.source.buffer, set()).update(
            (dependence.source, dependence.sink)
        )
    blamed = next(
        (d for d in carried.dependences if not _updates(by_buffer[d.source.buffer])), None
    )
    if blamed is None and not carried.limit:
        return Parallelism(Nature.REDUCTION, carried.proven)
    return Parallelism(Nature.SERIAL, blamed if blamed and not blamed.doubt else carried.proven)
