"""An op is modelled only as far as the table covers its attributes and types."""

import pytest

from affine_lsp.ir.coverage import COVERAGE
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import OPS, Effect, effect_of, facts_of
from affine_lsp.ir.verifier.problems import has_problems
from tests.execution.mlir_tools import mlir_opt_each

FUNCTION = """#nsw = #arith.overflow<nsw>
#gone = dense_resource<__elided__> : vector<4xf32>
func.func @f(%m: memref<8xf32>, %bits: memref<8xi1>, %odd: memref<8xi9>, %i: index, %x: f32,
    %n: i32, %wide: i128, %v: vector<4xf32>, %mask: vector<8xi1>,
    %table: memref<8xmemref<8xf32>>) {{
  {}
  return
}}
"""
LOOP = "scf.for {} %k = %i to %i step %i {{\n}} {}"
TOUCHES_ITS_MEMREF = [
    ("%r = memref.load %m[%i] {alignment = 16 : i64} : memref<8xf32>", "`alignment`"),
    ("%r = memref.load %m[%i] {alignment = 1 : i64} : memref<8xf32>", "`alignment`"),
    ("memref.store %x, %m[%i] {nontemporal = true} : memref<8xf32>", "`nontemporal`"),
    ("%r = vector.load %m[%i] {alignment = 8 : i64} : memref<8xf32>, vector<4xf32>", "`alignment`"),
    ("%r = memref.load %m[%i] {map = affine_map<(d0) -> (0)>} : memref<8xf32>", "`map`"),
    ("affine.vector_store %mask, %bits[0] : memref<8xi1>, vector<8xi1>", "`vector<8xi1>`"),
    ("%r = vector.load %odd[%i] : memref<8xi9>, vector<2xi9>", "`vector<2xi9>`"),
]
TOUCHES_NOTHING = [
    (LOOP.format("unsigned", ""), "`unsigned"),
    (LOOP.format("", "{unsignedCmp}"), "`unsigned"),
    ("scf.for %k = %wide to %wide step %wide : i128 {\n}", "`i128`"),
    ("%r = affine.linearize_index disjoint [%i, %i] by (4, 4) : index", "`disjoint`"),
    ("%r = arith.index_cast %wide : i128 to index", "`i128`"),
    ("%r = arith.index_castui %i : index to i65", "`i65`"),
    ("%r = arith.constant dense_resource<__elided__> : vector<4xf32>", "elided"),
    ("%r = arith.constant #gone", "elided"),
]
MODELLED = [
    ("%r = memref.load %m[%i] {nontemporal = false, alignment = 4 : i64} : memref<8xf32>", {}),
    ('%r = affine.load %m[%i] {from = "A", acme.alignment = 16} : memref<8xf32>', {}),
    ("%r = affine.load %odd[%i] : memref<8xi9>", {}),
    ('affine.for %k = 0 to 4 {\n} {parallel, name = "k", acme.stage = 1}', {}),
    ('%r = memref.alloc() {alignment = 0x40, name = "A"} : memref<8xf32>', {"alignment": "64"}),
    ("%r = arith.addf %x, %x fastmath<ninf, nnan> : f32", {"fastmath": "ninf,nnan"}),
    ("%r = arith.addf %x, %x fastmath<none> : f32", {}),
    ("%r = arith.addi %n, %n overflow<nuw, nsw> : i32", {"overflow": "nsw,nuw"}),
    ("%r = arith.addi %n, %n {overflowFlags = #nsw} : i32", {"overflow": "nsw"}),
    ("%r = arith.divsi %n, %n exact : i32", {"exact": ""}),
    ("%r = arith.truncf %x upward : f32 to f16", {"rounding": "upward"}),
    ("%r = affine.linearize_index [%i, %i] by (4, 4) : index", {}),
]


def first_op(text):
    op = next(op for op in Document(text).nests() if op.parent and op.parent.symbol)
    assert not has_problems(op)
    return op


def op_of(line):
    return first_op(FUNCTION.format(line))


@pytest.mark.parametrize(("line", "named"), TOUCHES_ITS_MEMREF + TOUCHES_NOTHING)
def test_an_opaque_op_names_its_reason_and_keeps_its_reach(line, named):
    op = op_of(line)
    assert named in op.opacity.reason
    assert op.data is None
    assert effect_of(op) is (Effect.NONE if (line, named) in TOUCHES_NOTHING else Effect.OPERANDS)


@pytest.mark.parametrize(("line", "flags"), MODELLED)
def test_tags_and_defaults_change_nothing_and_flags_are_decoded(line, flags):
    op = op_of(line)
    assert op.is_modelled
    assert op.flags == flags


@pytest.mark.mlir
def test_the_generic_form_is_judged_alike():
    lines = [line for line, _ in (*TOUCHES_ITS_MEMREF, *TOUCHES_NOTHING, *MODELLED)]
    generic = mlir_opt_each(list(map(FUNCTION.format, lines)), ["--mlir-print-op-generic"])
    for line, text in zip(lines, generic, strict=True):
        custom, op = op_of(line), first_op(text)
        assert (op.is_modelled, op.flags) == (custom.is_modelled, custom.flags), line
        assert effect_of(op) is effect_of(custom)


@pytest.mark.parametrize(
    "line",
    [
        '%r = "memref.load"(%m, %i) <{volatile_}> : (memref<8xf32>, index) -> f32',
        '%r = "arith.addf"(%x, %x) <{trapping = true}> : (f32, f32) -> f32',
        '%r = "memref.load"(%m, %i) <7 : i64> : (memref<8xf32>, index) -> f32',
        "affine.for %k = 0 to 4 {\n} {step = 2 : index}",
        "%r = memref.load %m[%i] exact : memref<8xf32>",
        "%r = memref.transpose %m (i) -> (i) {permutation = 0} : memref<8xf32> to memref<8xf32>",
        "memref.store %m, %table[%i] {nontemporal = true} : memref<8xmemref<8xf32>>",
    ],
)
def test_what_was_never_seen_may_do_anything(line):
    op = op_of(line)
    assert op.opacity
    assert effect_of(op) is Effect.UNKNOWN


@pytest.mark.parametrize(
    ("line", "flags", "is_modelled"),
    [
        ("%r = memref.alloc() alignment = 64 {tag} : memref<8xf32>", {"alignment": "64"}, True),
        ("%r = memref.alloca() alignment(16) : memref<8xf32>", {"alignment": "16"}, True),
        ("%r = memref.load %m[%i] alignment(16) : memref<8xf32>", {}, False),
        ("%r = memref.load %m[%i] alignment(4) nontemporal(false) : memref<8xf32>", {}, True),
        ("%r = memref.load %m[%i] invariant(true) : memref<8xf32>", {}, False),
        ("vector.store %v, %m[%i] nontemporal = true : memref<8xf32>, vector<4xf32>", {}, False),
        ("%r = memref.realloc %m alignment = 64 : memref<8xf32> to memref<9xf32>", {}, True),
        ("%r = affine.load %m[%i] alignment = 16 : memref<8xf32>", {}, False),
        ("%r = arith.addf %x, %x upward fastmath<nnan> : f32", {"fastmath": "nnan"}, False),
        ("%r = arith.extui %n nneg : i32 to i64", {"nneg": ""}, True),
    ],
)
def test_the_spellings_of_llvm_main(line, flags, is_modelled):
    op = op_of(line)
    assert (op.flags, op.is_modelled) == (flags, is_modelled)


def test_an_opaque_op_is_still_verified():
    text = FUNCTION.format("%r = memref.load %m[%i, %i] {nontemporal = true} : memref<8xf32>")
    assert has_problems(next(Document(text).nests()))


def test_a_sum_that_must_not_overflow_is_not_regrouped():
    assert facts_of(op_of("%r = arith.addi %n, %n : i32")).accumulation
    assert not facts_of(op_of("%r = arith.addi %n, %n overflow<nsw> : i32")).accumulation


def test_each_row_is_of_a_listed_op():
    assert COVERAGE.keys() - OPS.keys() == {"memref.dma_wait"}
