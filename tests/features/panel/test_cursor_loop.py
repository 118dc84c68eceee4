"""The drawing shows why the loop at the cursor is or is not parallel."""

import os
import re
from pathlib import Path

import pytest

from affine_lsp.features.panel.nest_picture import nest_json
from affine_lsp.features.panel.places import Places
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral.analysis.dependences import carried_dependences
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from tests.features.panel.programs import SHAPES, TYPE, arrows, copy, function, loops, picture

ROOT = Path(__file__).parents[3]
OWN_FILES = sorted([*ROOT.glob("examples/*.mlir"), *ROOT.glob("vscode-extension/test/*/*.mlir")])
CORPUS = os.environ.get("AFFINE_LSP_CORPUS")
POLYBENCH = sorted(Path(CORPUS).glob("**/*polybench/*.mlir")) if CORPUS else []


def check_every_loop(text):
    document = Document(text)
    found = [op for nest in document.nests() for op in nest.walk() if has_iterations(op)]
    for loop in found:
        check_loop(loop, nest_json(loop, Places(document, "utf-16")))
    return len(found)


def check_loop(loop, nest):
    name, place = loop.body.arguments[0].name, f"line {nest['range']['start']['line'] + 1}"
    carries = bool(loop.results) or any(carried_dependences(loop))
    assert nest["windows"], (place, nest["note"])
    assert (nest["claim"] == "is parallel") == (not carries), place
    leading = [row["carrier"] in nest["carriers"] for row in nest["dependences"]]
    assert (leading, any(leading)) == (sorted(leading, reverse=True), carries), place
    for window in nest["windows"]:
        axis = window["marked"].index(True)
        assert window["axes"][axis] == name, place
        example = window["example"]
        assert bool(example) == carries, place
        if not carries:
            continue
        source, sink, lead = example["from"], example["to"], nest["dependences"][0]
        assert (example["dependence"], example in window["arrows"]) == (0, True), place
        assert {tuple(source), tuple(sink)} <= set(map(tuple, window["points"])), place
        assert (source[:axis], source[axis] < sink[axis]) == (sink[:axis], True), place
        assert lead["memref"] in window["reason"], place
        if not loop.results and not lead["doubt"]:
            said = re.findall(rf"{name} = (-?\d+)", window["reason"])
            assert said == [str(sink[axis]), str(source[axis])], place


@pytest.mark.parametrize("path", [*OWN_FILES, *POLYBENCH], ids=lambda path: path.name)
def test_every_loop_of_our_examples_and_of_polybench(path):
    text = path.read_text(encoding="utf-8")
    assert check_every_loop(text) == len(re.findall(r"(?m)^[^/\n]*\b\w+\.(for|parallel) ", text))


@pytest.mark.parametrize("name", SHAPES)
def test_every_loop_of_the_shapes_that_hide_a_dependence(name):
    assert check_every_loop(SHAPES[name]) == SHAPES[name].count("affine.for")


def opened(name, at="%i = "):
    nest = picture(SHAPES[name], at)["nest"]
    return nest, nest["windows"][0]


def test_a_dependence_in_the_second_inner_loop_is_drawn_there():
    nest, window = opened("second inner loop")
    assert window["title"] == "%i × %j (line 7)"
    assert arrows(nest, window, "flow") == {
        ((i, j), (i + 1, j)) for i in range(5) for j in range(6)
    }
    assert window["reason"] == (
        "iteration %i = 1 reads %b[0, 0] (line 8), which iteration %i = 0 wrote (line 9)."
    )


def test_the_table_tells_loops_of_one_name_apart():
    nest, _ = opened("second inner loop")
    carriers = dict.fromkeys(row["carrier"] for row in nest["dependences"])
    assert list(carriers) == ["%i", "%j (line 3)", None]


def test_a_scratch_buffer_ties_iterations_by_the_write_that_resets_it():
    nest, window = opened("scratch")
    assert (nest["dependences"][0]["kind"], window["axes"]) == ("anti", ["%i"])
    assert window["reason"].endswith("It would be parallel once %t is private.")


def test_a_stencil_leads_with_the_values_that_reach_its_next_step():
    there = loops(["%i = 0 to 8"], copy("%a[0, %i]", "%b[0, %i]"))
    back = loops(["%j = 0 to 8"], copy("%b[0, %j]", "%a[0, %j]"))
    lead = picture(function(loops(["%t = 0 to 9"], there, back)), "%t =")["nest"]["dependences"][0]
    assert (lead["kind"], lead["memref"]) == ("flow", "%a")


def test_far_ends_are_drawn_with_a_gap_between_them():
    nest, window = opened("far")
    assert window["points"] == [[i] for i in (0, 1, 2, 20, 21, 22)]
    assert arrows(nest, window, "flow") == {((i,), (i + 20,)) for i in range(3)}


def test_the_window_moves_to_a_dependence_that_starts_late():
    _, window = opened("late")
    assert (window["example"]["from"], window["example"]["to"]) == ([30], [31])


def test_a_value_of_iter_args_is_an_arrow_and_the_first_row():
    nest, window = opened("iter_args")
    assert (nest["claim"], nest["dependences"][0]["memref"]) == (
        "is not parallel, but a reduction",
        "%sum",
    )
    assert arrows(nest, window, "flow") == {((i,), (i + 1,)) for i in range(5)}


def test_what_the_loop_carries_leads_a_table_that_is_cut():
    stores = [f"affine.store %v, %a[%i, 0] : {TYPE}"] * 30
    text = function(loops(["%i = 1 to 8"], *stores, copy("%b[%i - 1, 0]", "%b[%i, 0]")))
    nest = picture(text)["nest"]
    assert "Only the first" in nest["note"]
    assert (nest["dependences"][0]["carrier"], nest["windows"][0]["example"]["to"]) == ("%i", [2])


def test_a_parallel_verdict_states_what_it_assumes():
    text = function(loops(["%i = 0 to 8"], copy("%a[%i + 1, 0]", "%b[%i, 0]")))
    assert picture(text)["nest"]["reason"].endswith("This assumes %b and %a do not alias.")


def test_a_parallel_loop_that_conflicts_is_not_called_serial():
    text = function(f"affine.parallel (%i) = (1) to (8) {{\n{copy('%a[0, 0]', '%a[0, 0]')}\n}}")
    assert picture(text)["nest"]["claim"] == "is written as parallel, but its iterations conflict"
