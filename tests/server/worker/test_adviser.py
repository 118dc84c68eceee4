"""The worker's incremental advice against a fresh analysis, with hardly anything kept warm."""

import random
import re
import tempfile

import pytest

from affine_lsp.features.diagnostics import advice_in, findings_in
from affine_lsp.ir.document import Document
from affine_lsp.server import working_set
from affine_lsp.server.heap import HEAP
from affine_lsp.server.messages import Edit, Open
from affine_lsp.server.process import Heartbeat
from affine_lsp.server.worker import adviser as adviser_module
from affine_lsp.server.worker.adviser import Adviser
from affine_lsp.settings import Settings
from affine_lsp.syntax.spans import Splice, apply_splices
from benchmarks.model import model_text

LIMIT = 2
SWAPS = [
    (r"%j\]", "%j + 1]"),
    (r"%j \+ 1\]", "%j]"),
    (r" *affine\.store %zero.*\n", ""),
    (r" *memref\.dealloc.*\n", ""),
    (r"(?= *affine\.for %i)", '"other.op"() : () -> ()\n'),
    (r"(?=    affine\.for %j)", "// affine-lsp: ignore[fusable-loops]\n"),
    (r"(?=  affine\.for %i)", "// affine-lsp: ignore[fusable-loops]\n"),
    (r"%biased(?=\d+\[)", "%product"),
    (r"%zero = arith", "%one = arith"),
    (r"%one = arith", "%zero = arith"),
]


@pytest.fixture
def heartbeat(monkeypatch):
    monkeypatch.setattr(adviser_module, "WARM_UNITS", 0)
    monkeypatch.setattr(working_set, "_BATCH", 5)
    monkeypatch.setattr(working_set, "_NEAR_CHARACTERS", 0)
    monkeypatch.setattr(HEAP, "tidy", lambda: None)
    with tempfile.TemporaryFile() as shared:
        shared.truncate(64)
        yield Heartbeat(shared.fileno())


def finish(adviser):
    reports = []
    while adviser.has_work:
        reports.append(adviser.step())
    return reports[-1]


@pytest.mark.parametrize("many_functions", [False, True])
def test_advice_stays_exact_while_far_results_are_let_go(heartbeat, many_functions):
    chance, settings = random.Random(3), Settings(max_diagnostics=LIMIT)
    text = model_text(200, many_functions)
    adviser = Adviser(Open(1, 0, text, settings, 0, {}), heartbeat, lambda: False)
    finish(adviser)
    findings_in(whole := Document(text, settings))
    assert len(adviser.document.memo._entries) / len(whole.memo._entries) < 0.4
    for revision, (pattern, new) in enumerate(SWAPS, 1):
        old = chance.choice(list(re.finditer(pattern, text)))
        splice = Splice(*old.span(), new)
        text = apply_splices(text, [splice])
        adviser.edit(Edit(1, revision, [splice]))
        report = finish(adviser)

        fresh = Document(text, settings)
        expected = {
            unit.start: found for unit in fresh.units() if (found := advice_in(fresh, unit))
        }
        counts = {unit.start: count.total for unit, count in adviser.backlog.counts.items()}
        assert counts == {start: len(found) for start, found in expected.items()}
        everything = [finding for found in expected.values() for finding in found]
        assert len(report.findings) == min(LIMIT, len(everything))
        assert all(finding in everything for finding in report.findings)
        assert report.left_out == len(everything) - len(report.findings)


def test_a_finding_on_what_was_typed_comes_first_and_settles_nothing(heartbeat, monkeypatch):
    monkeypatch.setattr(adviser_module, "SMALL_CHARACTERS", 0)
    text = model_text(100)
    adviser = Adviser(Open(1, 0, text, Settings(), 0, {}), heartbeat, lambda: False)
    before = finish(adviser).findings
    load = re.search(r"%0 = (affine.load .*\n)", text)
    adviser.edit(Edit(1, 1, [Splice(load.end(), load.end(), f"%again = {load[1]}")]))
    first = adviser.step()
    assert [found.code for found in first.findings] == ["redundant-load"]
    assert not any(found.span.touches(*first.settled) for found in before)
    assert first.findings[0] in finish(adviser).findings
