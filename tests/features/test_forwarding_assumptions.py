"""Every title and message of forwarding that rests on an assumption names all of it."""

import pytest

import affine_lsp
from affine_lsp.features.actions import actions_in, fix_all_action
from affine_lsp.ir.document import Document
from tests.permissive import PERMISSIVE

ONE_PAIR, ALL = " (assumes %a and %b do not alias)", " (assumes distinct arguments)"


def kernel(body, parameters="%a: T, %b: T, %c: T"):
    lines = [f"{line} : T" if line.endswith("]") else line for line in body]
    text = "\n".join([f"func.func @f({parameters}, %x: f32, %p: i1) {{", *lines, "return", "}"])
    return text.replace("T", "memref<8xf32>")


def titles(text, word, settings=PERMISSIVE):
    at = text.index(word)
    return [action.title for action in actions_in(Document(text, settings), at, at)]


def caveat(text):
    return text[text.find(" (assumes") :] if " (assumes" in text else ""


FIRST, LOAD = "affine.store %x, %a[0]", "%v = affine.load %a[0]"
TO_B, TO_C = "affine.store %x, %b[0]", "affine.store %x, %c[0]"
FILLER = [f"%n{k} = arith.negf %x : f32" for k in range(300)]
LOADS = {
    "nothing between": ([TO_B, FIRST, LOAD, TO_C], ""),
    "one": ([FIRST, TO_B, LOAD], ONE_PAIR),
    "two": ([FIRST, TO_B, TO_C, LOAD], ALL),
    "far down": ([FIRST, *FILLER, TO_B, LOAD], ONE_PAIR),
    "later in the loop": ([FIRST, "affine.for %i = 0 to 2 {", LOAD, TO_B, "}"], ONE_PAIR),
    "later in the branch": ([FIRST, "scf.if %p {", LOAD, TO_B, "}"], ""),
    "in one nest": (["affine.for %i = 0 to 2 {", TO_C, FIRST, TO_B, LOAD, "}"], ONE_PAIR),
    "in a later block": (
        [FIRST, "cf.br ^loop", "^loop:", LOAD, TO_B, "cf.cond_br %p, ^loop, ^end", "^end:"],
        ONE_PAIR,
    ),
}


@pytest.mark.parametrize(("body", "expected"), LOADS.values(), ids=LOADS)
def test_a_forwarded_load(body, expected):
    text = kernel(body)
    (finding,) = affine_lsp.check(text, {"select": ["forwardable-load"]})
    assert caveat(finding.message) == caveat(titles(text, "%v")[0]) == expected


def test_a_global_is_named():
    text = kernel([FIRST, "%b = memref.get_global @g : T", TO_B, LOAD], "%a: T")
    text = f"memref.global @g : memref<8xf32>\n{text}"
    assert set(map(caveat, titles(text, "%v"))) == {" (assumes %a and @g do not alias)"}


@pytest.mark.parametrize("in_loops", [False, True])
def test_a_dead_store(in_loops):
    reads = ["%u = affine.load %b[0]", "%w = affine.load %c[0]"]
    store = ["affine.for %i = 0 to 8 {", "affine.store %x, %a[%i]", "}"] if in_loops else [FIRST]
    for count, expected in enumerate(["", ONE_PAIR, ALL]):
        (finding,) = affine_lsp.check(
            kernel([*store, *reads[:count], *store]), {"ignore": ["fusable-loops"]}
        )
        assert (finding.code, caveat(finding.message)) == ("dead-store", expected)


def test_a_hoisted_load():
    text = kernel(["affine.for %i = 0 to 2 {", LOAD, TO_B, TO_C, "}"])
    assert titles(text, "%v") == [f"Hoist the load of %a[0] out of the %i loop{ALL}"]


def test_the_action_for_a_function_names_what_its_other_edits_assume():
    local = ["%t = memref.alloca() : T", "affine.store %x, %t[0]", "%u = affine.load %t[0]"]
    text = kernel([*local, FIRST, TO_B, LOAD], "%a: T, %b: T")
    assert list(map(caveat, titles(text, "%u"))) == ["", ONE_PAIR]
    assert list(map(caveat, titles(kernel(local, "%a: T"), "%u"))) == ["", ""]
    aliasing = affine_lsp.Settings(assume_distinct_arguments=False)
    assert list(map(caveat, titles(text, "%u", aliasing))) == ["", ""]
    assert caveat(fix_all_action(Document(text, PERMISSIVE)).title) == ALL
    assert caveat(fix_all_action(Document(text)).title) == ""
    assert caveat(fix_all_action(Document(text, aliasing)).title) == ""
