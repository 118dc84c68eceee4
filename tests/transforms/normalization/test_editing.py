"""Findings while the user types, and the work that they take."""

import random
import re

import pytest

from affine_lsp.features.layouts import layout_actions, layout_findings
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.normalization import verdicts
from tests.permissive import PERMISSIVE
from tests.transforms.normalization.support import (
    FOLDER,
    SETTINGS,
    TILED,
    TILES,
    findings_of,
    normalized,
    without_notes,
)

SAMPLES = [p for p in sorted(FOLDER.glob("*/*.mlir")) if not p.name.endswith(".after.mlir")]


def any_edit(dice, text):
    pieces = dice.choice((r".*\n", r"[%@#!]?\w+|\S"))
    target, source = dice.choices(list(re.finditer(pieces, text)), k=2)
    end = dice.choice(target.span())
    return Splice(target.start(), end, dice.choice(("", source[0], source[0])))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_edited_text_gives_the_findings_of_a_fresh_read(path):
    dice = random.Random(path.name)
    document = Document(without_notes(path.read_text()), SETTINGS)
    for _ in range(4):
        findings_of(document)
        splice = any_edit(dice, document.text)
        removed = document.text[splice.start : splice.end]
        document.edit(splice)
        assert findings_of(document) == findings_of(Document(document.text, SETTINGS))
        layout_actions(document, splice.start, splice.start)
        fixed = Document(normalized(document.text), SETTINGS)
        assert not any(finding.fixable for finding in findings_of(fixed))
        document.edit(Splice(splice.start, splice.start + len(splice.text), removed))


def test_a_blocker_in_a_callee_makes_the_callers_buffer_stale():
    text = f"""{TILES}\
func.func private @helper(%m: {TILED}) {{
  %zero = arith.constant 0 : index
  return
}}
func.func @main() {{
  %buf = memref.alloc() : {TILED}
  %other = memref.alloc() : {TILED}
  call @helper(%buf) : ({TILED}) -> ()
  return
}}
"""
    document = Document(text)
    findings_of(document)
    buffer, other = (document.tree.unit_at(text.index(name)) for name in ("%buf", "%other"))
    offset = text.index("return")
    change = document.edit(Splice(offset, offset, "other.touch %m\n  "))
    assert buffer in change.stale
    assert other not in change.stale
    assert [f.code for f in layout_findings(document.op(buffer))] == ["normalization-blocked"]


def test_a_group_is_traced_once_however_many_buffers_it_has(monkeypatch):
    calls = "".join(
        f"  %b{k} = memref.alloc() : {TILED}\n  call @g(%b{k}) : ({TILED}) -> ()\n"
        for k in range(30)
    )
    text = f"{TILES}func.func private @g({TILED})\nfunc.func @f() {{\n{calls}  return\n}}\n"
    seeds, trace = [], verdicts.trace
    monkeypatch.setattr(verdicts, "trace", lambda *seed: seeds.append(seed) or trace(*seed))
    assert len(findings_of(Document(text, PERMISSIVE))) == 30
    assert len(seeds) == 1
