"""What holds for every result in `rewrites/optimize/`, beyond its text."""

import re

import pytest

from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.transforming.recipes import apply_recipe, parse_recipe
from affine_lsp.ir.document import Document
from tests.permissive import PERMISSIVE
from tests.test_findings import settings_in
from tests.test_rewrites import FIXTURES, requests

_NUMBERING = re.compile(r"_\d+\b")


def recorded_results():
    for path in (each for each in FIXTURES if each.parent.name == "optimize"):
        before, [(_, _, recorded), *_] = requests(path)
        lines = recorded.splitlines(keepends=True)
        steps = [line[3:].partition(": ")[0] for line in lines if line.startswith("// @")]
        if steps:
            yield pytest.param(before, "\n".join(steps), "".join(lines[len(steps) :]), id=path.stem)


each_result = pytest.mark.parametrize(("before", "recipe", "after"), list(recorded_results()))


@each_result
def test_the_steps_replay_to_the_same_code(before, recipe, after):
    """A recipe may write two plans in a row as one, and then numbers new names differently."""
    document = Document(before, settings_in(before, PERMISSIVE))
    apply_recipe(document, parse_recipe(recipe))
    assert _NUMBERING.sub("", document.text) == _NUMBERING.sub("", after)


@each_result
def test_a_second_run_changes_nothing(before, recipe, after):
    document = Document(after, settings_in(before, PERMISSIVE))
    assert not optimize_document(document).entries
