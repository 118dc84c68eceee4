import json

import pytest

from affine_lsp.features.reference import explain_code
from tests.server import kernels

SHIFTED = kernels.FORWARDED.replace("%b[%i]", "%a[%i + 1]").replace("0 to 8", "0 to 7")


def test_a_line_alone_means_the_op_that_starts_on_it(folder, run):
    folder("a:b.mlir", kernels.FUSABLE)
    by_line, on_name, on_value = (run("explain", f"a:b.mlir:{at}") for at in ("9", "9:10", "9:5"))
    assert by_line == on_name != on_value
    assert "line 6" in by_line.out


def test_a_code_is_explained(run):
    assert run("explain", "dead-store").out.strip() == explain_code("dead-store").strip()


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ("k.mlir:11", "k.mlir has 10 lines; there is no line 11"),
        ("k.mlir:9:40", "line 9 of k.mlir has 8 columns; there is no column 40"),
        ("k.mlir:1", "k.mlir:1: no op, value or alias to explain here"),
        ("k.mlir", "expected FILE:LINE[:COLUMN] or a diagnostic code, found `k.mlir`"),
        ("dead-stores", "unknown diagnostic code `dead-stores`; did you mean `dead-store`?"),
    ],
)
def test_what_cannot_be_explained(folder, run, subject, message):
    folder("k.mlir", "// A kernel.\n" + kernels.REDUNDANT)
    result = run("explain", subject)
    assert (result.status, result.out, result.err) == (2, "", f"error: {message}\n")


def test_deps_in_each_format(folder, run):
    folder("k.mlir", SHIFTED)
    report = json.loads(run("deps", "k.mlir", "--format", "json").out)
    (dependence,) = report["dependences"]
    assert (dependence["kind"], dependence["distance"]) == ("flow", [[1, 1]])
    assert report["loops"] == [{"function": "square", "line": 2, "column": 3, "parallel": False}]
    assert "read after write" in run("deps", "k.mlir").out
    assert run("deps", "k.mlir", "--format", "dot").out.startswith("digraph")


def test_deps_of_a_folder_names_each_file_and_warns_of_errors(folder, run):
    folder("all/a.mlir", SHIFTED)
    folder("all/b.mlir", kernels.BROKEN)
    result = run("deps", "all", "--format", "json")
    assert [row["path"] for row in json.loads(result.out)["dependences"]] == ["all/a.mlir"]
    assert result.err.startswith("warning: all/b.mlir:5:25: ")
