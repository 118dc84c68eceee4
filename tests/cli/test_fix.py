import os
import resource
import signal
from pathlib import Path

import pytest

from affine_lsp.cli.files import replace_text
from affine_lsp.cli.terminal import CannotRun
from tests.server import kernels


def as_saved_on_windows(text):
    return "\ufeff// é\r\n" + text.rstrip().replace("\n", "\r\n")


def test_a_file_keeps_its_mode_line_ends_and_links(folder, run):
    real = folder("real/k.mlir", as_saved_on_windows(kernels.REDUNDANT))
    real.chmod(0o640)
    Path("link.mlir").symlink_to(real)
    result = run("fix", "link.mlir")
    summary = "link.mlir: 1 edit: 1 redundant-load. No gain in speed is expected.\n"
    assert (result.status, result.out, result.err) == (0, "", summary + "Fixed link.mlir\n")
    assert real.read_bytes().decode() == as_saved_on_windows(kernels.FORWARDED)
    assert (real.stat().st_mode & 0o777, os.listdir("real")) == (0o640, ["k.mlir"])
    assert Path("link.mlir").is_symlink()

    inode = real.stat().st_ino
    assert run("fix", ".").err == "0 files changed, 1 left unchanged.\n"
    assert real.stat().st_ino == inode


def test_standard_input_comes_back_in_any_locale(run):
    text = as_saved_on_windows(kernels.REDUNDANT + kernels.FUSABLE)
    result = run("fix", "-", "--only", "forward", stdin=text, env={"PYTHONIOENCODING": "ascii"})
    assert result.out == as_saved_on_windows(kernels.FORWARDED + kernels.FUSABLE)


def test_diff_writes_nothing(folder, run):
    text = " ".join(kernels.DEAD_STORE.rsplit("\n", 2)).rstrip()
    path = folder("k.mlir", text)
    assert run("fix", "--diff", "k.mlir").out.splitlines() == [
        "--- k.mlir",
        "+++ k.mlir",
        "@@ -1,4 +1,3 @@",
        " func.func @overwrite(%a: memref<8xf32>, %x: f32, %y: f32) {",
        "-  affine.store %x, %a[0] : memref<8xf32>",
        "   affine.store %y, %a[0] : memref<8xf32>",
        "   return }",
        "\\ No newline at end of file",
    ]
    assert path.read_text() == text


def test_a_section_with_errors_is_left_and_named(folder, run):
    path = folder("k.mlir", f"{kernels.BROKEN}// -----\n{kernels.REDUNDANT}")
    result = run("fix", "k.mlir")
    assert path.read_text() == f"{kernels.BROKEN}// -----\n{kernels.FORWARDED}"
    assert "k.mlir: lines 1 to 9 were left untouched because they have errors" in result.err


def test_a_full_disk_leaves_each_file_whole(folder, run):
    padding = "// padding\n" * 200
    large, small = (
        folder("a.mlir", kernels.REDUNDANT + padding),
        folder("b.mlir", kernels.REDUNDANT),
    )
    result = run(
        "fix",
        ".",
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert "a.mlir: cannot write (File too large); the file is unchanged" in result.err
    assert (large.read_text(), small.read_text()) == (
        kernels.REDUNDANT + padding,
        kernels.FORWARDED,
    )
    assert (result.status, sorted(os.listdir())) == (2, ["a.mlir", "b.mlir"])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(
    folder, monkeypatch, request, how
):
    earlier = signal.signal(how, lambda *_: pytest.fail("the signal would have ended the command"))
    request.addfinalizer(lambda: signal.signal(how, earlier))
    path = folder("k.mlir", "old")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(how))
    with pytest.raises(KeyboardInterrupt):
        replace_text("k.mlir", "old", "new")
    assert (path.read_text(), os.listdir()) == ("old", ["k.mlir"])


def test_a_file_that_was_saved_meanwhile_is_not_overwritten(folder):
    path = folder("k.mlir", "newer")
    with pytest.raises(CannotRun, match="changed while the command ran"):
        replace_text("k.mlir", "old", "new")
    assert path.read_text() == "newer"


def test_an_empty_list_of_kinds_allows_no_edit(folder, run):
    path = folder("k.mlir", kernels.REDUNDANT)
    assert (run("fix", "--only", "", "k.mlir").status, path.read_text()) == (2, kernels.REDUNDANT)
