"""The op table: effects, views and traits. An op that is not listed gets the worst case."""

from enum import Enum, auto
from fnmatch import fnmatchcase

from affine_lsp.ir.affine import Division, Expr, Product
from affine_lsp.ir.ops import Computed, Op
from affine_lsp.syntax.op_names import KNOWN_OPS


class Effect(Enum):
    NONE = auto()  # touches no memory itself, though ops in its regions may
    LOAD = auto()
    STORE = auto()
    COPY = auto()
    ALLOCATE = auto()
    FREE = auto()
    HINT = auto()  # names a cell without reading or writing it
    OPERANDS = auto()  # may read and write its memref operands, and keeps none of them
    DMA = auto()
    CALL = auto()
    UNKNOWN = auto()  # may read, write and keep whatever it can reach


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


AFFINE_LOOPS = _names("affine.for affine.parallel")
CONDITIONALS = _names("affine.if scf.if scf.index_switch")
RUNS_ONCE = _names("memref.alloca_scope scf.execute_region")
CONCURRENT = _names("affine.parallel scf.parallel scf.forall")
YIELDS = _names("affine.yield scf.yield memref.alloca_scope.return")
TERMINATORS = YIELDS | _names("func.return cf.br cf.cond_br cf.switch scf.condition")
STRUCTURED = AFFINE_LOOPS | CONDITIONALS | RUNS_ONCE | CONCURRENT | _names("scf.for scf.while")

# The result is the first operand, cell for cell.
RENAMING_VIEWS = _names("memref.cast memref.memory_space_cast memref.assume_alignment")
VIEWS = RENAMING_VIEWS | _names(
    """memref.subview memref.reinterpret_cast memref.view memref.transpose memref.expand_shape
    memref.collapse_shape memref.extract_strided_metadata std.subview vector.type_cast"""
)

# MLIR's MemRefsNormalizable trait, as observed in version 22.
NORMALIZABLE = _names(
    """affine.load affine.store affine.vector_load affine.vector_store affine.prefetch
    affine.dma_start affine.dma_wait memref.load memref.store memref.dealloc memref.dim
    memref.cast memref.memory_space_cast memref.reinterpret_cast func.call func.return
    test.op_norm test.op_norm_ret"""
)

_MAY_TRAP = _names(
    """arith.divsi arith.divui arith.remsi arith.remui arith.ceildivsi arith.ceildivui
    arith.floordivsi math.ipowi"""
)
_BY_EFFECT = {
    Effect.NONE: STRUCTURED
    | TERMINATORS - {"cf.switch"}
    | VIEWS
    | {name for name in KNOWN_OPS if name.startswith(("arith.", "math."))}
    | _names(
        """affine.apply affine.min affine.max affine.linearize_index affine.delinearize_index
        memref.dim memref.rank memref.get_global memref.global memref.atomic_yield func.func
        builtin.module scf.reduce scf.reduce.return scf.forall.in_parallel linalg.yield
        linalg.index llvm.mlir.undef llvm.mlir.constant llvm.mlir.zero llvm.mlir.poison ub.poison
        vector.broadcast vector.splat vector.extract vector.insert vector.extractelement
        vector.insertelement vector.fma vector.reduction vector.multi_reduction vector.shuffle
        vector.shape_cast vector.transpose vector.contract vector.outerproduct vector.bitcast
        vector.create_mask vector.constant_mask vector.from_elements vector.to_elements
        vector.step vector.extract_strided_slice vector.insert_strided_slice std.splat
        index.add index.sub index.mul index.constant index.casts index.castu index.cmp
        complex.add complex.sub complex.mul complex.div complex.re complex.im complex.create
        complex.constant complex.abs complex.neg gpu.thread_id gpu.block_id gpu.block_dim
        gpu.grid_dim tensor.extract tensor.dim tensor.empty"""
    ),
    Effect.LOAD: _names("affine.load affine.vector_load memref.load vector.load"),
    Effect.STORE: _names("affine.store affine.vector_store memref.store vector.store"),
    Effect.COPY: _names("memref.copy"),
    Effect.ALLOCATE: _names("memref.alloc memref.alloca gpu.alloc"),
    Effect.FREE: _names("memref.dealloc gpu.dealloc"),
    Effect.HINT: _names("affine.prefetch memref.prefetch"),
    Effect.OPERANDS: _names(
        """memref.atomic_rmw memref.generic_atomic_rmw vector.transfer_read vector.transfer_write
        vector.maskedload vector.maskedstore vector.gather vector.scatter linalg.fill linalg.copy
        linalg.matmul linalg.batch_matmul linalg.matvec linalg.dot linalg.generic linalg.transpose
        linalg.broadcast linalg.conv_2d linalg.conv_2d_nchw_fchw linalg.conv_2d_nhwc_hwcf"""
    ),
    Effect.DMA: _names("affine.dma_start memref.dma_start"),
    Effect.CALL: _names("func.call"),
}
EFFECTS = {name: effect for effect, names in _BY_EFFECT.items() for name in names}


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def effect_of(op: Op) -> Effect:
    if op.is_broken:
        return Effect.UNKNOWN
    effect = EFFECTS.get(op.name)
    if effect is None:
        pure = matches(op.name, op.scope.document.settings.pure_ops)
        return Effect.NONE if pure else Effect.UNKNOWN
    if op.name in ("gpu.alloc", "gpu.dealloc") and len(op.results) != (effect is Effect.ALLOCATE):
        return Effect.UNKNOWN  # asynchronous
    return effect


def is_pure(op: Op) -> bool:
    """Whether the op only computes its results from its operands."""
    return effect_of(op) is Effect.NONE and not op.regions and op.name not in TERMINATORS


def _may_divide_by_zero(expr: Expr) -> bool:
    return any(
        (isinstance(atom, Division) and not atom.divisor)
        or any(map(_may_divide_by_zero, (atom.left, atom.right)))
        for atom in expr.terms
        if isinstance(atom, Division | Product)
    )


def is_speculatable(op: Op) -> bool:
    """Whether the op may also run where the program did not run it."""
    if not is_pure(op) or op.name in _MAY_TRAP or op.name not in KNOWN_OPS or op.name in VIEWS:
        return False
    if isinstance(op.data, Computed):
        return not any(map(_may_divide_by_zero, op.data.exprs))
    if op.name == "memref.dim":  # a computed axis may be one that it lacks
        axis = op.uses[-1].value.op
        return axis is not None and axis.name == "arith.constant"
    return op.name != "affine.delinearize_index"


def is_known(name: str) -> bool:
    """Whether MLIR's rules for the op's regions are known."""
    return name in KNOWN_OPS


def is_isolated(name: str) -> bool:
    return name in ("func.func", "builtin.module")


def is_function_like(op: Op) -> bool:
    return op.name.endswith(".func")
