import itertools
import json

import pytest

from affine_lsp.features.panel import listing
from affine_lsp.features.panel import picture as panel
from affine_lsp.features.panel.picture import panel_at
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral import budget
from affine_lsp.syntax.spans import Splice
from tests.features.panel.programs import TYPE, arrows, copy, function, loops, picture

PIPELINE = function(
    f"%t = memref.alloc() : {TYPE}",
    loops(["%i = 0 to 64"], copy("%a[%i, 0]", "%t[%i, 0]")),
    loops(["%j = 0 to 64"], copy("%t[%j, 0]", "%b[%j, 0]")),
    loops(["%k = 0 to 64"], copy("%b[63 - %k, 0]", "%b[%k, 0]")),
)


def test_the_graph_has_nests_buffers_and_verdicts():
    found = picture(PIPELINE, "%t[%j")
    labels = {
        node["id"]: node["label" if node["kind"] == "buffer" else "detail"]
        for node in found["nodes"]
    }
    assert (found["function"]["label"], found["scope"]) == ("@f", "3 nests")
    assert [node["label"] for node in found["nodes"] if node["selected"]] == ["64 → %b"]
    assert [f"{labels[edge['from']]} > {labels[edge['to']]}" for edge in found["edges"]] == [
        *("%a > line 3", "line 3 > %t", "%t > line 7"),
        *("line 7 > %b", "%b > line 11", "line 11 > %b"),
    ]
    verdicts = {(labels[p["first"]], labels[p["second"]]): p for p in found["pairs"]}
    assert verdicts["line 3", "line 7"]["fusable"]
    assert not verdicts["line 7", "line 11"]["fusable"]
    assert "%b[" in verdicts["line 7", "line 11"]["reason"]


def test_inner_loops_that_pair_up_stand_for_their_nest():
    first = loops(["%i = 0 to 8"], copy("%a[0, %i]", "%b[0, %i]"))
    second = loops(["%j = 0 to 8"], copy("%b[0, 7 - %j]", "%a[0, %j]"))
    found = picture(function(loops(["%t = 0 to 3"], first, second)))
    assert [node["label"] for node in found["nodes"]] == ["8 → %b", "8 → %a", "%a", "%b"]
    assert len(found["edges"]) == 4


def test_a_nest_beside_a_pair_gets_its_own_box_and_the_loop_around_selects_them_all():
    border = loops(["%k = 0 to 4"], f"affine.store %v, %a[1, %k] : {TYPE}")
    first = loops(["%i = 0 to 8"], copy("%a[0, %i]", "%b[0, %i]"))
    second = loops(["%j = 0 to 8"], copy("%b[0, 7 - %j]", "%b[1, %j]"))
    found = picture(function(loops(["%t = 0 to 3"], border, first, second)), "%t =")
    boxes = [(node["label"], node["detail"]) for node in found["nodes"] if node["selected"]]
    assert boxes == [
        ("4 → %a", "line 3, in %t"),
        ("8 → %b", "line 6, in %t"),
        ("8 → %b", "line 10, in %t"),
    ]


def test_a_scalar_is_drawn_only_if_it_leaves_its_nest():
    def store(name):
        return f"affine.store %v, {name}[] : memref<f32>"

    scalars = [f"{name} = memref.alloca() : memref<f32>" for name in ("%own", "%shared")]
    first = loops(["%i = 0 to 8"], store("%own"), store("%shared"))
    second = loops(["%j = 0 to 8"], store("%shared"))
    found = picture(function(*scalars, store("%own"), first, second), "affine.for")
    assert [node["label"] for node in found["nodes"]] == [
        *("8 → %own, %shared", "8 → %shared", "%shared")
    ]


def test_a_loop_that_runs_once_is_an_axis_only_at_the_cursor():
    headers = ["%batch = 0 to 1", "%i = 0 to 8", "%j = 0 to 8"]
    text = function(loops(headers, copy("%a[%i, %j]", "%b[%i, %j]")))
    assert [(w["axes"], w["fixed"]) for w in picture(text, "%i = 0")["nest"]["windows"]] == [
        (["%i", "%j"], ["%batch = 0"]),
        (["%i"], ["%batch = 0"]),
    ]
    assert picture(text, "%batch")["nest"]["windows"][0]["axes"][0] == "%batch"


@pytest.mark.parametrize("at", ["// top", "#unused", "func.func", "memref.alloc", "return"])
def test_a_cursor_outside_the_nests_still_gets_the_graph(at):
    found = picture("// top\n#unused = affine_map<(i) -> (i)>\n" + PIPELINE, at)
    assert found["scope"] == "3 nests"
    assert found["nest"] is None


@pytest.mark.parametrize("text", ["", "func.func private @f()", function(), "}{ %"])
def test_nothing_to_draw(text):
    assert panel_at(Document(text), 0, "utf-16") is None


def test_every_offset_of_a_half_typed_file_gets_plain_data():
    text = PIPELINE.replace("%b[%j, 0]", "%b[%j, ")
    document = Document(text)
    for offset in range(0, len(text) + 1, 7):
        assert "\\ue00" not in json.dumps(panel_at(document, offset, "utf-16"))
    assert "has errors" in picture(text, "%t[%j")["nest"]["note"]


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 22), ("utf-16", 19), ("utf-32", 18)])
def test_columns_follow_the_encoding(encoding, column):
    nest = '"x.y"() {s = "ö🙂"} : () -> () ' + loops(["%i = 0 to 4"], copy("%a[0, 0]", "%b[0, 0]"))
    start = picture(function(nest), encoding=encoding)["nest"]["range"]["start"]
    assert start == {"line": 1, "character": column + len(" : () -> () ")}


def nearest_pairs(points, read, written):
    """By running the loops: each iteration loads `read(point)`, then stores `written(point)`."""
    found = {"flow": set(), "anti": set(), "output": set()}
    writer, readers = {}, {}
    for point in points:
        if read(*point) in writer:
            found["flow"].add((writer[read(*point)], point))
        readers.setdefault(read(*point), []).append(point)
        cell = written(*point)
        found["anti"] |= {(reader, point) for reader in readers.pop(cell, ()) if reader != point}
        if cell in writer:
            found["output"].add((writer[cell], point))
        writer[cell] = point
    return found


SUBSCRIPTS = ["%i, %j", "%i - 1, %j + 1", "%j, %i", "%i, 0", "0, 0", "%i + %j, 0", "%i, %j + 2"]
SPACES = {
    "%j = 1 to 9": lambda i: range(1, 9),
    "%j = 1 to 20 step 3": lambda i: range(1, 20, 3),
    "%j = affine_map<(i) -> (i)>(%i) to 9": lambda i: range(i, 9),
}


@pytest.mark.parametrize("inner", SPACES)
def test_arrows_are_those_of_running_the_loops(inner):
    points = [(i, j) for i in range(1, 9) for j in SPACES[inner](i)]
    for pair in itertools.product(SUBSCRIPTS, repeat=2):
        text = function(loops(["%i = 1 to 9", inner], copy(*(f"%a[{s}]" for s in pair))))
        nest = picture(text)["nest"]
        [window] = [each for each in nest["windows"] if len(each["axes"]) == 2]
        rows, columns = ({point[k] for point in window["points"]} for k in (0, 1))
        shown = {(i, j) for i, j in points if i in rows and j in columns}
        assert set(map(tuple, window["points"])) == shown
        assert len(shown) >= 12
        cells = (eval(f"lambda i, j: ({s.replace('%', '')})") for s in pair)
        for kind, pairs in nearest_pairs(points, *cells).items():
            assert arrows(nest, window, kind) == {p for p in pairs if set(p) <= shown}, (pair, kind)


def test_a_symbol_is_held_where_the_window_is_full():
    nest = picture(function(loops(["%i = 1 to %n"], copy("%a[%i - 1, 0]", "%a[%i, 0]"))))["nest"]
    [window] = nest["windows"]
    assert (window["fixed"], len(window["points"])) == (["%n = 7"], 6)
    assert arrows(nest, window, "flow") == {((i,), (i + 1,)) for i in range(1, 6)}


def test_a_symbol_is_held_where_the_dependence_shows():
    body = copy("%a[%i, 0]", "%a[%i + symbol(%n), 0]")
    nest = picture(function(loops(["%i = 0 to 16"], body)))["nest"]
    assert nest["windows"][0]["fixed"] == ["%n = 1"]
    assert len(arrows(nest, nest["windows"][0], "flow")) == 5


def test_the_first_window_of_a_deep_nest_shows_the_carrying_loop():
    headers = ["%i = 0 to 8", "%j = 0 to 8", "%k = 0 to 8"]
    nest = picture(function(loops(headers, copy("%a[%i, %j]", "%a[%i, %j]"))), "affine.for")["nest"]
    assert [loop["nature"] for loop in nest["loops"]] == ["parallel", "parallel", "serial"]
    assert [(w["axes"], w["fixed"], bool(w["arrows"])) for w in nest["windows"]] == [
        (["%i", "%k"], ["%j = 0"], True),
        (["%i", "%j"], [], False),
        (["%i"], [], False),
    ]


def test_a_dependence_between_two_inner_loops_shows_along_the_outer_one():
    first = loops(["%i = 0 to 8"], copy("%a[0, %i]", "%b[0, %i]"))
    second = loops(["%j = 0 to 8"], copy("%b[0, %j]", "%a[0, %j]"))
    nest = picture(function(loops(["%t = 0 to 3"], first, second)), "%t =")["nest"]
    [window] = [window for window in nest["windows"] if window["axes"] == ["%t"]]
    assert arrows(nest, window, "flow") == {((0,), (1,)), ((1,), (2,))}


def test_both_axes_of_a_parallel_loop():
    body = copy("%a[%i, %j]", "%b[%i, %j]")
    nest = picture(function(f"affine.parallel (%i, %j) = (0, 0) to (2, 3) {{\n{body}\n}}"))["nest"]
    assert nest["label"] == "%i, %j"
    assert nest["windows"][0]["points"] == [[i, j] for i in range(2) for j in range(3)]


def test_a_possible_dependence_says_why():
    body = f"%s = arith.muli %i, %i : index\nmemref.store %v, %a[%s, %s] : {TYPE}"
    nest = picture(function(loops(["%i = 0 to 8"], body)), "memref.store")["nest"]
    assert "the subscript of %a[%s, %s]" in nest["dependences"][0]["doubt"]


def test_iterations_that_are_not_known_are_not_drawn():
    body = f"scf.for %i = %n to %n step %n {{\nmemref.store %v, %a[%i, %i] : {TYPE}\n}}"
    nest = picture(function(body), "memref.store")["nest"]
    assert nest["windows"] == []
    assert "the step of %i are not affine" in nest["note"]


def test_a_known_loop_is_drawn_inside_one_that_is_not():
    inner = loops(["%j = 1 to 8"], copy("%a[0, %j - 1]", "%a[0, %j]"))
    nest = picture(
        function("%c = arith.constant 0 : index", f"scf.for %i = %c to %n step %n {{\n{inner}\n}}")
    )["nest"]
    [window] = nest["windows"]
    assert (window["axes"], len(arrows(nest, window, "flow"))) == (["%j"], 5)


def test_a_loop_that_never_runs():
    nest = picture(function(loops(["%i = 4 to 4"], copy("%a[0, 0]", "%a[0, 0]"))))["nest"]
    assert (nest["windows"], nest["note"]) == ([], "This loop never runs.")


def test_a_spent_budget_is_named(monkeypatch):
    monkeypatch.setattr(budget, "MAX_OPERATIONS", 20)
    nest = picture(function(loops(["%i = 1 to 9"], copy("%a[%i - 1, 0]", "%a[%i, 0]"))))["nest"]
    assert "budget" in nest["note"]
    assert (nest["windows"], nest["loops"][0]["nature"]) == ([], "unknown")


def test_too_many_dependences_are_cut():
    stores = [f"affine.store %v, %a[0, 0] : {TYPE}"] * 18
    nest = picture(function(loops(["%i = 0 to 8"], *stores)))["nest"]
    assert len(nest["dependences"]) == listing.MAX_DEPENDENCES
    assert "Only the first" in nest["note"]


@pytest.mark.parametrize("around", [[], ["%t = 0 to 2"]])
def test_a_long_function_shows_the_neighbourhood(around):
    nests = (loops([f"%i{k} = 0 to 8"], f"affine.store %v, %a[{k}, 0] : {TYPE}") for k in range(99))
    found = picture(function(loops(around, *nests)), "%a[50, 0]")
    lines = [node["detail"].split(",")[0] for node in found["nodes"] if node["kind"] == "nest"]
    assert lines == [f"line {2 + len(around) + 3 * k}" for k in range(44, 44 + panel.MAX_NODES)]
    assert found["scope"] == f"the {panel.MAX_NODES} nests around the cursor"
    beyond = [found[side]["range"]["start"]["line"] + 1 for side in ("earlier", "later")]
    assert beyond == [2 + len(around) + 3 * k for k in (43, 44 + panel.MAX_NODES)]


@pytest.mark.parametrize(
    ("old", "new"), [("func.func", "\n\nfunc.func"), ("63 - %k", "%k"), ("%t[%i, 0]", "%t[0, %i]")]
)
def test_after_an_edit_it_is_as_if_read_afresh(old, new):
    document, start = Document(PIPELINE), PIPELINE.index(old)
    before = panel_at(document, PIPELINE.index("%b[%k"), "utf-16")
    document.edit(Splice(start, start + len(old), new))
    after = panel_at(document, document.text.index("%b[%k"), "utf-16")
    assert before != after == picture(document.text, "%b[%k")
