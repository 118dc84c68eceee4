import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affine_lsp.features.diagnostics import findings_in
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice
from tests.fuzz.target import exercise, seeds
from tests.syntax.consistency import (
    SNIPPETS,
    check_coverage,
    check_edit,
    check_trial,
    disjoint,
    random_splice,
)
from tests.syntax.reading import KERNELS


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(SNIPPETS) | st.text(max_size=4), max_size=30))
def test_the_tree_covers_any_text(pieces):
    check_coverage(Document("".join(pieces)))


@pytest.mark.parametrize("seed", range(60))
def test_random_edits_and_trials_give_what_a_fresh_reading_gives(seed):
    random = Random(seed)
    kernels = random.sample(list(KERNELS.values()), random.randint(1, 2))
    document = Document(random.choice(("", "// -----\n")).join(kernels))
    for _ in range(6):
        splices = disjoint([random_splice(document.text, random) for _ in range(3)])
        if random.random() < 0.6:
            check_edit(document, random.choice(splices))
        else:
            check_trial(document, splices, keep=random.random() < 0.5)
        check_coverage(document)


def test_the_fuzzers_checks_hold_on_its_seeds():
    inputs = list(seeds())
    assert len(inputs) > 50
    for data in inputs:
        exercise(data)


TEXT = """\
#first = affine_map<(d0) -> (d0)>
#same = #first
!row = memref<8xf32>
// A comment.
func.func @f(%m: !row) {
  affine.for %i = 0 to 8 {
    %j = affine.apply #same(%i)
  }
  affine.for %k = 0 to 8 {
    %v = affine.load %m[%k] : !row
  }
  return
}
func.func @g() {
  return
}
"""


def stale_after(document, old, new):
    start = document.text.index(old)
    change = check_edit(document, Splice(start, start + len(old), new))
    if change.everything:
        return "everything"
    return sorted(document.text[unit.start : unit.end].split(" =")[0][:13] for unit in change.stale)


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("%v", "%value", ["affine.for %k", "func.func @f("]),
        ("%v", "affine.for %n = 0 to 2 {\n      %v", ["affine.for %k", "func.func @f("]),
        ("A comment.", "Another {\n// comment.", []),
        ("(d0)>", "(d0, d0)>", ["#first", "#same", "affine.for %i"]),
        ("#same =", "#new = 1\n#same =", ["#new", "#same", "affine.for %i"]),
        ("8xf32", "4xf32", "everything"),
        ("%m: ", "%other: ", "everything"),
        ("// A", "// -----\n// A", "everything"),
    ],
)
def test_an_edit_outdates_only_what_it_touches(old, new, stale):
    assert stale_after(Document(TEXT), old, new) == stale


def test_closing_a_brace_again_keeps_the_other_nests():
    document = Document(TEXT)
    first = document.op_at(TEXT.index("affine.for"))
    stale_after(document, "  }\n  return", "  return")
    stale_after(document, "%v", "%w")
    stale_after(document, "  return", "  }\n  return")
    assert document.op_at(TEXT.index("affine.for")) is first


def test_an_op_typed_above_the_first_label_opens_a_block():
    document = Document(KERNELS["generic"])
    assert (
        stale_after(document, "  ^bb0(%data", '  "a.b"() : () -> ()\n  ^bb0(%data') == "everything"
    )


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("func.func @f(%m: memref<8) {\n  a.b : i32\n}", "i32", "i32>"),
        ('func.func @f() " { a.b x\n}', "x", '"'),
        ("func.func @f(%a: i32 {\n  a.b %a\n}", "a.b %a", "a.b = 1"),
    ],
)
def test_a_broken_header_is_read_the_same_after_an_edit_in_the_body(text, old, new):
    start = text.rindex(old)
    check_edit(Document(text), Splice(start, start + len(old), new))


@pytest.mark.parametrize("name", ["stencil", "buffers", "reduction"])
def test_every_analysis_follows_an_edit_and_its_undoing(name):
    random, text = Random(name), KERNELS[name]
    document = Document(text)
    original = list(findings_in(document))
    for found in random.sample(list(re.finditer(r"\b\d+\b|[{}]", text)), 8):
        replacement = "" if found[0] in "{}" else "40"
        document.edit(Splice(*found.span(), replacement))
        assert list(findings_in(document)) == list(findings_in(Document(document.text)))
        document.edit(Splice(found.start(), found.start() + len(replacement), found[0]))
        assert list(findings_in(document)) == original
