"""The steps that "Transform Loop…" lists, and that each does what the command line does."""

import pytest

import affine_lsp
from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.panel.step_list import steps_at
from affine_lsp.features.panel.steps import try_step
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from tests.features.panel.programs import SHAPES, TYPE, copy, function, loops


def declared(text):
    return text.replace(f"{TYPE},", f"{TYPE} {{llvm.noalias}},", 2)


WAVEFRONT = function(
    loops(["%i = 1 to 63", "%j = 1 to 63"], copy("%a[%i - 1, %j + 1]", "%a[%i, %j]"))
)
SCF = function(
    *(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 64)),
    "scf.for %i = %c0 to %c64 step %c1 {",
    "scf.for %j = %c0 to %c64 step %c1 {",
    f"memref.store %v, %a[%j, %i] : {TYPE}",
    "}\n}",
)
ROW = loops(["%j = 0 to 64"], copy("%a[%i, %j]", "%b[%i, %j]"))
# Each has the cursor's place, and some steps that have to be listed as legal.
OFFERS = {
    "innermost": (
        function(loops(["%i = 0 to 64"], ROW)),
        "%j = 0",
        {"vectorize=8", "peel=first", "peel=last", "split=32", "shift=1", "parallelize"},
    ),
    "triangle": (
        function(loops(["%i = 0 to 64"], ROW.replace("= 0", "= affine_map<(i) -> (i)>(%i)"))),
        "%j = ",
        {"split=%i + 1"},
    ),
    "imperfect": (
        function(loops(["%i = 0 to 64"], f"affine.store %v, %b[%i, 0] : {TYPE}", ROW)),
        "%i = 0",
        {"sink", "distribute"},
    ),
    "column": (
        function(loops(["%i = 0 to 64", "%j = 0 to 64"], copy("%a[%j, 0]", "%b[%i, %j]"))),
        "%i = 0",
        {"pack=%a"},
    ),
    "accumulator": (
        function(
            loops(
                ["%i = 0 to 64"],
                f"%x = affine.load %a[0, 0] : {TYPE}",
                "%y = arith.addf %x, %v : f32",
                f"affine.store %y, %a[0, 0] : {TYPE}",
            )
        ),
        "%i = 0",
        {"carry"},
    ),
    "fixed load": (
        function(loops(["%i = 0 to 64"], copy("%a[0, 0]", "%b[0, %i]"))),
        "%i = 0",
        {"hoist"},
    ),
    "iter_args": (SHAPES["iter_args"], "%i = 0", {"spill"}),
    "neighbours": (
        function(*(loops([f"%{i} = 0 to 64"], copy(f"%a[0, %{i}]", f"%a[1, %{i}]")) for i in "ij")),
        "%j = 0",
        {"fuse=2"},
    ),
    "scf": (SCF, "%i = ", {"raise", "interchange", "tile=32,32"}),
}


def listed(text, at):
    return steps_at(Document(text), text.index(at))


def tried(text, at, step, with_remedy=False):
    return try_step(Document(text), text.index(at), step, "utf-16", with_remedy)


@pytest.mark.parametrize("name", OFFERS)
def test_the_list_offers_what_fits_and_each_preview_agrees_with_it(name):
    text, at, expected = OFFERS[name]
    text = declared(text)
    entries, line = listed(text, at), text[: text.index(at)].count("\n") + 1
    assert expected <= {entry["step"] for entry in entries if not entry["refusal"]}
    assert len({entry["title"] for entry in entries}) == len(entries)
    for entry in entries:
        found = tried(text, at, entry["step"], entry.get("withRemedy", False))
        assert (found.picture["title"], found.picture["refusal"]) == (
            entry["title"],
            entry["refusal"],
        )
        assert bool(found.picture["diff"]) == bool(found.splices) == (not entry["refusal"])
        if entry["step"] in expected:
            edited = affine_lsp.transform(text, line, entry["step"])
            assert apply_splices(text, found.splices) == edited


def test_steps_that_have_nothing_to_work_on_are_left_out():
    names = {entry["step"].partition("=")[0] for entry in listed(WAVEFRONT, "%i = 1")}
    assert not names & {"spill", "carry", "hoist", "pack", "fuse", "raise", "sink"}


def test_the_steps_with_a_value_to_choose_ask_for_it():
    entries = listed(*OFFERS["innermost"][:2])
    asking = {entry["step"].partition("=")[0] for entry in entries if entry["prompt"]}
    assert asking >= {"vectorize", "split", "shift", "unroll"}


def test_what_a_step_assumes_stands_apart_from_its_title():
    text, at, _ = OFFERS["innermost"]
    [entry] = [entry for entry in listed(text, at) if entry["step"] == "parallelize"]
    assert entry["title"] == "Convert to affine.parallel"
    assert (
        "marks both {llvm.noalias}"
        in entry["caveat"]
        == tried(text, at, "parallelize").picture["caveat"]
    )


def test_a_refused_tiling_is_also_listed_after_its_skew():
    [entry] = [
        it for it in listed(WAVEFRONT, "%i = 1") if it["spelling"] == "skew=1, then tile=32,32"
    ]
    assert entry["title"].startswith("Skew %j by 1, then tile")
    assert (entry["refusal"], entry["withRemedy"], bool(entry["prompt"])) == (None, True, True)


def test_the_skew_comes_before_a_tiling_of_any_size():
    found = tried(WAVEFRONT, "%i = 1", "tile=4,4", with_remedy=True)
    skewed = affine_lsp.transform(WAVEFRONT, 2, "skew=1")
    assert "step 4" in apply_splices(WAVEFRONT, found.splices) != skewed
    window = found.picture["window"]
    assert window["arrows"]
    ranks = dict(zip(map(tuple, window["points"]), window["ranks"]))
    assert all(ranks[tuple(it["from"])] < ranks[tuple(it["to"])] for it in window["arrows"])
    assert len(set(window["tiles"])) > 1


def test_an_scf_loop_is_previewed_once_raised_and_still_asks_for_sizes():
    [entry] = [entry for entry in listed(SCF, "%i = ") if entry["step"] == "tile=32,32"]
    assert entry["title"].startswith("Raise to affine ops, then tile")
    assert entry["prompt"]
    assert len(set(tried(SCF, "%i = ", "tile=8,8").picture["window"]["tiles"])) == 4


def test_an_scf_loop_that_cannot_be_raised_says_why():
    text = function(f"scf.for %i = %n to %n step %n {{\nmemref.store %v, %a[%i, %i] : {TYPE}\n}}")
    [entry] = listed(text, "scf.for")
    assert (entry["step"], "step" in entry["refusal"]) == ("raise", True)


def test_the_second_loop_of_a_line_is_not_taken_for_the_first():
    text = WAVEFRONT.replace("63 {\naffine.for", "63 { affine.for")
    assert tried(text, "%j = 1", "unroll=2").picture["title"].startswith("Unroll %j")


@pytest.mark.parametrize("step", ["tile=0", "tile=", "unroll=x", "split=%i %j"])
def test_an_invalid_value_gets_no_verdict(step):
    with pytest.raises(EditRefused, match="malformed step"):
        tried(WAVEFRONT, "%i = 1", step)
