"""Finding, reading and replacing the user's files."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from affine_lsp.cli.terminal import CannotRun, note
from affine_lsp.syntax.lines import LineIndex

STDIN = "-"
BOM = "\ufeff"
_BYTECODE = b"ML\xefR"


def name_of(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def _files_under(folder: str) -> Iterator[str]:
    unreadable: list[OSError] = []
    for parent, _, names in os.walk(folder, onerror=unreadable.append):
        paths = (Path(parent, name) for name in names if name.endswith(".mlir"))
        yield from (str(path) for path in paths if os.path.isfile(path))
    yield from (error.filename for error in unreadable)  # reading them says what is wrong


def find_files(paths: Sequence[str]) -> list[str]:
    """Each file once, however many names lead to it."""
    found: dict[str, str] = {}
    for path in paths:
        files = sorted(_files_under(path)) if path != STDIN and os.path.isdir(path) else [path]
        if not files:
            note(f"{path}: no .mlir files in this folder", "warning")
        for file in files:
            found.setdefault(file if file == STDIN else os.path.realpath(file), file)
    return list(found.values())


def real_name_of(path: str) -> str:
    """Returns the name that version control knows: past symbolic links, absolute if `path` is."""
    if path == STDIN:
        return name_of(path)
    real = os.path.realpath(path)
    return real if os.path.isabs(path) else os.path.relpath(real)


def read_text(path: str) -> str:
    """With its line ends and its BOM, so that writing it back changes nothing."""
    name = name_of(path)
    try:
        data = sys.stdin.buffer.read() if path == STDIN else Path(path).read_bytes()
    except OSError as error:
        raise CannotRun(f"{name}: {error.strerror}") from None
    if data.startswith(_BYTECODE):
        raise CannotRun(
            f"{name}: this is MLIR bytecode; convert it to text with `mlir-opt FILE -o text.mlir`"
        )
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"byte 0x{data[error.start]:02x} on line {line} is not UTF-8"
        raise CannotRun(f"{name}: {problem}; save the file as UTF-8") from None


def place_of(lines: LineIndex, offset: int) -> tuple[int, int]:
    """Line and column, from 1, in characters. A BOM takes no column."""
    line = lines.line_of(offset)
    start = lines.starts[line] if line else lines.text.startswith(BOM)
    return line + 1, max(offset - start, 0) + 1


def replace_text(path: str, old: str, new: str) -> None:
    """Whatever happens, the file holds all of `old` or all of `new`."""
    target = Path(os.path.realpath(path))
    try:
        if not target.is_file():
            raise CannotRun(f"{path}: not a regular file; use `fix -` or `--diff`")
        if not os.access(target, os.W_OK):
            raise CannotRun(f"{path}: the file is read-only, and was left as it is")
        if target.read_bytes() != old.encode():
            raise CannotRun(f"{path}: the file changed while `fix` ran, and was left as it is")
        _swap(target, new.encode())
    except OSError as error:
        raise CannotRun(f"{path}: cannot write ({error.strerror}); the file is unchanged") from None


def _swap(target: Path, data: bytes) -> None:
    status = target.stat()
    handle, temporary = tempfile.mkstemp(".tmp", ".affine-lsp-", target.parent)
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            with suppress(PermissionError):  # only root may give a file away
                os.fchown(handle, status.st_uid, status.st_gid)
            os.fchmod(handle, stat.S_IMODE(status.st_mode))
            os.fsync(handle)
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)
