"""Edits leave the user's text alone, settle, and do what their diagnostic says."""

import re
from collections import Counter

from tests.execution import product
from tests.execution.generator.programs import BYSTANDER, program_from_seed

LOAD_CODES = ("forwardable-load", "redundant-load")


def comments(text):
    return set(re.findall(r"// note \d+\.", text))


def line_ends(text):
    return set(re.findall(r"\r\n|\r|\n", text))


def line_of(text, diagnostic):
    return text.split("\n")[diagnostic.start.line - 1]


def assert_rest_survives(label, before, after):
    assert comments(after) == comments(before), label
    assert line_ends(after) == line_ends(before), label
    assert re.search(r".*@kernel.*", before)[0] in after, label
    if "@bystander" in before:
        assert BYSTANDER in after.replace("\r\n", "\n"), label


def test_fix_leaves_the_rest_verbatim_and_a_second_one_changes_nothing():
    edited = []
    for seed in range(300, 320):
        before = program_from_seed(seed)
        after = product.fix(before)
        assert_rest_survives(f"seed {seed}", before, after)
        assert product.fix(after) == after, f"seed {seed}"
        edited += [before] * (after != before)
    assert any(map(comments, edited))
    assert any("\r\n" in text for text in edited)
    assert any(BYSTANDER in text for text in edited)


def test_actions_leave_comments_line_ends_the_signature_and_other_functions_verbatim():
    edited = []
    for seed in range(300, 310):
        before = program_from_seed(seed)
        for edit in product.action_edits(before, limit=8):
            assert not edit.failure, f"seed {seed}: {edit.title}: {edit.failure}"
            assert_rest_survives(f"seed {seed}: {edit.title}", before, edit.after or before)
            edited += [before] * bool(edit.after)
    assert any(map(comments, edited))


def identity(text, diagnostic):
    """What stays the same when an edit only moves the diagnostic."""
    message = re.sub(r"lines? \d+", "line", diagnostic.message)
    return diagnostic.code, message, line_of(text, diagnostic).strip()


def identities_in(text):
    return Counter(identity(text, diagnostic) for diagnostic in product.check(text))


def unrelated_stores_and_calls(text, diagnostic):
    loaded = re.search(r"%\w+", line_of(text, diagnostic))[0]
    return Counter(
        line
        for line in text.split("\n")
        if re.search(r"store |call ", line) and loaded not in re.findall(r"%\w+", line)
    )


def test_a_quick_fix_removes_its_diagnostic_and_no_unrelated_store_or_call():
    codes = set()
    for seed in range(400, 415):
        before = program_from_seed(seed)
        found = identities_in(before)
        for diagnostic, results in product.quick_fixes(before):
            label = f"seed {seed}: {diagnostic.code}, line {diagnostic.start.line}"
            assert results, f"{label}: fixable, but no preferred quick fix is on offer"
            wanted = identity(before, diagnostic)
            codes.add(diagnostic.code)
            for after in results:
                assert identities_in(after)[wanted] < found[wanted], label
                if diagnostic.code in LOAD_CODES:
                    unrelated = unrelated_stores_and_calls(before, diagnostic)
                    assert not unrelated - Counter(after.split("\n")), label
    assert codes >= {*LOAD_CODES, "fusable-loops"}
