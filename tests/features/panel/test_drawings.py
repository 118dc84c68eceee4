"""What the panel opens on, and how it names things."""

import pytest

from affine_lsp.features.panel.picture import panel_at
from affine_lsp.ir.document import Document
from tests.features.panel.programs import TYPE, arrows, copy, function, loops, picture


def stencil(headers, source, target, neighbours):
    loads = [f"%x{k} = affine.load {source}[{at}] : {TYPE}" for k, at in enumerate(neighbours)]
    return loops(headers, *loads, f"affine.store %v, {target}[{neighbours[0]}] : {TYPE}")


def test_a_stencil_in_place_has_every_window_and_opens_on_its_cells():
    around = [f"%i + {i}, %j + {j}" for i in (0, -1, 1) for j in (0, -1, 1)]
    text = function(stencil(["%t = 0 to 9", "%i = 1 to 63", "%j = 1 to 63"], "%a", "%a", around))
    nest = picture(text)["nest"]
    first = nest["windows"][0]
    assert (nest["note"], len(nest["windows"]), first["axes"]) == (None, 3, ["%i", "%j"])
    steps = {(b[0] - a[0], b[1] - a[1]) for a, b in arrows(nest, first, "flow")}
    assert steps == {(0, 1), (1, -1), (1, 0), (1, 1)}


@pytest.mark.parametrize("at", ["%t = ", "%b[%i", "%j - 1"])
def test_values_flow_through_sibling_loops(at):
    there = stencil(["%i = 1 to 63"], "%a", "%b", ["%i, 0", "%i + 1, 0"])
    back = stencil(["%j = 1 to 63"], "%b", "%a", ["%j, 0", "%j - 1, 0"])
    nest = picture(function(loops(["%t = 0 to 9"], there, back)), at)["nest"]
    [window] = [each for each in nest["windows"] if len(each["axes"]) == 2]
    assert (window is nest["windows"][0]) == (at == "%t = "), "a parallel loop opens unconnected"
    assert [loop["label"] for loop in window["siblings"]] == ["%i", "%j"]
    points = {(t, i, loop) for t in range(3) for i in range(1, 7) for loop in (0, 1)}
    assert set(map(tuple, window["points"])) == points
    expected = {((t, i, 0), (t, i + step, 1)) for t, i, _ in points for step in (0, 1)}
    expected |= {((t, i, 1), (t + 1, i - step, 0)) for t, i, _ in points for step in (0, 1)}
    assert arrows(nest, window, "flow") == {pair for pair in expected if set(pair) <= points}


def test_a_loop_that_walks_another_axis_is_no_sibling():
    rows = loops(["%i = 0 to 8"], copy("%a[%i, 0]", "%b[%i, 0]"))
    columns = loops(["%j = 0 to 8"], copy("%b[0, %j]", "%a[0, %j]"))
    nest = picture(function(loops(["%t = 0 to 9"], rows, columns)))["nest"]
    assert not any(window["siblings"] for window in nest["windows"])


def test_a_value_that_another_store_overwrites_does_not_flow():
    inner = loops(["%j = 0 to 4"], copy("%a[0, 0]", "%a[0, 0]"))
    text = function(loops(["%i = 0 to 8"], f"affine.store %v, %a[0, 0] : {TYPE}", inner))
    nest = picture(text, "affine.load")["nest"]
    flows = arrows(nest, nest["windows"][0], "flow")
    assert flows == {((i, j), (i, j + 1)) for i in range(6) for j in range(3)}


def test_the_first_window_has_the_loop_at_the_cursor():
    headers = ["%i = 0 to 8", "%j = 0 to 8", "%k = 0 to 8"]
    text = function(loops(headers, copy("%a[%i, %j]", "%a[%i, %j]")))
    first = [picture(text, at)["nest"]["windows"][0]["axes"] for at in headers[:2]]
    assert first == [["%i", "%k"], ["%j", "%k"]]


def test_the_first_window_shows_the_values_that_the_loop_at_the_cursor_carries():
    below = "0 to affine_map<(d0) -> (d0)>"
    update = stencil([f"%k = {below}(%j)"], "%a", "%a", ["%i, %j", "%i, %k", "%j, %k"])
    pivot = copy("%a[%j, %j]", "%a[%i, %j]")
    diagonal = copy("%a[%i, %i]", "%a[%i, %i]")
    text = function(loops(["%i = 0 to 64"], loops([f"%j = {below}(%i)"], update, pivot), diagonal))
    nest = picture(text, "%i = 0")["nest"]
    assert any(a[0] < b[0] for a, b in arrows(nest, nest["windows"][0], "flow"))


@pytest.mark.parametrize(
    ("headers", "label"),
    [
        (["%i = 0 to 8", "%j = 1 to 64 step 4"], "8×16 → %b"),
        (["%i = 0 to %n", "%j = 1 to %n"], "%n×(%n - 1) → %b"),
        (["%i = 0 to 8", "%j = 0 to affine_map<(i) -> (i)>(%i)"], "8×≤7 → %b"),
        (["%i = 0 to %n step 2", "%j = 0 to 2"], "?×2 → %b"),
    ],
)
def test_a_nest_is_named_by_its_trip_counts_and_what_it_writes(headers, label):
    found = picture(function(loops(headers, copy("%a[%i, %j]", "%b[%i, %j]"))))
    assert found["nodes"][0]["label"] == label


def long_chain():
    buffers = (f"%t{k} = memref.alloc() : {TYPE}" for k in range(41))
    nests = (loops(["%i = 0 to 8"], copy(f"%t{k}[%i, 0]", f"%t{k + 1}[%i, 0]")) for k in range(40))
    return function(*buffers, *nests)


def test_the_graph_at_an_allocation_has_its_buffer():
    assert "%t30" in [node["label"] for node in picture(long_chain(), "%t30 =")["nodes"]]


def test_the_graph_stays_around_its_centre_while_another_nest_is_selected():
    text = long_chain()
    centre, other = text.index("%t20["), text.index("%t17[")
    first, second = (panel_at(Document(text), at, "utf-16", centre) for at in (centre, other))
    assert [node["label"] for node in first["nodes"]] == [node["label"] for node in second["nodes"]]
    assert [node["label"] for node in second["nodes"] if node["selected"]] == ["8 → %t17"]
