"""What `Op.data` does not hold of loops, branches, DMA, atomics and linearized indices."""

from collections.abc import Callable
from dataclasses import dataclass

from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.ops import Block, Indexing, LoopData, LoopDim, Op, Subscripted, Use
from affine_lsp.ir.structure.headers import Header, NotCovered, mixed_items, read_with, require

# The combiners of `affine.parallel` and `memref.atomic_rmw`, as MLIR 22 numbers them.
_KINDS = """addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli
    ori xori""".split()
ASSIGN = "assign"


@dataclass(frozen=True, slots=True)
class CountedLoop:
    """Describes an `scf.for` with a counter of any width.

    It is undefined unless its step is positive.
    """

    dim: LoopDim
    inits: tuple[Use, ...]
    is_unsigned: bool


@dataclass(frozen=True, slots=True)
class ParallelLoop:
    """Describes an `affine.parallel`, `scf.parallel` or `scf.forall`.

    The operands of the body's last op are combined into its results. A combiner is the name of an
    arith op, `ASSIGN`, or a block that takes two values and ends in `scf.reduce.return`.
    """

    dims: tuple[LoopDim, ...]
    combiners: tuple[str | Block, ...] = ()
    inits: tuple[Use, ...] = ()  # Without these, each result starts as its combiner's identity.


@dataclass(frozen=True, slots=True)
class WhileLoop:
    """Describes an `scf.while`.

    The first block ends in `scf.condition`, and the second in `scf.yield`.
    """

    inits: tuple[Use, ...]
    test: Block
    body: Block


@dataclass(frozen=True, slots=True)
class BranchSwitch:
    """Describes a `cf.switch` on its first operand.

    Each case has a successor, and None is the default.
    """

    cases: tuple[int | None, ...]
    arguments: tuple[tuple[Use, ...], ...]


@dataclass(frozen=True, slots=True)
class Dma:
    """The start of a copy of `count` consecutive elements, which a wait on the same tag ends.

    With a stride, the side in slower memory has `chunk` elements at every `stride`.
    """

    source: Subscripted
    target: Subscripted
    tag: Subscripted
    count: Use
    stride: Use | None = None
    chunk: Use | None = None


@dataclass(frozen=True, slots=True)
class AtomicUpdate:
    """Describes a `memref.atomic_rmw`, whose result is what the cell held before."""

    combiner: str  # The name of an arith op, or `ASSIGN`.
    value: Use
    reference: Subscripted


@dataclass(frozen=True, slots=True)
class Digits:
    """Describes a `linearize_index` or a `delinearize_index`.

    The basis may lack the outermost size. If `is_bounded`, the results are poison unless each digit
    is at least 0 and below its size.
    """

    indices: tuple[Use, ...]
    basis: tuple[Expr, ...]
    is_bounded: bool


Control = CountedLoop | ParallelLoop | WhileLoop | BranchSwitch | Dma | AtomicUpdate | Digits


def _combiner(kind: str) -> str:
    require(kind in _KINDS)
    if kind == ASSIGN:
        return kind
    return f"arith.{kind}i" if kind[-1] in "su" else f"arith.{kind}"


def _refuse_loop_attributes(header: Header, *known: str) -> None:
    """MLIR gives a loop no other attributes, so other names in `{...}` are tags of the user's."""
    if header.op.is_generic and header.kinds.count("<"):
        properties = header.words[header.kinds.index("<") + 1]
        names = (name for name in header.attributes if name in properties)
        require(all(name in (*known, "operandSegmentSizes") for name in names))


def _scf_for(header: Header) -> CountedLoop:
    _refuse_loop_attributes(header, "unsignedCmp")
    lower, upper, step, *inits = header.op.uses
    dim = LoopDim(
        header.op.body.arguments[0], (lower.value.expr,), (upper.value.expr,), step.value.expr
    )
    is_unsigned = header.words[0] == "unsigned" or "unsignedCmp" in header.attributes
    return CountedLoop(dim, tuple(inits), is_unsigned)


def _dims(op: Op, *bounds: tuple[Expr, ...]) -> tuple[LoopDim, ...]:
    columns = zip(op.body.arguments, *bounds, strict=True)
    return tuple(LoopDim(value, (lower,), (upper,), step) for value, lower, upper, step in columns)


def _affine_parallel(header: Header) -> ParallelLoop:
    data = header.op.data
    if not isinstance(data, LoopData):
        raise NotCovered
    if header.op.is_generic:
        kinds = [_KINDS[number] for number in header.integers("reductions")]
    else:
        kinds = [word[1:-1] for kind, word in zip(header.kinds, header.words) if kind == "STRING"]
    return ParallelLoop(data.dims, tuple(map(_combiner, kinds)))


def _scf_parallel(header: Header) -> ParallelLoop:
    _refuse_loop_attributes(header)
    op = header.op
    rank, exprs = len(op.body.arguments), tuple(use.value.expr for use in op.uses)
    dims = _dims(op, exprs[:rank], exprs[rank : 2 * rank], exprs[2 * rank : 3 * rank])
    inits, last = tuple(op.uses[3 * rank :]), op.body.terminator
    combiners = tuple(last.blocks()) if last and last.name == "scf.reduce" else ()
    require(len(combiners) == len(inits) and all(len(b.arguments) == 2 for b in combiners))
    require(all(each.name != "scf.reduce" for each in op.body.ops[:-1]))
    return ParallelLoop(dims, combiners, inits)


def _scf_forall(header: Header) -> ParallelLoop:
    op, operands = header.op, iter(header.op.uses)
    names = ("staticLowerBound", "staticUpperBound", "staticStep")
    _refuse_loop_attributes(header, *names)
    # With a mapping its iterations are threads, which may wait for each other.
    require(not op.results and "shared_outs" not in header.words)
    require("mapping" not in header.attributes)
    if op.is_generic:
        return ParallelLoop(_dims(op, *[header.mixed(name, operands) for name in names]))
    bounds = [mixed_items(items, operands) for items in header.enclosed("(")[1:]]
    if len(bounds) == 1:
        rank = len(bounds[0])
        bounds = [(constant(0),) * rank, bounds[0], (constant(1),) * rank]
    require(len(bounds) == len(names))
    return ParallelLoop(_dims(op, *bounds))


def _scf_while(header: Header) -> WhileLoop:
    _refuse_loop_attributes(header)
    test, body = header.op.blocks()
    require(test.ops[-1].name == "scf.condition" and len(test.arguments) == len(header.op.uses))
    return WhileLoop(tuple(header.op.uses), test, body)


def _switch(header: Header) -> BranchSwitch:
    header.allow("case_operand_segments", "case_values")
    op, cases = header.op, list[int | None]([None])
    if op.is_generic:
        counts = [header.integers("operandSegmentSizes")[1]]
        if "case_values" in header.attributes:
            cases += header.integers("case_values")
            counts += header.integers("case_operand_segments")
    else:
        labels = [k for k, kind in enumerate(header.kinds) if kind == "LABEL"]
        for label in labels[1:]:
            sign = "-" if header.words[label - 3] == "-" else ""
            cases.append(int(sign + header.words[label - 2], 0))
        ends = [*labels[1:], len(header.kinds)]
        counts = [header.kinds[start:end].count("VALUE") for start, end in zip(labels, ends)]
    operands = iter(op.uses[1:])
    arguments = [tuple([next(operands) for _ in range(count)]) for count in counts]
    require(len(cases) == len(arguments) == len(op.successors))
    return BranchSwitch(tuple(cases), tuple(arguments))


def _dma(header: Header) -> Dma:
    op, data = header.op, header.op.data
    if not isinstance(data, Indexing):
        raise NotCovered
    source, target, tag = data.references
    if op.is_generic:
        # The operands after the tag's subscripts are the sizes, but for `memref.dma_start`'s count.
        tag_map = header.attributes.get("tag_map")
        affine = op.scope.attributes.map(tag_map) if tag_map else None
        tag_end = op.uses.index(tag.memref) + 1
        sizes = op.uses[tag_end + (affine.dims + affine.symbols if affine else len(tag.exprs)) :]
        if op.name == "memref.dma_start":
            sizes.insert(0, op.uses[tag_end - 2])
    else:
        uses, sizes, depth = iter(op.uses), [], 0
        for kind, following in zip(header.kinds, header.kinds[1:]):
            depth += (kind == "[") - (kind == "]")
            use = next(uses) if kind == "VALUE" else None
            if use and not depth and following != "[":
                sizes.append(use)
    require(len(sizes) in (1, 3))
    return Dma(source, target, tag, *sizes)


def _atomic_update(header: Header) -> AtomicUpdate:
    header.allow("kind")
    value, memref, *indices = header.op.uses
    kind = _KINDS[header.integers("kind")[0]] if header.op.is_generic else header.words[0]
    reference = Subscripted(memref, tuple(use.value.expr for use in indices))
    return AtomicUpdate(_combiner(kind.strip('"')), value, reference)


def _digits(header: Header) -> Digits:
    header.allow("static_basis", "disjoint")
    op = header.op
    if op.is_generic:
        items = ["%" if size < 0 else str(size) for size in header.integers("static_basis")]
    else:
        items = header.enclosed("(")[0]
    count = len(op.uses) - sum(item[0] == "%" for item in items)
    basis = mixed_items(items, iter(op.uses[count:]))
    is_bounded = "disjoint" in (*header.words, *header.attributes)
    if op.name == "affine.delinearize_index":
        is_bounded = len(basis) == len(op.result_types)
    return Digits(tuple(op.uses[:count]), basis, is_bounded)


_READERS: dict[str, Callable[[Header], Control]] = {
    "affine.linearize_index": _digits,
    "affine.delinearize_index": _digits,
    "scf.for": _scf_for,
    "affine.parallel": _affine_parallel,
    "scf.parallel": _scf_parallel,
    "scf.forall": _scf_forall,
    "scf.while": _scf_while,
    "cf.switch": _switch,
    "affine.dma_start": _dma,
    "memref.dma_start": _dma,
    "memref.atomic_rmw": _atomic_update,
}


def control_of(op: Op) -> Control | None:
    return read_with(_READERS[op.name], op) if op.name in _READERS else None
