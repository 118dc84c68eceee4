"""Small traps, most modelled on public bug reports. Each file's header gives the right outcome."""

import csv
from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.actions import actions_in
from affine_lsp.features.batches.optimize_actions import NOTHING_PAYS
from affine_lsp.features.dependence_report import dependence_report
from affine_lsp.features.fixing import fix_document
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from tests.execution.fixtures import same_results
from tests.execution.probes import probes
from tests.permissive import PERMISSIVE

FOLDER = Path(__file__).parent / "cases"
with (FOLDER / "EXPECTED.tsv").open() as table:
    EXPECTED = {row["file"]: row["expected"] for row in csv.DictReader(table, delimiter="\t")}
CODES = {
    "forward": {"forwardable-load", "redundant-load", "dead-store"},
    "fuse": {"fusable-loops"},
    "normalize": {"normalizable-memref"},
}
SHIFTED, ON_REQUEST = "fuse-consumer-overwrites-input.mlir", "fuse-unrelated-loops.mlir"
DECIDED = [
    name
    for name, expected in EXPECTED.items()
    if expected != "either-if-correct" and name not in (SHIFTED, ON_REQUEST)
]


def read(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def all_actions(text):
    document = Document(text)
    found = (action for place in probes(text) for action in actions_in(document, *place))
    return [action for action in found if not action.disabled]


def result_of(action, text):
    """Optimizing searches only once it is chosen, and may find nothing."""
    try:
        return apply_splices(text, action.splices())
    except EditRefused as refusal:
        assert str(refusal) == NOTHING_PAYS
        return text


@pytest.mark.parametrize("name", DECIDED)
def test_outcome(name):
    text, kind = read(name), name.partition("-")[0]
    if kind == "deps":
        is_optimised = dependence_report(Document(text))["loops"][-1]["parallel"]
    else:
        is_optimised = bool(CODES[kind] & {found.code for found in affine_lsp.check(text)})
        document = Document(text, PERMISSIVE)
        fix_document(document, [kind])
        assert (document.text != text) == is_optimised
    assert is_optimised is (EXPECTED[name] == "should-optimise")


def test_a_consumer_that_overwrites_the_input_fuses_only_with_a_shift():
    fusions = [a.title for a in all_actions(read(SHIFTED)) if " at depth" in a.title]
    assert fusions
    assert all("shifted by 1" in title for title in fusions)


def test_unrelated_loops_fuse_only_on_request():
    text = read(ON_REQUEST)
    assert affine_lsp.fix(text, PERMISSIVE) == text
    assert any(action.title.startswith("Fuse the loops") for action in all_actions(text))


@pytest.mark.mlir
@pytest.mark.parametrize("name", EXPECTED)
def test_fix_and_every_action_keep_the_results(name):
    text = read(name)
    edited = [result_of(action, text) for action in all_actions(text)]
    assert same_results(text, [affine_lsp.fix(text), affine_lsp.fix(text, PERMISSIVE), *edited])


@pytest.mark.mlir
def test_a_wrong_version_among_right_ones_is_caught():
    text = read("forward-load-chain.mlir")
    wrong = text.replace("%second = affine.load %cfg[1]", "%second = affine.load %cfg[2]")
    with pytest.raises(AssertionError, match=r"%cfg\[2\]"):
        same_results(text, [affine_lsp.fix(text), wrong, text + "\n"])
