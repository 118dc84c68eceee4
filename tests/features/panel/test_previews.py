"""The preview of a step, against running the new loops in Python."""

import pytest

from affine_lsp.features.panel.steps import try_step
from affine_lsp.ir.document import Document
from tests.features.panel.programs import SHAPES, TYPE, copy, function, loops

# For each step, the time at which it would run an iteration.
ORDERS = {
    "interchange": lambda i, j: (j, i),
    "tile=32,32": lambda i, j: (i // 32, j // 32, i, j),
    "tile=2,3": lambda i, j: (i // 2, j // 3, i, j),
    "skew=1": lambda i, j: (i, j + i),
    "unroll-jam=4": lambda i, j: (i // 4, j, i),
    "unroll=2": lambda i, j: (i, j),
}


def previewed(text, step, at="affine.for"):
    return try_step(Document(text), text.index(at), step, "utf-16")


def nest(read, bound="60"):
    headers = [f"%i = 0 to {bound}", "%j = 0 to 60"]
    return function(loops(headers, copy(f"%a[{read}]", "%a[%i + 1, %j + 1]")))


@pytest.mark.parametrize("read", ["%i, %j", "%i, %j + 2", "%i + 2, %j"])
@pytest.mark.parametrize("step", ORDERS)
def test_ranks_and_flips_are_those_of_the_new_loops(step, read):
    tried, time = previewed(nest(read), step), ORDERS[step]
    window = tried.picture["window"]
    ordered = sorted(window["points"], key=lambda point: time(*point))
    assert window["ranks"] == [ordered.index(point) for point in window["points"]]
    flips = [arrow["flipped"] for arrow in window["arrows"]]
    assert flips == [time(*arrow["to"]) < time(*arrow["from"]) for arrow in window["arrows"]]
    assert len(flips) == 25
    assert any(flips) == bool(tried.picture["refusal"]) == (not tried.splices)


@pytest.mark.parametrize("bound", ["60", "%n"])
def test_large_tiles_are_shown_where_four_meet(bound):
    window = previewed(nest("%i, %j", bound), "tile=32,16").picture["window"]
    assert (window["points"][0], window["points"][-1]) == ([29, 13], [34, 18])
    assert window["tiles"] == [2 * (i >= 32) + (j >= 16) for i, j in window["points"]]


def test_a_parallel_loop_flips_all_that_it_carries():
    window = previewed(nest("%i, %j + 1"), "parallelize").picture["window"]
    assert [arrow["flipped"] for arrow in window["arrows"]] == [True] * 30


def test_a_legal_step_shows_no_flip_on_the_buffer_that_it_makes_private():
    body = f"""affine.store %v, %t[] : memref<f32>
%x = affine.load %t[] : memref<f32>
affine.store %x, %a[%i, 0] : {TYPE}"""
    text = function("%t = memref.alloca() : memref<f32>", loops(["%i = 0 to 8"], body))
    picture = previewed(text, "parallelize").picture
    assert (picture["refusal"], picture["window"]["arrows"]) == (None, [])


def test_a_flip_is_shown_between_the_loops_that_cause_it():
    headers = ["%t = 0 to 60", "%i = 1 to 60", "%j = 1 to 60"]
    text = function(loops(headers, copy("%a[%i - 1, %j + 1]", "%a[%i, %j]")))
    window = previewed(text, "tile=8,8,8").picture["window"]
    ranks = dict(zip(map(tuple, window["points"]), window["ranks"]))
    flips = [arrow for arrow in window["arrows"] if arrow["flipped"]]
    assert flips
    assert all(ranks[tuple(arrow["to"])] < ranks[tuple(arrow["from"])] for arrow in flips)


def test_an_inner_loop_is_drawn_at_one_iteration_of_the_outer():
    headers = ["%t = 3 to 9", "%i = 0 to 8", "%j = 0 to 8"]
    text = function(loops(headers, copy("%a[%i, %j + %t]", "%a[%i + 1, %j + 2]")))
    window = previewed(text, "interchange", "affine.for %i").picture["window"]
    assert (window["axes"], window["fixed"]) == (["%i", "%j"], ["%t = 3"])
    assert [arrow["flipped"] for arrow in window["arrows"]] == [True] * 25


def test_a_step_that_does_not_fit_has_its_reason_and_no_drawing():
    picture = previewed(nest("%i, %j"), "interchange", "affine.for %j").picture
    assert (bool(picture["refusal"]), picture["window"]) == (True, None)


@pytest.mark.parametrize("name", sorted(SHAPES.keys() - {"scratch", "iter_args"}))
def test_a_refused_parallel_loop_is_drawn_with_an_arrow_that_would_break(name):
    picture = previewed(SHAPES[name], "parallelize").picture
    assert picture["refusal"]
    assert any(arrow["flipped"] for arrow in picture["window"]["arrows"])


@pytest.mark.parametrize("step", ["interchange", "tile=16,4", "unroll-jam=16"])
def test_a_flip_far_from_the_first_iterations_is_found(step):
    picture = previewed(SHAPES["far in both loops"], step).picture
    assert picture["refusal"]
    assert any(arrow["flipped"] for arrow in picture["window"]["arrows"])


def test_a_refusal_that_no_arrow_explains_has_no_drawing():
    picture = previewed(SHAPES["iter_args"], "parallelize").picture
    assert (bool(picture["refusal"]), picture["window"], picture["diff"]) == (True, None, [])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_legal_step_comes_with_the_lines_of_its_edit(newline):
    text = function(loops(["%i = 0 to 8"], f"affine.store %v, %a[0, %i] : {TYPE}"))
    diff = previewed(text.replace("\n", newline), "split=3").picture["diff"]
    assert [line for line in diff if "affine.for" in line] == [
        *("- affine.for %i = 0 to 8 {", "+ affine.for %i = 0 to 3 {", "+ affine.for %i = 3 to 8 {")
    ]


def test_a_long_run_of_removed_lines_is_only_counted():
    stores = [f"affine.store %v, %a[{k}, %i] : {TYPE}" for k in range(5)]
    diff = previewed(function(loops(["%i = 0 to 8"], *stores)), "shift=1").picture["diff"]
    assert diff[:2] == ["- ⋯ 6 lines", "+ affine.for %i_shifted = 1 to 9 {"]


def test_skewed_tiles_are_shown_where_they_meet():
    text = function(loops(["%i = 0 to 20", "%j = 1 to 60"], copy("%a[0, %j + 1]", "%a[0, %j]")))
    tried = try_step(Document(text), text.index("affine.for"), "tile=32,32", "utf-16", True)
    assert len(set(tried.picture["window"]["tiles"])) == 2
