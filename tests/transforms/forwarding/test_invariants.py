"""Each reason not to hoist or to carry. `rewrites/forwarding` has the edits."""

import pytest

from affine_lsp.features.forwarding.refactorings import carry_action, hoist_action
from affine_lsp.ir.document import Document

LOAD, STORE = "%v = affine.load %t[0] : T", "affine.store %v, %t[0] : T"
CHECK = 'cf.assert %p, "checked"'
DIVIDED = ["%q = arith.divui %n, %m : index", "%v = memref.load %t[%q] : T"]
UNBOUNDED = "%v = memref.load %t[%n] : T"
ASSERT = "the cf.assert at line 4, which may not return"


def reason(action, body, header="affine.for %i = 0 to 8"):
    lines = [
        "func.func @f(%n: index, %m: index, %p: i1) {",
        "%t = memref.alloca() : T",
        f"{header} {{",
        *body,
        "}\nreturn\n}",
    ]
    text = "\n".join(lines).replace("T", "memref<8xf32>")
    return action(Document(text).op_at(text.index("%v"))).disabled


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ([CHECK, *DIVIDED], f"it may trap, and would move above {ASSERT}"),
        ([CHECK, UNBOUNDED], f"it may trap, and would move above {ASSERT}"),
        ([*DIVIDED, CHECK], None),
        ([CHECK, LOAD], None),
        (["scf.while : () -> () {", "scf.condition(%p)} do {scf.yield}", UNBOUNDED], "it may trap"),
        (["%v = affine.load %t[%i] : T"], "the cell changes from one iteration"),
        ([LOAD, STORE], "the affine.store at line 5 may touch the same cell"),
        (["scf.if %p {", LOAD, "}"], "the affine.load at line 5 does not stand directly"),
        (["%v = arith.addi %n, %m : index"], "the arith.addi at line 4 is not a load"),
    ],
)
def test_hoisting(body, expected):
    found = reason(hoist_action, body)
    assert found.startswith(expected) if expected else found is None


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ([LOAD, STORE], None),
        ([CHECK, LOAD, STORE], f"the store would move below {ASSERT}"),
        ([LOAD, STORE, CHECK], "the store would move below"),
        ([LOAD], "the body of the affine.for at line 3 does not load a fixed cell and then store"),
    ],
)
def test_carrying(body, expected):
    found = reason(carry_action, body)
    assert found.startswith(expected) if expected else found is None


def test_a_loop_that_is_not_affine():
    header = "scf.for %i = %m to %n step %n"
    assert "may have no iterations" in reason(hoist_action, [LOAD], header)
    assert "is not an `affine.for`" in reason(carry_action, [LOAD, STORE], header)
