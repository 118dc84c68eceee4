"""Headless Neovim, set up with the very lines that the manual gives."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.editors.programs import ENVIRONMENT, EXTENSION, ROOT, require

pytestmark = pytest.mark.editor

TYPED = "// café 🙂\n"
# Neovim counts columns in bytes. Here both the load and its use follow non-ASCII text.
KERNEL = """\
func.func @square(%a: memref<8xf32>, %v: f32) -> f32 {
  affine.store %v, %a[0] {note = "größe 🙂"} : memref<8xf32> \
%x = affine.load %a[0] : memref<8xf32> %z = arith.mulf %x, %v : f32
  return %z : f32
}
"""


def fix_in_neovim(folder, text, code):
    require("nvim")
    manual = (ROOT / "docs/editors.md").read_text(encoding="utf-8")
    setup, path = folder / "init.lua", folder / "größe 1.mlir"
    setup.write_text(re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    path.write_bytes(text.encode())
    script = Path(__file__).with_name("neovim.lua")
    homes = {f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    done = subprocess.run(
        ["nvim", "--headless", "-u", setup, "-l", script, path, code],
        env=ENVIRONMENT | homes,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), path.read_bytes().decode()


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_forwarding_after_non_ascii_text(tmp_path, start, line_end):
    text = start + KERNEL.replace("\n", line_end)
    seen, saved = fix_in_neovim(tmp_path, text, "forwardable-load")
    assert (seen["encoding"], seen["marked"]) == ("utf-8", "affine.load")
    assert "`%v`" in seen["hover"]
    expected = (
        KERNEL.replace("  affine.store", f"{TYPED}  affine.store")
        .replace(" %x = affine.load %a[0] : memref<8xf32>", "")
        .replace("mulf %x", "mulf %v")
    )
    assert saved == start + expected.replace("\n", line_end)


def kernel(name):
    return (EXTENSION / "test/kernels" / name).read_text(encoding="utf-8")


def test_fusion(tmp_path):
    seen, saved = fix_in_neovim(tmp_path, kernel("fuse.mlir"), "fusable-loops")
    assert seen["marked"] == "affine.for"
    assert saved.count("affine.for") == 1
    assert saved.count("{llvm.noalias}") == 2
    assert TYPED in saved
    assert "// ×2 🙂\n" in saved


def test_normalization(tmp_path):
    _, saved = fix_in_neovim(tmp_path, kernel("normalize.mlir"), "normalizable-memref")
    assert "%tiles[%i floordiv 4, %i mod 4] : memref<4x4xf32>" in saved
