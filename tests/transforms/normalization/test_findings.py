"""In `findings/`, the lines that start with `//|` are the findings on the line above."""

import pytest

from affine_lsp.ir.document import Document
from affine_lsp.transforms.normalization.group import Reason
from affine_lsp.transforms.normalization.verdicts import verdicts_in
from tests.transforms.normalization.support import (
    FOLDER,
    SETTINGS,
    findings_of,
    normalized,
    with_notes,
    without_notes,
)

FIXTURES = {path.stem: path.read_text() for path in sorted((FOLDER / "findings").glob("*.mlir"))}


@pytest.mark.parametrize("name", FIXTURES)
def test_findings(name):
    assert with_notes(without_notes(FIXTURES[name])) == FIXTURES[name]


@pytest.mark.parametrize("name", FIXTURES)
def test_only_what_is_reported_as_normalizable_changes(name):
    text = without_notes(FIXTURES[name])
    changed = [line for line in text.splitlines() if line not in normalized(text).splitlines()]
    assert changed == [line for line in text.splitlines() if "%free" in line or "@free" in line]


def test_every_reason_to_refuse_has_a_fixture():
    documents = [Document(text, SETTINGS) for text in FIXTURES.values()]
    verdicts = [v for d in documents for v in verdicts_in(d, d.tree.sections[0])]
    reasons = {blocker.reason for v in verdicts for blocker in v.group.blockers}
    assert reasons == set(Reason) - {Reason.KEPT_SIGNATURE}  # which takes a setting


def test_without_the_setting_a_downstream_op_is_named():
    text = (FOLDER / "rewrites" / "downstream.mlir").read_text()
    warnings = [f.message for f in findings_of(Document(text)) if f.severity == "warning"]
    assert [message.split()[0] for message in warnings] == [
        "zlow.stick",
        "zlow.dummy",
        "zlow.entry_point",
    ]
    assert 'normalizable-ops = ["zlow.stick"]' in warnings[0]
