from pathlib import Path
from random import Random

import pytest

from affine_lsp.ir.document import Document
from tests.syntax.breakages import break_once, rejections
from tests.syntax.expectations import annotated, sections_of, without_expectations
from tests.syntax.reading import KERNELS, errors_of, findings_of

FIXTURES = sorted((Path(__file__).parent / "verifier").glob("*.mlir"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_findings_are_those_under_the_lines(path):
    text = path.read_text(encoding="utf-8")
    assert annotated(without_expectations(text)) == text


@pytest.mark.mlir
@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_mlir_rejects_every_section_too(path):
    sections = sections_of(path)
    assert [s for s, rejected in zip(sections, rejections(sections)) if not rejected] == []


def test_a_type_mismatch_leads_to_the_definition():
    text = "func.func @f(%x: f32) -> f64 {\n  return %x : f64\n}\n"
    (finding,) = findings_of(Document(text))
    (related,) = finding.related
    assert (related.span.start, related.message) == (text.index("%x"), "`%x` is defined here")


def test_a_message_cuts_a_long_quotation():
    kind = f"memref<{'1x' * 5000}f32>"
    ((_, _, message),) = errors_of(f"func.func @f(%x: {kind}) -> f32 {{\nreturn %x : f32\n}}")
    assert len(message) < 250
    assert message.endswith("…`, but is used here as `f32`")


def test_a_message_spells_out_a_character_that_cannot_be_seen():
    ((_, _, message),) = errors_of("%c = arith.constant 1 : index\x1b[0m")
    assert message.startswith("expected the end of the op, found `\\x1b`")


@pytest.mark.mlir
@pytest.mark.parametrize("name", KERNELS)
def test_one_breakage_is_an_error_exactly_when_mlir_rejects_it(name):
    random = Random(name)
    texts = [KERNELS[name], *(break_once(KERNELS[name], random) for _ in range(250))]
    verdicts = rejections(texts)
    assert not verdicts[0]
    assert sum(verdicts) > 100
    for text, is_rejected in zip(texts, verdicts):
        errors = errors_of(text)
        # MLIR does not count the subscripts of a DMA, though it cannot run one with too few.
        is_lax = any("dma" in text.split("\n")[line - 1] for line, _, _ in errors)
        assert bool(errors) == is_rejected or is_lax, text
