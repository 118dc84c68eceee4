"""Which files a command reads, which it may rewrite, and what a rewritten file keeps."""

import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.cli.files import replace_text
from affine_lsp.cli.folders import find_files
from affine_lsp.cli.options import more_careful, settings_of
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.settings import Settings
from tests.server import kernels

RUN = "// RUN: mlir-opt %s -affine-scalrep | FileCheck %s\n"
HEADER = "// -----// IR Dump After CSE (cse) //----- //\n"
HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
ACL = "system.posix_acl_access"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="ACLs are kept on Linux only")


def acl_with_reader(user):
    """Returns Linux's encoding of `user::rw-,user:USER:r--,group::---,mask::r--,other::---`."""
    entries = [(1, 6, -1), (2, 4, user), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


@pytest.mark.parametrize("command", ["fix", "optimize"])
def test_a_dump_is_never_rewritten_and_a_lit_test_only_when_named(folder, run, command):
    dump = folder("dump.mlir", HEADER + kernels.REDUNDANT)
    named, found = (folder(name, RUN + kernels.REDUNDANT) for name in ("t/a.mlir", "t/b.mlir"))
    result = run(command, "-j1", "dump.mlir", "t", "./t/a.mlir")
    assert dump.read_text() == HEADER + kernels.REDUNDANT
    assert found.read_text() == RUN + kernels.REDUNDANT
    assert named.read_text() == RUN + kernels.FORWARDED
    assert result.status == 0
    assert "dump.mlir: it is an IR dump" in result.err
    assert "t/b.mlir: it is a lit test" in result.err


def test_a_hook_leaves_the_lit_tests_that_it_names(folder, run):
    test, kernel = folder("t.mlir", RUN + kernels.REDUNDANT), folder("k.mlir", kernels.REDUNDANT)
    entry = re.search("entry: affine-lsp (fix.*)", HOOKS.read_text())[1]
    run(*entry.split(), "-j1", "t.mlir", "k.mlir")
    run("fix", "t.mlir", env={"PRE_COMMIT": "1"})
    assert (test.read_text(), kernel.read_text()) == (RUN + kernels.REDUNDANT, kernels.FORWARDED)


def test_check_calls_nothing_fixable_that_fix_would_leave(folder, run):
    for name, top in [("dump", HEADER), ("kernel", ""), ("test", RUN)]:
        folder(f"{name}.mlir", top + kernels.REDUNDANT)
    found = json.loads(run("check", ".", "-j1", "--format", "json").out)
    assert [entry["fixable"] for entry in found] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("\ufeff" + HEADER, "IR dump"),
        ("k.mlir:1:1: remark: x\r\n" + HEADER, "IR dump"),
        ("// *** IR Dump After CSE ***\n", "IR dump"),
        ("// -----// IR Dump Before CSEPass: cse //----- //\n", "IR dump"),
        ("\ufeff// Licence\r\n\t//RUN: true", "lit test"),
        (f"{RUN}// CHECK: {HEADER}", "lit test"),
        ("// DRY RUN: no IR Dump After this\n", None),
    ],
)
def test_dumps_and_lit_tests_are_known_in_every_spelling(text, kind):
    reason = Protection().reason_to_leave("k.mlir", text)
    assert kind in reason if kind else reason is None


@pytest.mark.parametrize("is_repository", [False, True])
def test_a_folder_means_what_git_would_track(folder, is_repository):
    folder(".gitignore", "*.mlir\n")  # This one is above the project.
    folder("p/.gitignore", "build/\n*.gen.mlir\n[malformed\n")
    folder("p/a/.gitignore", "!kept.gen.mlir\n")
    folder("p/.ignore", "k.mlir\n")
    tracked = ["p/a/k.mlir", "p/a/kept.gen.mlir", "p/\udcff.mlir"]
    for name in [*tracked, "p/build/k.mlir", "p/.venv/k.mlir", "p/a/x.gen.mlir", "out/k.mlir"]:
        folder(name, "")
    for link, target in [("out.mlir", "../out/k.mlir"), ("out", "../out"), ("0.mlir", "a/k.mlir")]:
        Path("p", link).symlink_to(target)
    if is_repository:
        subprocess.run(["git", "init", "-q", "p"], check=True)
        folder("p/.git/info/exclude", "mine.mlir\n")
        folder("p/a/mine.mlir", "")
        assert find_files(["p/a"]) == tracked[:2]
    assert find_files(["p"]) == tracked
    assert find_files(["p/build", "p/.venv"]) == ["p/build/k.mlir", "p/.venv/k.mlir"]
    assert find_files(["p/out", "p/a/x.gen.mlir"]) == ["p/out/k.mlir", "p/a/x.gen.mlir"]


def test_a_read_only_file_is_left_even_by_root(folder):
    path = folder("k.mlir", "old")
    path.chmod(0o444)
    with pytest.raises(CannotRun, match="read-only"):
        replace_text("k.mlir", "old", "new")
    assert path.read_text() == "old"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to any group")
def test_a_file_keeps_its_group_or_is_left(folder, monkeypatch):
    def refuse(*_):
        raise PermissionError

    path = folder("k.mlir", "old")
    os.chown(path, 1234, 5678)
    replace_text("k.mlir", "old", "new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)
    monkeypatch.setattr(os, "fchown", refuse)
    with pytest.raises(CannotRun, match="would lose its group"):
        replace_text("k.mlir", "new", "newer")
    assert (path.read_text(), os.listdir()) == ("new", ["k.mlir"])


@on_linux
def test_a_file_keeps_its_acl_and_gains_none_from_its_folder(folder):
    shared, plain = folder("shared.mlir", "old"), folder("plain.mlir", "old")
    os.setxattr(shared, ACL, acl_with_reader(1234))
    os.setxattr(".", "system.posix_acl_default", acl_with_reader(5678))
    for path in (shared, plain):
        replace_text(str(path), "old", "new")
    assert os.getxattr(shared, ACL) == acl_with_reader(1234)
    assert ACL not in os.listxattr(plain)


@on_linux
def test_a_file_that_would_lose_its_acl_is_left(folder, monkeypatch):
    def refuse(*_):
        raise PermissionError

    path = folder("k.mlir", "old")
    os.setxattr(path, ACL, acl_with_reader(1234))
    monkeypatch.setattr(os, "setxattr", refuse)
    with pytest.raises(CannotRun, match="would lose its ACL"):
        replace_text("k.mlir", "old", "new")
    assert (path.read_text(), os.listdir()) == ("old", ["k.mlir"])


def test_settings_come_from_beside_the_real_file(folder):
    folder("real/affine-lsp.toml", 'pure-ops = ["real.*"]\n')
    folder("links/affine-lsp.toml", 'pure-ops = ["link.*"]\n')
    Path("links/k.mlir").symlink_to(folder("real/k.mlir", ""))
    assert settings_of("links/k.mlir", {}).pure_ops == ("real.*",)


def test_two_files_share_only_what_both_assume():
    bold = Settings(assume_distinct_arguments=True, pure_ops=("npu.*", "a.b", "c.?"))
    wary = Settings(assume_distinct_arguments=False, pure_ops=("npu.add", "c.*"))
    for pair in [(bold, wary), (wary, bold)]:
        careful = more_careful(*pair)
        assert (careful.assume_distinct_arguments, careful.pure_ops) == (False, ("npu.add",))


def test_verify_takes_the_more_careful_settings_of_its_two_files(folder, run):
    folder("wary/affine-lsp.toml", "assume-distinct-arguments = false\n")
    folder("bold/affine-lsp.toml", "assume-distinct-arguments = true\n")
    folder("wary/k.mlir", kernels.NEEDS_DISTINCT)
    folder("bold/k.mlir", affine_lsp.fix(kernels.NEEDS_DISTINCT, {"assumeDistinctArguments": True}))
    assert run("verify", "bold/k.mlir", "wary/k.mlir").status in (1, 3)
    assert run("verify", "bold/k.mlir", "wary/k.mlir", "--assume-distinct-arguments").status == 0
