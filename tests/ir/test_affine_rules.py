"""The rule for symbols and dims, against mlir-opt on generated chains of ops."""

from random import Random

import pytest

from affine_lsp.ir.document import Document
from affine_lsp.ir.verifier import affine_rules
from tests.syntax.breakages import rejections

# `A` and `B` stand for earlier indices, and `R` for the new one.
STEPS = [
    "R = arith.constant 3 : index",
    "R = index.constant 3",
    "R = index.add A, B",
    *(
        f"R = arith.{name} A, {right} : index"
        for name in "addi muli andi minsi shli divsi divui remsi remui floordivsi ceildivsi".split()
        for right in ("B", "%c1")
    ),
    "R = arith.index_cast %word : i32 to index",
    "R_w = arith.index_cast A : index to i64\nR = arith.index_cast R_w : i64 to index",
    "R_w = arith.constant 2 : i64\nR = arith.index_cast R_w : i64 to index",
    "R = arith.select %flag, A, B : index",
    *["R = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(A, B)"] * 6,
    "R = affine.min affine_map<(d0, d1) -> (d0, d1)>(A, B)",
    "R, R_low = affine.delinearize_index A into (4, 4) : index, index",
    "R = affine.linearize_index [A, B] by (4, 4) : index",
    "R = memref.load %indices[A] : memref<?xindex>",
    "R = func.call @g(A) : (index) -> index",
    "R = memref.rank %m : memref<?xf32>",
    "R = memref.dim %m, %c0 : memref<?xf32>",
    "R = memref.dim %m, A : memref<?xf32>",
    *(
        f"R_m = memref.{name}(A) : memref<4x?xf32>\nR = memref.dim R_m, {axis} : memref<4x?xf32>"
        for name in ("alloc", "alloca")
        for axis in ("%c0", "%c1", "%n")
    ),
    "R_m = memref.alloc() : memref<4xf32>\nR_c = memref.cast R_m : memref<4xf32> to memref<?xf32>\n"
    "R = memref.dim R_c, %c0 : memref<?xf32>",
    "R_m = memref.subview %m[0] [A] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>\n"
    "R = memref.dim R_m, %c0 : memref<?xf32, strided<[1]>>",
    "R = scf.if %flag -> index {\nscf.yield A : index\n} else {\nscf.yield B : index\n}",
    "R = affine.if affine_set<(d0) : (d0 >= 0)>(%n) -> index {\naffine.yield A : index\n"
    "} else {\naffine.yield B : index\n}",
    "R = affine.for R_i = 0 to 4 iter_args(R_a = A) -> index {\n"
    "R_l = affine.load %indices[0] : memref<?xindex>\naffine.yield R_l : index\n}",
]
REGIONS = [
    "affine.for R = 0 to 4 {",
    "affine.parallel (R) = (0) to (4) {",
    "scf.for R = %c0 to %n step %c1 {",
    "R = arith.constant 2 : index\nscf.if %flag {",
]
HEAD = """func.func private @g(index) -> index
func.func @f(%m: memref<?xf32>, %indices: memref<?xindex>, %n: index, %word: i32, %flag: i1) {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
"""


def program(random, role):
    names, lines, depth = ["%n"], [], 0
    for number in range(random.randint(2, 5)):
        opens = random.random() < (0.15 if depth else 0.7)
        depth += opens
        step = random.choice(REGIONS if opens else STEPS)
        first, second = (random.choice([names[-1], "%n", random.choice(names)]) for _ in "AB")
        names.append(f"%v{number}")
        lines.append(step.replace("R", names[-1]).replace("A", first).replace("B", second))
    subscript = f"symbol({names[-1]})" if role == "symbol" else names[-1]
    lines.append(f"%last = affine.load %m[{subscript}] : memref<?xf32>")
    return HEAD + "\n".join([*lines, *"}" * depth, "return", "}", ""])


def answers(text, role):
    """The edit's answer comes from the text without the use, as it does before an edit."""
    document, start = Document(text), text.index("%last")
    user = document.op_at(start)
    value = user.uses[1].value
    before = Document(text[:start] + text[user.end :]).value_at(value.span.start)
    is_valid = getattr(affine_rules, f"is_valid_{role}")(before)
    return is_valid, getattr(affine_rules, f"cannot_be_{role}")(value, user)


@pytest.mark.mlir
@pytest.mark.parametrize("role", ["symbol", "dim"])
def test_a_certain_answer_is_mlirs(role):
    random = Random(role)
    texts = [program(random, role) for _ in range(600)]
    certain = {True: 0, False: 0}
    for text, is_rejected in zip(texts, rejections(texts)):
        is_valid, is_invalid = answers(text, role)
        assert not (is_valid if is_rejected else is_invalid), text
        certain[is_rejected] += is_valid or is_invalid
    assert min(certain.values()) > 100
    assert sum(certain.values()) > 0.9 * len(texts)


def test_in_an_unknown_op_only_the_files_own_use_shows_a_symbol():
    text = """func.func @f(%m: memref<?xf32>) {
      "acc.kernel"() ({
      ^bb0(%used: index, %unused: index):
        %v = affine.load %m[%used] : memref<?xf32>
      }) : () -> ()
      return
    }"""
    document = Document(text)
    used, unused = (document.value_at(text.index(name)) for name in ("%used", "%unused"))
    assert affine_rules.is_valid_symbol(used)
    assert not affine_rules.is_valid_symbol(unused)
    assert not affine_rules.cannot_be_symbol(unused, document.op_at(text.index("%v")))
