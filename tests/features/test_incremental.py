"""After any edit, a document advises what a fresh reading of its text does."""

import re
from random import Random

import pytest

from affine_lsp.features.diagnostics import advice_in, findings_in
from affine_lsp.features.fixing import fix_document
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice
from benchmarks.model import model_text

EDITS = 12
HEAD = """\
#next = affine_map<(d0) -> (d0 + 1)>
memref.global "private" @g : memref<8xf32> = dense<1.0>
func.func private @unknown(memref<8xf32>)
"""
FUNCTION = """\
func.func @{name}(%a: memref<8xf32>, %b: memref<8xf32>, %x: f32, %if: i1) {{
  %n = arith.constant 8 : index
  %t = memref.alloc() : memref<8xf32>
  %u = memref.alloc() : memref<8xf32>
  %g = memref.get_global @g : memref<8xf32>
  %v = memref.cast %t : memref<8xf32> to memref<8xf32>
  %w = arith.select %if, %u, %b : memref<8xf32>
{body}  return
}}
"""
BUFFERS = ("%a", "%b", "%t", "%t", "%u", "%g", "%v", "%w")
STATEMENTS = (
    *[
        "affine.for %i = 0 to %n {{ %e = affine.load {0}[%i] : memref<8xf32> "
        "affine.store %e, {1}[%i] : memref<8xf32> }}"
    ]
    * 3,
    "affine.for %i = 0 to 7 {{ %k = affine.apply #next(%i) "
    "%e = affine.load {0}[%k] : memref<8xf32> affine.store %e, {1}[%i] : memref<8xf32> }}",
    "affine.for %i = 0 to 8 {{ affine.store %x, {0}[%i] : memref<8xf32> }}",
    "affine.store %x, {0}[0] : memref<8xf32>",
    "%y{2} = affine.load {0}[0] : memref<8xf32>",
    "%y{2} = affine.load {0}[0] : memref<8xf32> // affine-lsp: ignore[redundant-load]",
    "scf.execute_region {{ affine.store %x, {0}[0] : memref<8xf32> scf.yield }}",
    "memref.copy {0}, {1} : memref<8xf32> to memref<8xf32>",
    "func.call @unknown({0}) : (memref<8xf32>) -> ()",
    "func.call @helper({0}, {1}, %x, %if) : (memref<8xf32>, memref<8xf32>, f32, i1) -> ()",
    '"other.barrier"() : () -> ()',
)


def statement(random):
    names = *random.choices(BUFFERS, k=2), random.randrange(10**6)
    return f"  {random.choice(STATEMENTS).format(*names)}\n"


def program(random):
    return HEAD + "".join(
        FUNCTION.format(name=name, body="".join(statement(random) for _ in range(length)))
        for name, length in (("helper", 3), ("main", 7))
    )


def random_edit(text, random):
    """Most leave the text valid, so that there is advice to compare."""
    pattern, new = random.choice(
        [
            (r"(?m)^(?=  (?:affine|func|return|%y))", statement(random)),
            (r"(?m)^  (?:affine|func|memref|scf|%y|\").*\n", ""),
            (r"%[abtugvw]\b(?! =|:)", random.choice(BUFFERS)),
            (r"(?<=[ \[])\d\b", str(random.randrange(10))),
            (r"(?m)^  %[ntuvw] = .*\n", ""),
            (r"[{}]|@helper|@g", ""),
        ]
    )
    places = list(re.finditer(pattern, text))
    return Splice(*random.choice(places).span(), new) if places else Splice(0, 0, "\n")


def advice_by_unit(document):
    """Apart from line numbers, which change with any edit above."""
    return {
        unit: [
            (found.code, re.sub(r"lines? \d+", "", found.message), found.span.start - unit.start)
            for found in advice_in(document, unit)
        ]
        for unit in document.units_and_parts()
    }


def check_edit(document, splice):
    before = advice_by_unit(document)
    change = document.edit(splice)
    assert findings_in(document) == findings_in(Document(document.text))
    if not change.everything:
        after = advice_by_unit(document)
        assert {unit for unit in after if after[unit] != before.get(unit)} <= change.stale


@pytest.mark.parametrize("seed", range(8))
def test_advice_follows_edits_and_their_undoing(seed):
    random = Random(seed)
    document = Document(program(random))
    assert any(found.fixable for found in findings_in(document))
    for _ in range(EDITS):
        splice = random_edit(document.text, random)
        old = document.text[splice.start : splice.end]
        check_edit(document, splice)
        if any(found.code in ("syntax-error", "invalid-ir") for found in findings_in(document)):
            check_edit(document, Splice(splice.start, splice.start + len(splice.text), old))


@pytest.mark.parametrize("seed", range(8))
def test_fix_leaves_nothing_stale_and_nothing_to_do(seed):
    text = program(Random(seed))
    document, cold = Document(text), Document(text)
    findings_in(document)
    fix_document(document)
    fix_document(cold)
    assert text != document.text == cold.text
    again = Document(document.text, document.settings)
    assert findings_in(document) == findings_in(again)
    fix_document(again)
    assert again.text == document.text


@pytest.mark.parametrize(
    ("line", "has_many_functions"), [("memref.get_global @bias6", False), ("call @layer6", True)]
)
def test_editing_the_use_of_one_symbol_spares_the_users_of_others(line, has_many_functions):
    document = Document(model_text(500, has_many_functions))
    findings_in(document)
    offset = document.text.index(line) + line.index(" ")
    change = document.edit(Splice(offset, offset, " "))
    assert not change.everything
    assert 0 < len(change.stale) < len(list(document.units())) / 6
    assert findings_in(document) == findings_in(Document(document.text))
