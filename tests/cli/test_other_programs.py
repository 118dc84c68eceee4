"""Output that other programs read: patches, and SARIF."""

import json
import shutil
import subprocess

import pytest

from tests.server import kernels

NAMES = ["my kernels/a b.mlir", 'größe "2"\t\\.mlir', " lead.mlir", "deep/absolute.mlir"]


def apply(command, patch):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on PATH")
    subprocess.run(command, input=patch.encode(), check=True, capture_output=True)


@pytest.mark.parametrize("command", [["patch", "-p0", "--batch"], ["git", "apply", "-p0"]])
def test_a_diff_applies_however_its_files_were_named(folder, run, tmp_path, command):
    paths = [folder(name, kernels.REDUNDANT) for name in (*NAMES, "real/one.mlir", "real/two.mlir")]
    (tmp_path / "link.mlir").symlink_to("real/one.mlir")
    (tmp_path / "linked").symlink_to("real")
    given = [*NAMES[:3], str(paths[3]), "link.mlir", "deep/../linked/two.mlir"]
    apply(command, run("fix", "--diff", *given).out)
    assert [path.read_text() for path in paths] == [kernels.FORWARDED] * len(paths)
    assert (tmp_path / "link.mlir").is_symlink()


def test_a_diff_of_a_file_elsewhere_says_how_to_apply_it(folder, run):
    path = folder("k.mlir", kernels.REDUNDANT)
    result = run("fix", "--diff", "../k.mlir", cwd=folder("inner/empty", "").parent)
    apply(result.err.split("`")[1].split(), result.out)
    assert path.read_text() == kernels.FORWARDED


def test_sarif_reads_as_the_text_does_and_names_the_real_file(folder, run, tmp_path):
    folder("real/k.mlir", kernels.OUT_OF_BOUNDS + kernels.DEAD_STORE)
    (tmp_path / "a.mlir").symlink_to("real/k.mlir")
    (log,) = json.loads(run("check", ".", "--format", "sarif").out)["runs"]
    messages = [found["message"] for found in json.loads(run("check", ".", "--format", "json").out)]
    assert "[" in messages[0]
    assert [result["message"]["text"] for result in log["results"]] == messages
    places = [result["locations"][0]["physicalLocation"] for result in log["results"]]
    assert {place["artifactLocation"]["uri"] for place in places} == {"real/k.mlir"}
    assert all(rule["fullDescription"]["text"] for rule in log["tool"]["driver"]["rules"])
    assert run("check", "a.mlir", "--format", "github").out.startswith("::warning file=real/k.mlir")


def test_text_from_the_file_makes_no_link_in_sarif(folder, run):
    folder("k.mlir", 'func.func @f() {\n  call @"[a](1){0}"() : () -> ()\n  return\n}\n')
    (log,) = json.loads(run("check", ".", "--format", "sarif").out)["runs"]
    assert "[a] (1){{0}}" in log["results"][0]["message"]["text"]
