"""Copies, branches and constants that have to stay. Each case sits beside one that goes."""

import pytest

import affine_lsp
from tests.permissive import PERMISSIVE

STRIDED, FAST = "memref<8xi32, strided<[?]>>", "memref<8xi32, 1>"
ROW = "memref<8xi32, strided<[1], offset: ?>>"
ALLOC, IN, OUT = (
    "%t = memref.alloc() : T",
    "memref.copy %a, %t : T to T",
    "memref.copy %t, %a : T to T",
)
READ, WRITE = "%v = memref.load %t[%n] : T", "memref.store %x, %t[%n] : T"
READ_A, WRITE_A = "%w = memref.load %a[%m] : T", "memref.store %x, %a[%m] : T"
LOOP = "affine.for %i = 0 to 8 {"


def codes(body, home="T", settings=None, head=""):
    parameters = f"%a: {home}, %b: T, %x: i32, %n: index, %m: index, %p: i1"
    lines = [head, f"func.func @f({parameters}) {{", *body, "return", "}"]
    text = "\n".join(lines).replace("T", "memref<8xi32>")
    found = {finding.code for finding in affine_lsp.check(text, settings)}
    assert not found & {"syntax-error", "invalid-ir", "analysis-skipped"}
    return found


COPIES = {
    "the source changes": ([ALLOC, IN, READ, WRITE_A], [ALLOC, IN, WRITE_A, READ]),
    "the copy changes": (
        [ALLOC, IN, WRITE, READ, OUT],
        [ALLOC, IN, WRITE, READ.replace("%n", "%m")],
    ),
    "the old target is read": ([ALLOC, READ_A, WRITE, OUT], [ALLOC, WRITE, READ_A, OUT]),
    "the temporary goes on": ([ALLOC, WRITE, OUT, READ], [ALLOC, WRITE, OUT, WRITE_A, READ]),
    "it outlives the iteration": ([LOOP, ALLOC, WRITE, OUT, "}"], [ALLOC, LOOP, WRITE, OUT, "}"]),
    "the copy may not run": (
        [ALLOC, "scf.if %p {", IN, READ, "}"],
        [ALLOC, "scf.if %p {", IN, "}", READ],
    ),
    "it escapes": ([ALLOC, IN, READ], [ALLOC, IN, READ, '"other.keep"(%t) : (T) -> ()']),
    "it is aligned": (
        [ALLOC, IN, READ],
        [ALLOC, IN, READ, "%s = memref.assume_alignment %t, 64 : T"],
    ),
    "a check comes first": (
        [
            ALLOC,
            "%a2 = memref.alloc() : T",
            WRITE,
            OUT.replace("%a", "%a2"),
            READ_A.replace("%a", "%a2"),
        ],
        [ALLOC, WRITE, 'cf.assert %p, "fits"', OUT],
    ),
    "the target is computed late": (
        [ALLOC, WRITE, "%c = memref.cast %a : T to T", OUT.replace("%a", "%c")],
        [ALLOC, WRITE, "%c = arith.select %p, %a, %b : T", READ_A, OUT.replace("%a", "%c")],
    ),
    "it is overwritten": (["memref.copy %b, %a : T to T"] * 2, ["memref.copy %b, %a : T to T"]),
    "onto itself": (["memref.copy %a, %a : T to T"], ["memref.copy %b, %a : T to T"]),
}


@pytest.mark.parametrize(("goes", "stays"), COPIES.values(), ids=COPIES)
def test_a_copy_stays(goes, stays):
    assert "redundant-copy" in codes(goes)
    assert "redundant-copy" not in codes(stays)


def test_a_copy_that_separates_arguments_stays_unless_they_are_assumed_distinct():
    body = [ALLOC, IN, WRITE_A.replace("%a", "%b"), READ]
    assert codes(body) == {"redundant-copy"}
    assert codes(body, settings={"assume-distinct-arguments": False}) == set()


@pytest.mark.parametrize(
    ("home", "subscript", "is_deliberate"),
    [(ROW, "%i", False), (ROW, "0", True), (STRIDED, "%i", True), (FAST, "%i", True)],
)
def test_a_copy_that_packs_or_changes_the_memory_space_stays(home, subscript, is_deliberate):
    body = [
        ALLOC,
        f"memref.copy %a, %t : {home} to T",
        LOOP,
        f"%v = affine.load %t[{subscript}] : T",
        "}",
    ]
    assert codes(body, home) == (set() if is_deliberate else {"redundant-copy"})


def test_two_copies_that_may_not_both_go_are_removed_one_at_a_time():
    text = """func.func @f(%a: T, %o: T) {
      %in = memref.alloc() : T
      %out = memref.alloc() : T
      memref.copy %a, %in : T to T
      affine.for %i = 0 to 8 {
        %v = affine.load %in[7 - %i] : T
        affine.store %v, %out[%i] : T
      }
      memref.copy %out, %o : T to T
      return
    }""".replace("T", "memref<8xi32>")
    assert affine_lsp.fix(text, PERMISSIVE).count("memref.copy") == 0
    assert affine_lsp.fix(text, {"assume-distinct-arguments": False}).count("memref.copy") == 1


STORE, OTHER, LOAD = (
    "affine.store %x, %a[0] : T",
    "affine.store %x, %a[1] : T",
    "%v = affine.load %a[0] : T",
)
ARMS = {
    "no else": ["scf.if %p {", STORE, "}", LOAD],
    "another cell": ["scf.if %p {", STORE, "} else {", OTHER, "}", LOAD],
    "a later write in an arm": ["scf.if %p {", STORE, WRITE_A, "} else {", STORE, "}", LOAD],
    "a write after the branch": ["scf.if %p {", STORE, "} else {", STORE, "}", WRITE_A, LOAD],
    "a loop in an arm": [
        "scf.if %p {",
        STORE,
        "} else {",
        "affine.for %i = 0 to %n {",
        STORE,
        "}}",
        LOAD,
    ],
    "a write in the load's loop": [
        "scf.if %p {",
        STORE,
        "} else {",
        STORE,
        "}",
        LOOP,
        LOAD,
        WRITE_A,
        "}",
    ],
}


@pytest.mark.parametrize("body", ARMS.values(), ids=ARMS)
def test_a_load_after_a_branch_stays(body):
    assert "forwardable-load" in codes(["scf.if %p {", STORE, OTHER, "} else {", STORE, "}", LOAD])
    assert "forwardable-load" not in codes(body)


@pytest.mark.parametrize(
    ("declaration", "is_known"),
    [
        ("constant @g : T = dense<3>", True),
        ('constant @g : T = dense<"0x03000000">', True),
        ("@g : T = dense<3>", False),
        ("constant @g : T", False),
        ("constant @g : T = uninitialized", False),
        ("constant @g : T = dense_resource<weights>", False),
        ("constant @g : T = dense<[1, 2, 3, 4, 5, 6, 7, 8]>", False),
    ],
)
def test_a_load_at_an_unknown_place_needs_a_constant_splat(declaration, is_known):
    body = ["%t = memref.get_global @g : T", READ]
    assert codes(body, head=f"memref.global {declaration}") == set(["forwardable-load"] * is_known)
