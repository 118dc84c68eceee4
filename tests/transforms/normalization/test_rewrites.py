"""Each `rewrites/NAME.mlir` becomes `NAME.after.mlir`, which computes the same."""

import pytest

from affine_lsp.ir.document import Document
from tests.execution.interface import ENTRY, entry_parameters
from tests.execution.mlir_tools import mlir_opt
from tests.execution.runner import difference, problem_with, run_programs
from tests.transforms.normalization.support import FOLDER, SETTINGS, findings_of, normalized

PAIRS = {
    path.name.split(".")[0]: (path.with_name(path.name.replace(".after", "")).read_text(), after)
    for path in sorted((FOLDER / "rewrites").glob("*.after.mlir"))
    for after in [path.read_text()]
}
NOT_MLIR_22 = ("spelling_", "downstream_custom", "downstream_results")
CURRENT = [name for name in PAIRS if not name.startswith(NOT_MLIR_22)]
RUNNABLE = [name for name in PAIRS if "@run(" in PAIRS[name][0]]
PARAMETERS = ", ".join(f"{name}: {kind}" for name, kind in entry_parameters("i32").items())
CALLER = f"""
func.func @{ENTRY}({PARAMETERS}) {{
  call @run(%x, %A, %n, %flag) : (memref<12xi32>, memref<6x6xi32>, index, i1) -> ()
  return
}}
"""


def as_generic(text):
    return mlir_opt(text, ["--allow-unregistered-dialect", "--mlir-print-op-generic"]).decode()


@pytest.mark.parametrize("name", PAIRS)
def test_rewrite(name):
    before, after = PAIRS[name]
    assert before != after
    assert normalized(before) == after
    assert not any(finding.fixable for finding in findings_of(Document(after, SETTINGS)))


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t"),
        lambda text: text.rstrip() + " // naïve 😀",
    ],
    ids=["crlf", "bom", "tabs", "no-final-newline"],
)
def test_the_way_a_file_is_saved_survives(name, saved):
    before, after = PAIRS[name]
    assert normalized(saved(before)) == saved(after)


@pytest.mark.mlir
@pytest.mark.parametrize("name", CURRENT)
def test_the_generic_form_is_normalized_as_far(name):
    before, after = map(as_generic, PAIRS[name])
    rewritten = as_generic(normalized(before))
    assert rewritten.count("memref<") == after.count("memref<")
    assert len(findings_of(Document(rewritten))) == len(findings_of(Document(after)))


@pytest.mark.mlir
def test_results_stay_the_same():
    programs = {name: PAIRS[name][0] + CALLER for name in RUNNABLE}
    edits = [(name, normalized(text)) for name, text in programs.items()]
    edits += [(name, normalized(as_generic(text))) for name, text in programs.items()]
    # The runner wants one module's worth of functions, as the custom form lists them.
    printed = (mlir_opt(text, ["--mlir-print-local-scope"]).decode() for _, text in edits)
    bodies = [text.strip().removeprefix("module {").removesuffix("}") for text in printed]
    outputs = run_programs([*programs.values(), *bodies])
    for (name, _), body in zip(edits, bodies):
        expected = outputs[programs[name]]
        assert problem_with(expected) is None, name
        assert difference(expected, outputs[body], aliased=True) is None, name
