"""A loop that is split into units gives what it gives in one piece, and follows edits."""

import re
from random import Random

import pytest

from affine_lsp.features.diagnostics import findings_in
from affine_lsp.features.fixing import fix_document, segments
from affine_lsp.features.hovers.subject import hover_at
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral.function import flows
from affine_lsp.syntax import tree
from affine_lsp.syntax.spans import Splice
from benchmarks.model import model_text
from benchmarks.shapes import fan_out, time_steps
from tests.features.test_incremental import FUNCTION, HEAD, check_edit, random_edit, statement
from tests.permissive import PERMISSIVE
from tests.syntax import consistency


@pytest.fixture
def splits_short_loops(monkeypatch):
    monkeypatch.setattr(tree, "MIN_SPLIT_LENGTH", 0)
    monkeypatch.setattr(tree, "MIN_SPLIT_NESTS", 1)


def program(random):
    """Two loops, one in the other, around random statements."""
    before, outer, inner, after = (
        "".join(statement(random) for _ in range(length)) for length in (1, 3, 6, 1)
    )
    nest = "  affine.for %i = 0 to 8 { affine.store %x, %t[%i] : memref<8xf32> }\n"
    inner = f"  affine.for %q = 0 to 3 {{\n{nest}{inner}  }}\n"
    loops = f"  affine.for %p = 0 to 3 {{\n{outer}{inner}  }}\n"
    functions = (("helper", ""), ("main", before + loops + after))
    return HEAD + "".join(FUNCTION.format(name=name, body=body) for name, body in functions)


def results(text):
    document = Document(text)
    places = re.finditer(r"affine\.(?:load|store)", text)
    hovers = [hover_at(document, found.start()) for found in places]
    findings = findings_in(document)
    fix_document(document)
    return findings, hovers, document.text


def is_split(text):
    return any(unit.parts for unit in Document(text).units())


@pytest.mark.parametrize("seed", range(4))
def test_splitting_and_thinning_change_no_result(seed, request, monkeypatch):
    text = program(Random(seed))
    with monkeypatch.context() as patch:
        patch.setattr(flows, "_MIN_THINNED", flows.MAX_FOLLOWED)
        assert not is_split(text)
        whole = results(text)
    request.getfixturevalue("splits_short_loops")
    assert is_split(text)
    assert results(text) == whole


@pytest.mark.parametrize("seed", range(4))
def test_advice_follows_edits_of_parts(seed, splits_short_loops):
    random = Random(seed)
    document = Document(program(random))
    for _ in range(8):
        splice = random_edit(document.text, random)
        old = document.text[splice.start : splice.end]
        check_edit(document, splice)
        if any(found.code in ("syntax-error", "invalid-ir") for found in findings_in(document)):
            check_edit(document, Splice(splice.start, splice.start + len(splice.text), old))


@pytest.mark.parametrize("seed", range(12))
def test_any_edit_or_trial_gives_what_a_fresh_reading_gives(seed, splits_short_loops):
    random = Random(seed)
    document = Document(program(random))
    for _ in range(4):
        splices = [consistency.random_splice(document.text, random) for _ in range(2)]
        consistency.check_trial(document, consistency.disjoint(splices), keep=False)
        consistency.check_edit(document, splices[0])


def test_an_edit_in_a_time_loop_leaves_the_other_nests_alone():
    document = Document(time_steps(24))
    findings_in(document)
    (loop,) = (unit for unit in document.units() if unit.parts)
    ops, at = list(map(document.op, loop.parts.units)), loop.parts.units[10].end - 1
    change = document.edit(Splice(at, at, " "))
    assert len(change.removed) == 1
    assert sum(a is not b for a, b in zip(ops, map(document.op, loop.parts.units))) == 1


def test_an_error_in_one_nest_of_a_time_loop_costs_only_that_nest():
    text = time_steps(24).replace("%factor : f32", "%undefined : f32", 1)
    codes = [found.code for found in findings_in(Document(text))]
    assert codes.count("invalid-ir") == 1
    assert "fusable-loops" in codes


@pytest.mark.parametrize("text", [model_text(130, many_functions=True), fan_out(8)])
def test_fusing_in_many_segments_leaves_nothing_to_fix(text, monkeypatch):
    alone = Document(text, PERMISSIVE)
    fix_document(alone)
    monkeypatch.setattr(segments, "SEGMENT_NESTS", 4)
    document = Document(text, PERMISSIVE)
    assert fix_document(document) == []
    assert not any(found.fixable for found in findings_in(Document(document.text)))
    assert document.text.count("affine.for") == alone.text.count("affine.for")
