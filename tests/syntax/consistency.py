"""What must hold for any text and any edit. The property tests and the fuzzer both check it."""

from affine_lsp.features.errors import own_errors_in
from affine_lsp.ir.document import Document
from affine_lsp.syntax.lexemes import next_code
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Splice, apply_splices
from tests.syntax.reading import findings_of

SNIPPETS = (
    *'{ } ( ) [ ] < > , : = -> " // % %i %v @f ^bb1: #next !grid x 0 f32 index else loc('.split(),
    *("", " ", "\t", "\n", "\r\n", "\r", "\f", "\0", "\ufeff", "é😀", "\n}\n", "{-#", "#-}"),
    "\n// -----\n",
    "// split-input-file\n",
    "\nreturn\n",
    "\n#next = affine_map<(d0) -> (d0, d0)>\n",
    "\n!grid = f32\n",
    "\n  %third = arith.constant 1 : i32\n",
    "\n    affine.for %k = 0 to 4 {\n",
    "\nfunc.func @blur() {\n",
    "\nmodule {\n",
    "\n  other.op %x {\n  }\n",
)


def random_splice(text, random):
    start = random.randint(0, len(text))
    if random.random() < 0.4:
        start = text.rfind("\n", 0, start) + random.randint(0, 1) * ("\n" in text[:start])
        start = max(start, 0)
    end = min(start + random.choice((0, 0, 0, 1, 1, 2, 10, 80)), len(text))
    copied = random.randint(0, len(text))
    return Splice(start, end, random.choice((*SNIPPETS, *[text[copied : copied + 60]] * 4)))


def check_coverage(document):
    """Units lie in order, and only white space and comments lie between them."""
    tree, text = document.tree, document.tree.text
    assert [s.start for s in tree.sections] == [0, *(s.end for s in tree.sections[:-1])]
    assert tree.sections[-1].end == len(text)
    for body in tree.bodies():
        at = body.start
        for unit in body.units:
            assert next_code(text, at, body.end) == unit.start < unit.end <= body.end
            assert not unit.inner or unit.start < unit.inner.start <= unit.inner.end <= unit.end
            at = unit.end
        assert next_code(text, at, body.end) == body.end
    for finding in findings_of(document):
        assert 0 <= finding.span.start <= finding.span.end <= len(document.text)


def _meaning(op):
    uses = [(use.span, use.value.span, use.type, use.value.type) for use in op.uses]
    return op.name, op.span, op.is_broken, op.symbol, list(op.result_types), uses


def snapshot(document):
    units = [
        (unit.kind, unit.name, unit.start, unit.end, unit.defines)
        for unit in document.units_and_parts()
    ]
    ops = [_meaning(op) for nest in document.nests() for op in nest.walk()]
    return document.text, units, ops, findings_of(document)


def check_fresh(document):
    assert snapshot(document) == snapshot(Document(document.text))
    assert document.lines.starts == LineIndex(document.text).starts


def _findings_by_unit(document):
    by_unit = {unit: [] for unit in document.units_and_parts()}
    for unit, found in by_unit.items():
        found += [
            (f.code, f.message, f.span.start - unit.start) for f in own_errors_in(document, unit)
        ]
    return by_unit


def check_edit(document, splice):
    """The edit gives what a fresh reading gives, and names every unit whose findings it changes."""
    expected, before = apply_splices(document.text, [splice]), _findings_by_unit(document)
    change = document.edit(splice)
    assert document.text == expected
    check_fresh(document)
    if not change.everything:
        after = _findings_by_unit(document)
        assert change.removed == before.keys() - after.keys()
        assert {unit for unit in after if after[unit] != before.get(unit)} <= change.stale
    return change


def check_trial(document, splices, keep):
    before, expected = snapshot(document), apply_splices(document.text, splices)
    with document.trial(splices) as trial:
        assert document.text == expected
        check_fresh(document)
        trial.keep = keep
    if keep:
        assert document.text == expected
    else:
        assert snapshot(document) == before
    check_fresh(document)


def disjoint(splices):
    kept = []
    for splice in sorted(splices):
        if not kept or kept[-1].end < splice.start:
            kept.append(splice)
    return kept
