"""Saving replaces a load only where finishing the code would not bring the need for it back."""

import pytest

from affine_lsp.features.actions import fix_all_action
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from tests.features.overlap.programs import MARKED_GEMM, typed

STORE, LOAD = "affine.store %x, %a[0] : T", "%v = affine.load %a[0] : T"
USE, NEGATE = "affine.store %v, %a[1] : T", "%w = arith.negf %v : f32"
LOOP = "affine.for %i = 0 to 4 {"
CARRYING = "%r = affine.for %i = 0 to 4 iter_args(%sum = %v) -> f32 {\naffine.yield %sum : f32\n}"
REPLACED = {
    "stored": [STORE, LOAD, USE],
    "stored after arithmetic": [STORE, LOAD, NEGATE, USE.replace("%v", "%w")],
    "passed to a call": [STORE, LOAD, "func.call @use(%v) : (f32) -> ()"],
    "stored after a loop has carried it": [STORE, LOAD, CARRYING, USE.replace("%v", "%r")],
    "within one iteration": [LOOP, STORE, LOAD, USE, "}"],
    "into a branch": [STORE, "scf.if %p {", LOAD, USE, "}"],
    "before a loop in a branch": [STORE, "scf.if %p {", LOAD, LOOP, USE, "}", "}"],
}
KEPT = {
    "unused": [STORE, LOAD],
    "used by an unused op": [STORE, LOAD, NEGATE],
    "carried to an unused result": [STORE, LOAD, CARRYING],
    "into a loop": [STORE, LOOP, LOAD, USE, "}"],
    "past a loop": [STORE, LOOP, "}", LOAD, USE],
    "past a loop in a branch": [STORE, "scf.if %p {", LOOP, "}", "}", LOAD, USE],
    "into a loop of blocks": [STORE, "cf.br ^l", "^l:", LOAD, USE, "cf.cond_br %p, ^l, ^e", "^e:"],
}


def function(body):
    lines = ["func.func private @use(f32)", "func.func @f(%a: T, %x: f32, %p: i1) {", *body]
    return typed("\n".join([*lines, "return", "}", ""]))


def saved(text):
    return apply_splices(text, fix_all_action(Document(text)).splices())


@pytest.mark.parametrize("body", REPLACED.values(), ids=REPLACED)
def test_a_load_is_replaced(body):
    assert "affine.load" not in saved(function(body))


@pytest.mark.parametrize("body", KEPT.values(), ids=KEPT)
def test_a_load_is_kept(body):
    assert saved(function(body)) == function(body)


def test_gemm_without_its_inner_store_keeps_the_load_of_the_accumulator():
    text = MARKED_GEMM.replace("affine.store %sum", "// affine.store %sum")
    assert saved(text) == text


def test_a_dump_is_a_record_and_stays():
    text = "// -----// IR Dump After CSE (cse) //----- //\n" + function(REPLACED["stored"])
    assert saved(text) == text
