"""The op table has one record of facts for each op. An op that is not listed gets the worst case.

`ir.coverage` says for which attributes and types a row holds.
"""

from dataclasses import dataclass, replace
from enum import Enum, Flag, auto
from fnmatch import fnmatchcase

from affine_lsp.ir.affine import COMPOUND, Division, Expr
from affine_lsp.ir.coverage import OVERFLOW
from affine_lsp.ir.ops import Computed, Indexing, Op, Opacity, PointerCast
from affine_lsp.ir.types import MemRef, may_hold_memory
from affine_lsp.syntax.op_names import KNOWN_OPS


class Effect(Enum):
    NONE = auto()  # It touches no memory itself, though ops in its regions may.
    LOAD = auto()
    STORE = auto()
    COPY = auto()
    ALLOCATE = auto()
    FREE = auto()
    HINT = auto()  # It names a cell without reading or writing it.
    CHECK = auto()  # It touches no memory, but may end the program.
    OPERANDS = auto()  # It may read and write its memref operands, and keeps none of them.
    DMA = auto()
    CALL = auto()
    UNKNOWN = auto()  # It may read, write and keep whatever it can reach.


class Trait(Flag):
    # That of `Enum` is written in Python, and the table is asked all the time.
    __hash__ = object.__hash__

    # Control.
    STRUCTURED = auto()  # Its regions run as part of it, and hand control back.
    AFFINE_LOOP = auto()
    CONDITIONAL = auto()  # At most one of its regions runs, once.
    OPTIONAL_ELSE = auto()  # Its second region may be left out.
    RUNS_ONCE = auto()
    CONCURRENT = auto()  # Its iterations may run on different threads.
    TERMINATOR = auto()
    YIELD = auto()
    RETURN = auto()
    FUNCTION = auto()
    HIDES_FLOW = auto()  # We do not follow which of its operands become which values.
    ISOLATED = auto()  # Its regions see no value from outside.
    # How it may end.
    MAY_TRAP = auto()  # It traps for some operands, which the table cannot tell from the others.
    DIVIDES = auto()  # It traps if its second operand is 0.
    SIGNED = auto()  # It also traps on dividing the least integer by -1.
    MAY_NOT_RETURN = auto()
    ASSERTS = auto()  # It ends the program unless its operand holds.
    # Values.
    CONSTANT = auto()
    APPLIES_MAP = auto()  # Its result is the one expression of its map.
    UNDEFINED = auto()  # Its result may be any value.
    BROADCASTS = auto()
    CASTS_INDEX = auto()  # It casts to or from an integer, and keeps the sign.
    MINIMUM = auto()  # It compares signed integers.
    MAXIMUM = auto()
    SELECTS = auto()
    AND = auto()
    OR = auto()
    SIZE_OF_AXIS = auto()
    HAS_BASIS = auto()  # It divides by sizes that its expressions may not show.
    # Memory.
    NAMES_GLOBAL = auto()
    VIEW = auto()  # Its result shares memory with its first operand.
    RENAMING_VIEW = auto()  # It shows its operand cell for cell.
    ASSUMES_ALIGNMENT = auto()
    SEPARATES = auto()  # Each result is the operand in its place, and no two of them overlap.
    FROM_BASE = auto()  # It counts from the allocation's start, whatever its operand's layout is.
    RETYPES = auto()  # It has other elements than its operand, and a base of its own.
    AT_BYTE_OFFSET = auto()  # Its second operand gives the offset.
    # It is like a view in row-major order, but reads its sizes from its last operand.
    RESHAPES = auto()
    INSPECTS = auto()  # It takes a memref only for its shape.
    ONLY_READS = auto()
    AFFINE_ACCESS = auto()  # It is a load or a store whose subscripts are an affine map.
    MOVES_VECTOR = auto()  # It loads or stores several consecutive cells.
    SYNCHRONIZES = auto()  # Other threads' accesses to any memory take effect at it.
    MAY_BE_ASYNCHRONOUS = auto()
    ON_STACK = auto()
    NORMALIZABLE = auto()  # It has MLIR's trait `MemRefsNormalizable`, as observed in version 22.


@dataclass(frozen=True, slots=True)
class Accumulation:
    """Says how an op folds a value into a running total whose order may be changed."""

    combiner: str  # This associative op joins two partial totals.
    operand: int | None = None  # This operand holds the total. With None, either may.


@dataclass(frozen=True, slots=True)
class OpFacts:
    effect: Effect
    traits: Trait
    accumulation: Accumulation | None = None


_AFFINE_ACCESS = Trait.AFFINE_ACCESS | Trait.NORMALIZABLE
_NO_TRAITS = Trait(0)
_YIELD = Trait.TERMINATOR | Trait.YIELD
_DIVIDES_SIGNED = Trait.DIVIDES | Trait.SIGNED
_RENAMES = Trait.VIEW | Trait.RENAMING_VIEW
_UNLISTED = OpFacts(Effect.UNKNOWN, Trait.MAY_TRAP | Trait.MAY_NOT_RETURN)
_KEPT_WHEN_OPAQUE = _UNLISTED.traits | Trait.TERMINATOR | Trait.CONCURRENT | Trait.SYNCHRONIZES


def _rows(effect: Effect, traits: Trait, names: str) -> dict[str, OpFacts]:
    return dict.fromkeys(names.split(), OpFacts(effect, traits))


def _pure(traits: Trait, names: str) -> dict[str, OpFacts]:
    return _rows(Effect.NONE, traits, names)


def _accumulates(name: str, combiner: str, operand: int | None = None) -> dict[str, OpFacts]:
    return {name: OpFacts(Effect.NONE, _NO_TRAITS, Accumulation(combiner, operand))}


_COMBINERS = """addf addi mulf muli xori maxf maximumf maxnumf maxui minf minimumf
    minnumf minui"""

# A later row replaces an earlier one.
OPS: dict[str, OpFacts] = {
    **_pure(
        _NO_TRAITS, " ".join(n for n in sorted(KNOWN_OPS) if n.startswith(("arith.", "math.")))
    ),
    **{
        f"arith.{name}": OpFacts(Effect.NONE, _NO_TRAITS, Accumulation(f"arith.{name}"))
        for name in _COMBINERS.split()
    },
    **_accumulates("arith.subf", "arith.addf", 0),
    **_accumulates("arith.subi", "arith.addi", 0),
    **_accumulates("math.fma", "arith.addf", 2),
    **_pure(Trait.DIVIDES, "arith.divui arith.remui arith.ceildivui"),
    **_pure(_DIVIDES_SIGNED, "arith.divsi arith.remsi arith.ceildivsi arith.floordivsi"),
    **_pure(Trait.MAY_TRAP, "math.ipowi tensor.extract tensor.dim"),
    **_pure(
        _NO_TRAITS,
        """affine.linearize_index memref.global memref.atomic_yield scf.reduce.return
        scf.forall.in_parallel linalg.yield linalg.index llvm.mlir.constant
        llvm.mlir.zero vector.extract
        vector.insert vector.extractelement vector.insertelement vector.fma vector.reduction
        vector.multi_reduction vector.shuffle vector.shape_cast vector.transpose vector.contract
        vector.outerproduct vector.bitcast vector.create_mask vector.constant_mask
        vector.from_elements vector.to_elements vector.step vector.extract_strided_slice
        vector.insert_strided_slice std.splat index.add index.sub index.mul index.constant
        index.casts index.castu index.cmp complex.add complex.sub complex.mul complex.div
        complex.re complex.im complex.create complex.constant complex.abs complex.neg
        gpu.thread_id gpu.block_id gpu.block_dim gpu.grid_dim tensor.empty""",
    ),
    **_pure(Trait.CONSTANT, "arith.constant"),
    **_pure(Trait.APPLIES_MAP, "affine.apply"),
    **_pure(Trait.UNDEFINED, "llvm.mlir.undef llvm.mlir.poison ub.poison"),
    **_pure(Trait.BROADCASTS, "vector.broadcast vector.splat"),
    **_pure(Trait.CASTS_INDEX, "arith.index_cast"),
    **_pure(Trait.MINIMUM, "affine.min"),
    **_pure(Trait.MAXIMUM, "affine.max"),
    "arith.minsi": OpFacts(Effect.NONE, Trait.MINIMUM, Accumulation("arith.minsi")),
    "arith.maxsi": OpFacts(Effect.NONE, Trait.MAXIMUM, Accumulation("arith.maxsi")),
    "arith.andi": OpFacts(Effect.NONE, Trait.AND, Accumulation("arith.andi")),
    "arith.ori": OpFacts(Effect.NONE, Trait.OR, Accumulation("arith.ori")),
    **_pure(Trait.HAS_BASIS, "affine.delinearize_index"),
    **_pure(Trait.SELECTS, "arith.select"),
    **_pure(Trait.NAMES_GLOBAL, "memref.get_global"),
    # Control.
    **_rows(Effect.CHECK, _UNLISTED.traits | Trait.ASSERTS, "cf.assert"),
    **_pure(Trait.ISOLATED | Trait.FUNCTION, "func.func"),
    **_pure(Trait.ISOLATED, "builtin.module"),
    **_pure(Trait.HIDES_FLOW, "scf.reduce"),
    **_pure(Trait.STRUCTURED | Trait.AFFINE_LOOP, "affine.for"),
    **_pure(Trait.STRUCTURED | Trait.AFFINE_LOOP | Trait.CONCURRENT, "affine.parallel"),
    **_pure(Trait.STRUCTURED, "scf.for"),
    **_pure(Trait.STRUCTURED | Trait.MAY_NOT_RETURN | Trait.HIDES_FLOW, "scf.while"),
    **_pure(Trait.STRUCTURED | Trait.CONCURRENT, "scf.parallel scf.forall"),
    **_pure(Trait.STRUCTURED | Trait.CONDITIONAL | Trait.OPTIONAL_ELSE, "affine.if scf.if"),
    **_pure(Trait.STRUCTURED | Trait.CONDITIONAL, "scf.index_switch"),
    **_pure(Trait.STRUCTURED | Trait.RUNS_ONCE, "memref.alloca_scope scf.execute_region"),
    **_pure(_YIELD, "affine.yield scf.yield memref.alloca_scope.return"),
    **_pure(Trait.TERMINATOR, "cf.br cf.cond_br scf.condition"),
    **_pure(Trait.TERMINATOR | Trait.RETURN | Trait.NORMALIZABLE, "func.return"),
    **_rows(Effect.UNKNOWN, Trait.TERMINATOR, "cf.switch"),
    **_rows(Effect.CALL, Trait.NORMALIZABLE, "func.call"),
    **_rows(Effect.UNKNOWN, _NO_TRAITS, "func.constant"),
    # Views.
    **_rows(Effect.UNKNOWN, Trait.SEPARATES, "memref.distinct_objects"),
    **_pure(_RENAMES | Trait.NORMALIZABLE, "memref.cast memref.memory_space_cast"),
    **_pure(_RENAMES | Trait.ASSUMES_ALIGNMENT, "memref.assume_alignment"),
    **_pure(Trait.VIEW | Trait.FROM_BASE | Trait.NORMALIZABLE, "memref.reinterpret_cast"),
    **_pure(Trait.VIEW | Trait.RETYPES | Trait.AT_BYTE_OFFSET, "memref.view"),
    **_pure(Trait.VIEW | Trait.RETYPES, "vector.type_cast"),
    **_pure(
        Trait.VIEW,
        """memref.subview memref.transpose memref.expand_shape memref.collapse_shape
        memref.extract_strided_metadata std.subview""",
    ),
    **_pure(Trait.INSPECTS | Trait.SIZE_OF_AXIS | Trait.NORMALIZABLE, "memref.dim"),
    **_pure(Trait.INSPECTS, "memref.rank"),
    **_rows(Effect.OPERANDS, Trait.RESHAPES | Trait.ONLY_READS, "memref.reshape"),
    # Memory.
    **_rows(Effect.LOAD, Trait.NORMALIZABLE, "memref.load"),
    **_rows(Effect.LOAD, _AFFINE_ACCESS, "affine.load"),
    **_rows(Effect.LOAD, _AFFINE_ACCESS | Trait.MOVES_VECTOR, "affine.vector_load"),
    **_rows(Effect.LOAD, Trait.MOVES_VECTOR, "vector.load"),
    **_rows(Effect.STORE, Trait.NORMALIZABLE, "memref.store"),
    **_rows(Effect.STORE, _AFFINE_ACCESS, "affine.store"),
    **_rows(Effect.STORE, _AFFINE_ACCESS | Trait.MOVES_VECTOR, "affine.vector_store"),
    **_rows(Effect.STORE, Trait.MOVES_VECTOR, "vector.store"),
    **_rows(Effect.COPY, _NO_TRAITS, "memref.copy"),
    **_rows(Effect.ALLOCATE, _NO_TRAITS, "memref.alloc"),
    **_rows(Effect.ALLOCATE, Trait.ON_STACK, "memref.alloca"),
    **_rows(Effect.ALLOCATE, Trait.MAY_BE_ASYNCHRONOUS, "gpu.alloc"),
    **_rows(Effect.FREE, Trait.NORMALIZABLE, "memref.dealloc"),
    **_rows(Effect.FREE, Trait.MAY_BE_ASYNCHRONOUS, "gpu.dealloc"),
    **_rows(Effect.HINT, Trait.NORMALIZABLE, "affine.prefetch"),
    **_rows(Effect.HINT, _NO_TRAITS, "memref.prefetch"),
    **_rows(
        Effect.OPERANDS,
        Trait.MAY_TRAP | Trait.SYNCHRONIZES,
        "memref.atomic_rmw memref.generic_atomic_rmw",
    ),
    **_rows(
        Effect.OPERANDS,
        Trait.MAY_TRAP | Trait.ONLY_READS,
        "vector.transfer_read vector.maskedload vector.gather",
    ),
    **_rows(
        Effect.OPERANDS,
        Trait.MAY_TRAP,
        """vector.transfer_write vector.maskedstore vector.scatter linalg.fill linalg.copy
        linalg.matmul linalg.batch_matmul linalg.matvec linalg.dot linalg.generic linalg.transpose
        linalg.broadcast linalg.conv_2d linalg.conv_2d_nchw_fchw linalg.conv_2d_nhwc_hwcf""",
    ),
    **_rows(Effect.DMA, Trait.MAY_TRAP | Trait.NORMALIZABLE, "affine.dma_start"),
    **_rows(Effect.DMA, Trait.MAY_TRAP, "memref.dma_start"),
    **_rows(
        Effect.UNKNOWN,
        _UNLISTED.traits | Trait.NORMALIZABLE,
        "affine.dma_wait test.op_norm test.op_norm_ret",
    ),
    **_rows(
        Effect.UNKNOWN,
        _UNLISTED.traits | Trait.SYNCHRONIZES,
        """gpu.barrier nvvm.barrier0 nvvm.barrier rocdl.barrier amdgpu.lds_barrier omp.barrier
        omp.flush llvm.fence llvm.atomicrmw llvm.cmpxchg spirv.ControlBarrier""",
    ),
}


def _having(trait: Trait) -> frozenset[str]:
    return frozenset(name for name, facts in OPS.items() if trait in facts.traits)


# Looking a name up in a set is several times quicker than testing a flag.
_NAMES_WITH = {trait: _having(trait) for trait in Trait}
AFFINE_LOOPS = _NAMES_WITH[Trait.AFFINE_LOOP]
CONDITIONALS = _NAMES_WITH[Trait.CONDITIONAL]
RUNS_ONCE = _NAMES_WITH[Trait.RUNS_ONCE]
CONCURRENT = _NAMES_WITH[Trait.CONCURRENT]
YIELDS = _NAMES_WITH[Trait.YIELD]
TERMINATORS = _NAMES_WITH[Trait.TERMINATOR]
STRUCTURED = _NAMES_WITH[Trait.STRUCTURED]
RENAMING_VIEWS = _NAMES_WITH[Trait.RENAMING_VIEW]
VIEWS = _NAMES_WITH[Trait.VIEW]
NORMALIZABLE = _NAMES_WITH[Trait.NORMALIZABLE]
MINIMA, MAXIMA = _NAMES_WITH[Trait.MINIMUM], _NAMES_WITH[Trait.MAXIMUM]
COMMUTATIVE = (MINIMA | MAXIMA).union(
    name for name, facts in OPS.items() if facts.accumulation == Accumulation(name)
)
EFFECTS = {name: facts.effect for name, facts in OPS.items() if facts.effect is not Effect.UNKNOWN}
_MAY_BE_ASYNCHRONOUS = _NAMES_WITH[Trait.MAY_BE_ASYNCHRONOUS]


# On indices, these are what they are on expressions.
INDEX_ARITHMETIC = {
    "arith.addi": Expr.__add__,
    "arith.subi": Expr.__sub__,
    "arith.muli": Expr.__mul__,
}


def names_with(trait: Trait) -> frozenset[str]:
    return _NAMES_WITH[trait]


def _opaque_facts(op: Op, opacity: Opacity) -> OpFacts:
    """Returns what is left of an op's row when its model does not hold."""
    facts = OPS.get(op.name, _UNLISTED)
    traits = facts.traits & _KEPT_WHEN_OPAQUE
    moves_memrefs = isinstance(opacity.written_data, Indexing) and not all(
        isinstance(kind := reference.memref.type, MemRef) and not may_hold_memory(kind.element)
        for reference in opacity.written_data.references
    )
    if not opacity.keeps_effect or moves_memrefs or Trait.VIEW in facts.traits:
        return OpFacts(Effect.UNKNOWN, traits | _UNLISTED.traits)
    if facts.effect in (Effect.LOAD, Effect.STORE):
        reads = Trait.ONLY_READS if facts.effect is Effect.LOAD else _NO_TRAITS
        return OpFacts(Effect.OPERANDS, traits | reads | Trait.MAY_TRAP)
    if facts.effect is not Effect.NONE:
        return OpFacts(Effect.UNKNOWN, traits | _UNLISTED.traits)
    is_partial = facts.traits & (Trait.DIVIDES | Trait.HAS_BASIS)
    return OpFacts(Effect.NONE, traits | (Trait.MAY_TRAP if is_partial else _NO_TRAITS))


def facts_of(op: Op) -> OpFacts:
    if op.opacity:
        return _opaque_facts(op, op.opacity)
    facts = _UNLISTED if op.is_broken else OPS.get(op.name, _UNLISTED)
    if facts.accumulation and OVERFLOW.name in op.flags:
        return replace(facts, accumulation=None)  # In another order, a partial total may overflow.
    return facts


def has_trait(op: Op, trait: Trait) -> bool:
    """Tells whether the table lists the op with this one trait. A broken op has none."""
    if op.opacity:
        return trait in _opaque_facts(op, op.opacity).traits
    return op.name in _NAMES_WITH[trait] and not op.is_broken


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def effect_of(op: Op) -> Effect:
    if op.is_broken:
        return Effect.UNKNOWN
    if op.opacity:
        return _opaque_facts(op, op.opacity).effect
    effect = EFFECTS.get(op.name)
    if effect is None and isinstance(op.data, PointerCast):
        return Effect.NONE
    if effect is None:
        # A glob such as `gpu.*` must not make a barrier pure.
        pure = matches(op.name, op.scope.document.settings.pure_ops)
        return Effect.NONE if pure and not has_trait(op, Trait.SYNCHRONIZES) else Effect.UNKNOWN
    if op.name in _MAY_BE_ASYNCHRONOUS and len(op.results) != (effect is Effect.ALLOCATE):
        return Effect.UNKNOWN  # It gives a token.
    return effect


def reaches_any_memory(op: Op) -> bool:
    """Tells whether it may touch, or let other threads touch, memory that it does not name.

    For a call, only its callee can say no.
    """
    return effect_of(op) in (Effect.UNKNOWN, Effect.CALL) or has_trait(op, Trait.SYNCHRONIZES)


def is_pure(op: Op) -> bool:
    """Tells whether the op only computes its results from its operands."""
    return effect_of(op) is Effect.NONE and not op.regions and op.name not in TERMINATORS


def may_divide_by_zero(expr: Expr) -> bool:
    for atom in expr.terms:
        if isinstance(atom, Division) and not atom.divisor:
            return True
        if isinstance(atom, COMPOUND) and any(map(may_divide_by_zero, (atom.left, atom.right))):
            return True
    return False


def is_speculatable(op: Op) -> bool:
    """Tells whether the op may also run where the program did not run it."""
    if not is_pure(op) or op.name not in KNOWN_OPS:
        return False
    if facts_of(op).traits & (Trait.MAY_TRAP | Trait.DIVIDES | Trait.VIEW):
        return False
    if isinstance(op.data, Computed):
        return not any(map(may_divide_by_zero, op.data.exprs))
    if has_trait(op, Trait.SIZE_OF_AXIS):  # A computed axis may be one that the memref lacks.
        axis = op.uses[-1].value.op
        return axis is not None and has_trait(axis, Trait.CONSTANT)
    return not has_trait(op, Trait.HAS_BASIS)


def is_known(name: str) -> bool:
    """Tells whether MLIR's rules for the op's regions are known."""
    return name in KNOWN_OPS


def is_isolated(name: str) -> bool:
    return name in _NAMES_WITH[Trait.ISOLATED]


def is_gpu_op(op: Op) -> bool:
    return op.name.startswith(("gpu.", "nvvm.", "nvgpu.", "rocdl.", "amdgpu."))


def is_function_like(op: Op) -> bool:
    return op.name.endswith(".func")
