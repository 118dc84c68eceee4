"""Each file in `rewrites/` holds a program, a line that says what to do, and what comes of it.

    // ===== fix: fuse, forward         the text after `fix --only ...`
    // ===== optimize: all             the steps of `optimize`, and its text
    // ===== line 7: Hoist the load     the text after the action whose title has those words
    // ===== lines 3-9: Fuse            the same, for a selection
    // ===== steps: 3 skew=1, 3 tile=4  the text after `transform` with each line and step

Below that line stand the action's title and its result, or the reason why it is disabled, or
`not offered`. `UPDATE_FIXTURES=1 pytest` rewrites them; read the diff. Arguments are taken to be
distinct, and signatures may change, unless a `// set: key = value` line says otherwise.
"""

import os
import re
from pathlib import Path

import pytest

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.actions import actions_in
from affine_lsp.features.fixing import fix_document
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.transforming.single_step import transform_document
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from affine_lsp.transforms.steps.catalogue import parse_step
from affine_lsp.transforms.steps.paths import parse_loop_name
from tests.execution.fixtures import same_results
from tests.execution.mlir_tools import mlir_opt_each, run_tool
from tests.permissive import PERMISSIVE
from tests.test_findings import settings_in

FIXTURES = sorted((Path(__file__).parent / "rewrites").rglob("*.mlir"))
_REQUEST = re.compile(
    r"^(// ===== (?:fix|optimize|steps|lines? (\d+)(?:-(\d+))?): (.*)\n)", re.MULTILINE
)
_HEADING = re.compile(r"\A(?://.*\n|\n)*")
each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda p: f"{p.parent.name}/{p.stem}")


def transformed(document, steps):
    heading = ""
    for line, step in (each.split() for each in steps.split(", ")):
        try:
            heading += (
                f"// {transform_document(document, parse_loop_name(line), parse_step(step))}\n"
            )
        except EditRefused as refusal:
            return f"{heading}// refused: {refusal}\n", None
    return heading, document.text


def optimized(document):
    text, account = document.text, optimize_document(document)
    assert not account.notes
    steps = (f"{entry.loop} {entry.step}: {entry.reason}" for entry in account.entries)
    heading = "".join(f"// {step.strip()}\n" for step in steps)
    return (heading, document.text) if document.text != text else ("// unchanged\n", None)


def outcome(text, first, last, words):
    """A heading, and the new text."""
    document = Document(text, settings_in(text.replace("\r", ""), PERMISSIVE))
    if not first and words[0] in "0123456789@%":
        return transformed(document, words)
    if not first and words == "all":
        return optimized(document)
    if not first:
        assert not fix_document(document, words.split(", "))
        return ("", document.text) if document.text != text else ("// unchanged\n", None)
    start, end = (document.lines.starts[int(line) - 1] for line in (first, last or first))
    end += len(document.lines.line_text(int(last) - 1)) if last else 0
    for action in actions_in(document, start, end):
        if words in action.title:
            if action.disabled:
                return f"// disabled: {action.disabled}\n", None
            heading = f"// {action.kind}{', preferred' * action.preferred}: {action.title}\n"
            return heading, apply_splices(text, action.splices())
    return "// not offered\n", None


def requests(path):
    """Returns the program, and for each request its line, its parts and the recorded outcome."""
    before, *rest = _REQUEST.split(path.read_text(encoding="utf-8"))
    assert rest
    return before, [
        (rest[at], rest[at + 1 : at + 4], rest[at + 4]) for at in range(0, len(rest), 5)
    ]


@each_fixture
def test_text(path):
    """This ties the product to the recorded outcomes, so the other tests only read those."""
    expected, (before, asked) = path.read_text(encoding="utf-8"), requests(path)
    actual = before
    for line, request, _ in asked:
        heading, after = outcome(before, *request)
        actual += line + heading + (after or "")
    if os.environ.get("UPDATE_FIXTURES"):
        path.write_text(actual, encoding="utf-8")
    assert actual == expected


def restyled(text):
    tabbed = re.sub(r"(?m)^(  )+", lambda found: "\t" * (len(found[0]) // 2), text)
    return tabbed.replace("\n", "\r\n")


@each_fixture
def test_crlf_and_tabs_give_the_same_edit(path):
    before, asked = requests(path)
    for _, request, recorded in asked:
        heading, after = outcome(restyled(before), *request)
        assert restyled(heading) + (after or "") == restyled(recorded)


@pytest.mark.mlir
@each_fixture
def test_results(path):
    """A program without a `@kernel` cannot be run, and is only verified."""
    before, asked = requests(path)
    code = (_HEADING.sub("", recorded) for _, _, recorded in asked)
    afters = list(dict.fromkeys(filter(None, code)))
    if "// legacy" in before:
        for text in (before, *afters):
            assert run_tool(["mlir-opt-13"], text.encode(), 60)
        return
    if "@kernel" in before or '"kernel"' in before:
        same_results(before, afters)
    else:
        assert all(mlir_opt_each([before, *afters], ["--allow-unregistered-dialect"]))
