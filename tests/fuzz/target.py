"""What the fuzzer does with one input."""

from contextlib import suppress
from pathlib import Path
from random import Random

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.navigation.completion import completions_at
from affine_lsp.features.navigation.describing import describe_at
from affine_lsp.features.navigation.highlighting import tokens_in
from affine_lsp.features.navigation.outline import folds, outline, selection_spans
from affine_lsp.features.navigation.references import occurrences_at, rename
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from tests.syntax.consistency import (
    check_coverage,
    check_edit,
    check_trial,
    disjoint,
    random_splice,
)
from tests.syntax.reading import findings_of


def seeds():
    tests = Path(__file__).parent.parent
    for pattern in ("syntax/*/*.mlir", "ir/verifier/*.mlir"):
        for path in sorted(tests.glob(pattern)):
            for section in path.read_bytes().split(b"// -----"):
                yield section + b"\xff0"


def navigate(document, offset):
    occurrences_at(document, offset)
    describe_at(document, offset)
    completions_at(document, offset)
    selection_spans(document, offset)
    with suppress(EditRefused):
        rename(document, offset, "renamed")


def exercise(data):
    source, _, choices = data.partition(b"\xff")
    document, random = Document(source.decode(errors="replace")), Random(choices)
    check_coverage(document)
    if random.random() < 0.7:
        check_edit(document, random_splice(document.text, random))
    else:
        splices = disjoint([random_splice(document.text, random) for _ in range(2)])
        check_trial(document, splices, keep=random.random() < 0.5)
    for finding in findings_of(document):
        is_reported(document, finding.code, finding.span)
    outline(document)
    folds(document)
    tokens = list(tokens_in(document, 0, len(document.text)))
    navigate(document, random.randint(0, len(document.text)))
    if tokens:
        navigate(document, random.choice(tokens).span.end)
