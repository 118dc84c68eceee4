"""Finds the three LLVM programs that turn MLIR into machine code."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from affine_lsp.measure.errors import BenchError

VARIABLE = "AFFINE_LSP_LLVM_BIN"
_TOOLS = ("mlir-opt", "mlir-translate", "clang")
_VERSIONED = re.compile(r"(?:mlir-opt|mlir-translate|clang)-([0-9]+)")
_ADVICE = (
    "install MLIR and clang (Debian: `apt install mlir-22-tools clang-22`; macOS: `brew install "
    f"llvm`), or name their folder with --llvm-bin or {VARIABLE}"
)


@dataclass(frozen=True)
class Toolchain:
    mlir_opt: Path
    mlir_translate: Path
    clang: Path

    @property
    def runtime_libraries(self) -> list[Path]:
        """Finds the libraries that lowered code may call, for printing and for 16-bit floats."""
        folder = self.mlir_opt.resolve().parent.parent / "lib"
        found = (
            # The pattern matches `.so` and `.dylib`.
            sorted(folder.glob(f"libmlir_{name}_utils.[sd]*"))
            for name in ("float16", "c_runner", "runner")
        )
        return [paths[0] for paths in found if paths]


def _suffixes(folders: list[str]) -> list[str]:
    """Returns the empty suffix, and then those of the installed versions, the newest first."""
    names = (path.name for folder in folders for path in Path(folder).glob("*-[0-9]*"))
    versions = {int(found[1]) for name in names if (found := _VERSIONED.fullmatch(name))}
    return ["", *(f"-{version}" for version in sorted(versions, reverse=True))]


def find_toolchain(llvm_bin: str | os.PathLike[str] | None = None) -> Toolchain:
    """Looks in `llvm_bin`, or else in the folder that the variable names, or else on PATH.

    Three programs of one version are preferred, since clang cannot read the IR of a newer LLVM.
    """
    folder = os.fspath(llvm_bin or os.environ.get(VARIABLE, ""))
    folders = [os.path.expanduser(folder)] if folder else os.get_exec_path()
    search_path = os.pathsep.join(folders)
    by_suffix = [
        [shutil.which(tool + suffix, path=search_path) for tool in _TOOLS]
        for suffix in _suffixes(folders)
    ]
    mixed = [next(filter(None, versions), None) for versions in zip(*by_suffix)]
    chosen = next((paths for paths in by_suffix if all(paths)), mixed)
    if missing := [tool for tool, path in zip(_TOOLS, chosen) if path is None]:
        place = f"in {folder}" if folder else "on PATH"
        raise BenchError(f"cannot find {', '.join(missing)} {place}: {_ADVICE}")
    return Toolchain(*(Path(path).absolute() for path in chosen if path))
