"""Edits leave the user's text alone, settle, and do what their diagnostic says."""

import re
from collections import Counter
from functools import cache

import pytest

from tests.execution import product
from tests.execution.generator.programs import BYSTANDER, program_from_seed

LOAD_CODES = ("forwardable-load", "redundant-load")


def comments(text):
    return set(re.findall(r"// note \d+\.", text))


def line_ends(text):
    return set(re.findall(r"\r\n|\r|\n", text))


def line_of(text, diagnostic):
    return text.split("\n")[diagnostic.start.line - 1]


@pytest.fixture(scope="module")
def fixed():
    programs = {seed: program_from_seed(seed) for seed in range(300, 330)}
    return [(seed, text, product.fix(text)) for seed, text in programs.items()]


@pytest.fixture(scope="module")
def edited(fixed):
    """The label, the text before and the text after, for `fix` and for every action."""
    versions = [(f"seed {seed}: fix", before, after) for seed, before, after in fixed]
    for seed, before, _ in fixed[:15]:
        for edit in product.action_edits(before, limit=8):
            assert not edit.failure, f"seed {seed}: {edit.title}: {edit.failure}"
            versions.append((f"seed {seed}: {edit.title}", before, edit.after or before))
    return [(label, before, after) for label, before, after in versions if before != after]


@pytest.fixture(scope="module")
def quick_fixed():
    programs = {seed: program_from_seed(seed) for seed in range(400, 425)}
    return [
        (f"seed {seed}: {diagnostic.code}, line {diagnostic.start.line}", text, diagnostic, results)
        for seed, text in programs.items()
        for diagnostic, results in product.quick_fixes(text)
    ]


def test_comments_survive(edited):
    assert any(comments(before) for _, before, _ in edited)
    for label, before, after in edited:
        assert comments(after) == comments(before), label


def test_line_ends_survive(edited):
    assert any("\r\n" in before for _, before, _ in edited)
    for label, before, after in edited:
        assert line_ends(after) == line_ends(before), label


def test_an_unrelated_function_and_the_signature_survive_verbatim(edited):
    assert any(BYSTANDER in before for _, before, _ in edited)
    for label, before, after in edited:
        assert re.search(r".*@kernel.*", before)[0] in after, label
        if "@bystander" in before:
            assert BYSTANDER in after.replace("\r\n", "\n"), label


def test_removing_a_load_leaves_unrelated_stores_and_calls_verbatim(quick_fixed):
    removals = [case for case in quick_fixed if case[2].code in LOAD_CODES]
    assert removals
    for label, before, diagnostic, results in removals:
        loaded = re.search(r"%\w+", line_of(before, diagnostic))[0]
        unrelated = Counter(
            line
            for line in before.split("\n")
            if re.search(r"store |call ", line) and loaded not in re.findall(r"%\w+", line)
        )
        for after in results:
            assert not unrelated - Counter(after.split("\n")), label


def test_a_second_fix_changes_nothing(fixed):
    assert any(before != after for _, before, after in fixed)
    for seed, _, after in fixed:
        assert product.fix(after) == after, f"seed {seed}"


def test_a_quick_fix_removes_its_diagnostic(quick_fixed):
    def identity(text, diagnostic):
        """What stays the same when an edit only moves the diagnostic."""
        message = re.sub(r"lines? \d+", "line", diagnostic.message)
        return diagnostic.code, message, line_of(text, diagnostic).strip()

    @cache
    def counts(text):
        return Counter(identity(text, diagnostic) for diagnostic in product.check(text))

    assert quick_fixed
    for label, before, diagnostic, results in quick_fixed:
        assert results, f"{label}: fixable, but no preferred quick fix is on offer"
        wanted = identity(before, diagnostic)
        for after in results:
            assert counts(after)[wanted] < counts(before)[wanted], label
