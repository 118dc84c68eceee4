"""Holds the names that ops have had since 2019, and which rule of the grammar reads each."""


def _dialect(prefix: str, names: str) -> list[str]:
    return [f"{prefix}.{name}" for name in names.split()]


ELEMENTWISE_BINARY = _dialect(
    "arith",
    """addf addi andi ceildivsi ceildivui divf divsi divui floordivsi maxf maximumf maxnumf maxsi
    maxui minf minimumf minnumf minsi minui mulf muli ori remf remsi remui shli shrsi shrui subf
    subi xori""",
) + _dialect("math", "atan2 copysign ipowi powf")
ELEMENTWISE_UNARY = [
    "arith.negf",
    *_dialect(
        "math",
        """abs absf absi acos acosh asin asinh atan atanh cbrt ceil cos cosh ctlz ctpop cttz erf
        erfc exp exp2 expm1 floor log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan
        tanh trunc""",
    ),
]
SCALAR_CASTS = _dialect(
    "arith",
    "bitcast extf extsi extui fptosi fptoui index_cast index_castui sitofp truncf trunci uitofp",
)
# In the order of their numbers.
PREDICATES = {
    "arith.cmpi": "eq ne slt sle sgt sge ult ule ugt uge".split(),
    "arith.cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(),
}

_RULES = {
    "FOR": ["affine.for"],
    "PARALLEL": ["affine.parallel"],
    "IF": ["affine.if"],
    "APPLY": _dialect("affine", "apply min max"),
    "LOAD": ["affine.load", "affine.vector_load", "memref.load", "vector.load"],
    "STORE": ["affine.store", "affine.vector_store", "memref.store", "vector.store"],
    "PREFETCH": ["affine.prefetch", "memref.prefetch"],
    "DMA_START": ["affine.dma_start", "memref.dma_start"],
    "DMA_WAIT": ["affine.dma_wait", "memref.dma_wait"],
    "DELINEARIZE": ["affine.delinearize_index"],
    "LINEARIZE": ["affine.linearize_index"],
    "ALLOC": ["memref.alloc", "memref.alloca"],
    "SUBVIEW": ["memref.subview"],
    "REINTERPRET": ["memref.reinterpret_cast"],
    "CAST": [*SCALAR_CASTS, "memref.cast", "memref.memory_space_cast", "memref.copy"],
    "TYPED": [*ELEMENTWISE_BINARY, *ELEMENTWISE_UNARY, "math.fma", "memref.dealloc"],
    "DIM": ["memref.dim"],
    "COMPARE": ["arith.cmpi", "arith.cmpf"],
    "SELECT": ["arith.select"],
    "CONSTANT": ["arith.constant"],
    "RETURN": ["func.return", "affine.yield", "scf.yield"],
    "CALL": ["func.call"],
    "FUNC": ["func.func"],
    "MODULE": ["builtin.module"],
    "GLOBAL": ["memref.global"],
    "GET_GLOBAL": ["memref.get_global"],
    "SCF_FOR": ["scf.for"],
    "SCF_IF": ["scf.if"],
    "BRANCH": ["cf.br", "cf.cond_br"],
}
RULE_OF = {name: rule for rule, names in _RULES.items() for name in names}

# The rest of those dialects is read loosely: results, operands, regions and types.
KNOWN_OPS = frozenset(
    [
        *RULE_OF,
        *_dialect(
            "memref",
            """alloca_scope alloca_scope.return assume_alignment atomic_rmw atomic_yield
            buffer_cast clone collapse_shape distinct_objects expand_shape
            extract_aligned_pointer_as_index extract_strided_metadata generic_atomic_rmw rank
            realloc reshape tensor_load tensor_store transpose view""",
        ),
        *_dialect(
            "arith",
            """addui_carry addui_extended subui_extended mulsi_extended mului_extended convertf
            scaling_extf scaling_truncf flush_denormals""",
        ),
        *_dialect("math", "clampf fpowi isfinite isinf isnan isnormal sincos"),
        *_dialect(
            "scf",
            """condition execute_region forall forall.in_parallel foreach_thread index_switch
            parallel reduce reduce.return while""",
        ),
        *_dialect("cf", "assert switch"),
        *_dialect("func", "call_indirect constant"),
        "builtin.unrealized_conversion_cast",
    ]
)

# Those of MLIR's own dialects that programs with affine loops use.
UPSTREAM_DIALECTS = frozenset(
    """affine arith bufferization builtin cf complex func gpu index linalg math memref scf std
    tensor ub vector""".split()
)

LOOSE_WITH_REGIONS = frozenset(
    _dialect("scf", "execute_region forall forall.in_parallel foreach_thread index_switch parallel")
    + _dialect("scf", "reduce while")
    + _dialect("memref", "alloca_scope generic_atomic_rmw")
)

_RENAMED = {
    "and": "arith.andi",
    "or": "arith.ori",
    "xor": "arith.xori",
    "divis": "arith.divsi",
    "diviu": "arith.divui",
    "remis": "arith.remsi",
    "remiu": "arith.remui",
    "divi_signed": "arith.divsi",
    "divi_unsigned": "arith.divui",
    "remi_signed": "arith.remsi",
    "remi_unsigned": "arith.remui",
    "ceildivi_signed": "arith.ceildivsi",
    "floordivi_signed": "arith.floordivsi",
    "shift_left": "arith.shli",
    "shift_right_signed": "arith.shrsi",
    "shift_right_unsigned": "arith.shrui",
    "sexti": "arith.extsi",
    "zexti": "arith.extui",
    "fpext": "arith.extf",
    "fptrunc": "arith.truncf",
    "ceilf": "math.ceil",
    "floorf": "math.floor",
    "fmaf": "math.fma",
    "memref_cast": "memref.cast",
    "memref_reshape": "memref.reshape",
    "global_memref": "memref.global",
    "get_global_memref": "memref.get_global",
    "constant": "arith.constant",
    "subview": "std.subview",  # Its syntax changed several times, so it is read loosely.
}
_STANDARD = {
    **{
        name.partition(".")[2]: name
        for name in sorted(KNOWN_OPS)
        if name.startswith(("arith.", "math.", "memref.", "func.", "cf.", "builtin."))
    },
    **{
        name: f"std.{name}"
        for name in """splat tensor_cast tensor_to_memref tensor_from_elements extract_element
        subtensor subtensor_insert memref_reinterpret_cast
        dynamic_tensor_from_elements yield create_complex re im addcf subcf""".split()
    },
    **_RENAMED,
}
BARE_NAMES = sorted(name for name in _STANDARD if "." not in name)
_CANONICAL = {
    **_STANDARD,
    **{f"std.{old}": new for old, new in _STANDARD.items()},
    **{f"loop.{name}": f"scf.{name}" for name in ("for", "if", "parallel", "yield")},
    "builtin.func": "func.func",
    "affine.terminator": "affine.yield",
    "loop.terminator": "scf.yield",
}
# In the generic form only these two ever went without a dialect: `"fma"` is some test's own op.
_CANONICAL |= {'"func"': "func.func", '"module"': "builtin.module"}


def canonical_name(spelling: str) -> str:
    """Returns today's name for an op, such as `arith.addf` for `addf` or `"std.addf"`."""
    if spelling[:1] == '"' and spelling not in _CANONICAL:
        name = spelling.strip('"')
        return _CANONICAL.get(name, name) if "." in name else name
    return _CANONICAL.get(spelling, spelling)
