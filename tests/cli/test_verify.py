import json
from pathlib import Path

import pytest

import affine_lsp
from tests.execution.mlir_tools import OPT, run_tool

EXAMPLES = Path(__file__).parents[2] / "examples"
SWEEP = (EXAMPLES / "sweep.mlir").read_text()
WRONG = SWEEP.replace("%j + 1]", "%j]")
UNKNOWN = SWEEP.replace("  return", '  "npu.wait"() : () -> ()\n  return')


def dump(*sections):
    return "".join(
        f"// -----// IR Dump After {name.title()} ({name}) //----- //\n{text}\n"
        for name, text in sections
    )


@pytest.mark.parametrize(
    ("after", "status", "verdict"),
    [
        (SWEEP.replace("%above, %here", "%here, %above"), 0, "equivalent"),
        (WRONG, 1, "different"),
        ("", 1, "different"),
        (SWEEP.replace("affine.store", "affine.store ("), 1, "different"),
        (UNKNOWN, 3, "unknown"),
    ],
    ids=["commuted", "wrong", "missing", "invalid", "unknown"],
)
def test_the_status_tells_the_verdict(folder, run, after, status, verdict):
    folder("a.mlir", SWEEP)
    done = run("verify", "a.mlir", "-", stdin=after)
    assert (done.status, done.err) == (status, "")
    assert done.out.startswith(f"@sweep: {verdict}: ")


def test_a_function_that_only_the_second_file_has_is_named(folder, run):
    folder("a.mlir", SWEEP)
    folder("b.mlir", SWEEP + "func.func @new() { return }\nfunc.func private @own() { return }\n")
    done = run("verify", "a.mlir", "b.mlir")
    assert (done.status, done.err) == (
        0,
        "warning: @new is not checked, since only b.mlir has it\n",
    )


def test_json_has_both_places_in_files_as_users_save_them(folder, run):
    folder("a.mlir", SWEEP)
    folder("b.mlir", "\ufeff// größe\r\n" + WRONG.replace("\n", "\r\n").rstrip())
    (entry,) = json.loads(run("verify", "a.mlir", "b.mlir", "--format", "json").out)
    assert list(entry) == ["function", "verdict", "message", "before", "after"]
    line = SWEEP[: SWEEP.index("%above =")].count("\n") + 1
    assert entry["before"] == {"line": line, "column": 16}
    assert entry["after"] == {"line": line + 1, "column": 16}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (["absent.mlir", "a.mlir"], "absent.mlir"),
        (["broken.mlir", "a.mlir"], "`%nope` is not defined"),
        (["a.mlir"], "to compare two files, give both"),
        (["-", "-"], "standard input"),
    ],
)
def test_nothing_to_compare_is_one_line_and_status_2(folder, run, files, cause):
    folder("a.mlir", SWEEP)
    folder("broken.mlir", SWEEP.replace("%above, ", "%nope, "))
    done = run("verify", *files)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


def test_a_dump_names_the_first_pass_that_changed_a_result(run):
    text = dump(("first", SWEEP), ("idle", SWEEP), ("bad", WRONG), ("worse", SWEEP))
    done = run("verify", "-", stdin=text)
    assert done.status == 1
    assert done.out.endswith("the first pass to change a result is bad, in @sweep\n")
    assert "first is not checked" in done.err
    found = [(each.pass_name, each.verdict) for each in affine_lsp.verify(text)]
    assert found == [("idle", "equivalent"), ("bad", "different"), ("worse", "different")]


@pytest.mark.mlir
@pytest.mark.parametrize(
    "flags",
    [
        "--mlir-print-ir-after-all",
        "--mlir-print-ir-after-all --mlir-print-ir-before-all",
        "--mlir-print-ir-after-all --mlir-print-ir-module-scope --mlir-disable-threading",
        "--mlir-print-ir-after-all --mlir-print-ir-after-change --mlir-print-ir-before-all",
    ],
)
def test_the_manuals_bad_pass_is_found_in_each_kind_of_dump(flags):
    passes = "canonicalize,affine-loop-unroll-jam{unroll-jam-factor=2},affine-scalrep"
    command = f"{OPT} -pass-pipeline='builtin.module(func.func({passes}))' {flags} 2>&1 >/dev/null"
    text = run_tool(["sh", "-c", command], SWEEP.encode(), 60).decode()
    bad = [each.pass_name for each in affine_lsp.verify(text) if each.verdict != "equivalent"]
    assert bad == ["affine-loop-unroll-jam"]
