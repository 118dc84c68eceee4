"""Reads and replaces the user's files."""

import errno
import io
import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from affine_lsp.cli import terminal
from affine_lsp.cli.signals import cleaning_up_on_signals
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.weights import (
    MARK,
    MAX_FILE_SIZE,
    Abridged,
    LostWeights,
    abridge,
    hidden_length,
)

STDIN = "-"
BOM = "\ufeff"
_CHUNK = 2**20  # This many bytes are handled at a time.
_BYTECODE = b"ML\xefR"
_ACL = "system.posix_acl_access"


def name_of(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def real_name_of(path: str) -> str:
    """Returns the name that version control knows: past symbolic links, absolute if `path` is."""
    if path == STDIN:
        return name_of(path)
    real = os.path.realpath(path)
    return real if os.path.isabs(path) else os.path.relpath(real)


def is_stream(path: str) -> bool:
    """Tells whether the path is no regular file, but standard input or a pipe such as `<(...)`."""
    return path == STDIN or not os.path.isfile(path)


@cache
def _contents_of(stream: str) -> bytes:
    """A stream can be read only once. Reading stops soon after the limit."""
    contents = io.BytesIO()
    with open(0 if stream == STDIN else stream, "rb", closefd=stream != STDIN) as file:
        while contents.tell() <= MAX_FILE_SIZE and (chunk := file.read(_CHUNK)):
            contents.write(chunk)
    return contents.getvalue()


def _read_bytes(path: str) -> bytes:
    name = name_of(path)
    try:
        is_too_large = path != STDIN and os.stat(path).st_size > MAX_FILE_SIZE
        if not is_too_large:
            data = _contents_of(path) if is_stream(path) else Path(path).read_bytes()
    except OSError as error:
        raise CannotRun(f"{name}: {error.strerror}") from None
    if is_too_large or len(data) > MAX_FILE_SIZE:
        limit, remedy = f"{MAX_FILE_SIZE:,} bytes", "--mlir-elide-elementsattrs-if-larger=16"
        raise CannotRun(f"{name}: it is past the limit of {limit}; print it with `{remedy}`")
    if data.startswith(_BYTECODE):
        raise CannotRun(
            f"{name}: this is MLIR bytecode; convert it to text with `mlir-opt FILE -o text.mlir`"
        )
    return data


def _not_utf8(path: str, error: UnicodeDecodeError) -> CannotRun:
    line = error.object.count(b"\n", 0, error.start) + 1
    problem = f"byte 0x{error.object[error.start]:02x} on line {line} is not UTF-8"
    return CannotRun(f"{name_of(path)}: {problem}; save the file as UTF-8")


def read_text(path: str) -> str:
    """Returns the text with its line ends and its BOM, so that writing it back changes nothing."""
    try:
        return _read_bytes(path).decode()
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error) from None


def read_abridged(path: str) -> Abridged:
    """Works like `read_text`, but sets the weights aside.

    The functions that write put them back.
    """
    try:
        return abridge(_read_bytes(path))
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error) from None


def source_of(path: str, old: str) -> Abridged:
    """Reads the file again for its weights, since `old` may have come from another process."""
    source = read_abridged(path) if MARK in old else Abridged(old)
    if source.text != old:
        raise _changed(path)
    return source


def _changed(path: str) -> CannotRun:
    return CannotRun(f"{path}: the file changed while the command ran, and was left as it is")


def print_text(path: str, old: str, new: str) -> None:
    """Prints an edited version of the file, with any weights that were set aside."""
    for piece in source_of(path, old).pieces_of(new):
        terminal.output(str(piece, "utf-8"))


def place_of(lines: LineIndex, offset: int) -> tuple[int, int]:
    """Returns the line and the column, from 1, in characters. A BOM takes no column."""
    line = lines.line_of(offset)
    start = lines.starts[line] if line else lines.text.startswith(BOM)
    return line + 1, max(offset - start, 0) + hidden_length(lines.text, start, offset) + 1


def require_writable(path: str) -> None:
    """The system lets root write any file, so the mode is read too."""
    if not (os.stat(path).st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise CannotRun(f"{path}: the file is read-only, and was left as it is")


@contextmanager
def _naming_failures(path: str) -> Iterator[None]:
    try:
        yield
    except LostWeights as error:
        raise CannotRun(f"{path}: {error}, and the file was left as it is") from None
    except _CannotKeep as lost:
        raise CannotRun(f"{path}: the file would lose its {lost}, and was left as it is") from None
    except OSError as error:
        raise CannotRun(f"{path}: cannot write ({error.strerror}); the file is unchanged") from None


def replace_text(path: str, old: str, new: str) -> None:
    """Replaces the file's text in one step: whatever happens, it holds all of `old` or of `new`."""
    target = Path(os.path.realpath(path))
    with _naming_failures(path):
        if not target.is_file():
            raise CannotRun(f"{path}: not a regular file; use `--diff`, or `-` for standard input")
        require_writable(path)
        source = source_of(path, old)
        if MARK not in old and target.read_bytes() != old.encode():
            raise _changed(path)
        _swap(target, source.pieces_of(new))


def write_text(path: str, text: str) -> None:
    """Makes a file, or replaces one in one step. A file that would be cut short is not left."""
    target, is_new = Path(os.path.realpath(path)), not os.path.exists(path)
    with _naming_failures(path):
        if is_new:
            target.touch()  # The new text then takes over the permissions of any new file.
        if is_stream(path):
            Path(path).write_text(text, encoding="utf-8")
            return
        try:
            _swap(target, [text.encode()])
        except BaseException:
            if is_new:
                target.unlink()
            raise


class _CannotKeep(Exception):
    """The new file cannot be given the old one's permissions. The message names which."""


@cleaning_up_on_signals()
def _swap(target: Path, pieces: Iterable[bytes | memoryview]) -> None:
    handle, temporary = tempfile.mkstemp(".tmp", ".affine-lsp-", target.parent)
    try:
        with open(handle, "wb") as file:
            file.writelines(pieces)
            file.flush()
            _copy_permissions(target, handle)
            os.fsync(handle)
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)


def _copy_permissions(source: Path, handle: int) -> None:
    status = source.stat()
    if os.fstat(handle).st_gid != status.st_gid:
        try:
            os.fchown(handle, -1, status.st_gid)
        except OSError:
            raise _CannotKeep("group") from None
    if sys.platform == "linux":
        _copy_extended_attributes(source, handle)
    with suppress(OSError):  # Only root may give a file away.
        os.fchown(handle, status.st_uid, -1)
    os.fchmod(handle, stat.S_IMODE(status.st_mode))


if sys.platform == "linux":

    def _copy_extended_attributes(source: Path, handle: int) -> None:
        """Copies the ACL, which is among the `system.` attributes, and any others that it may."""
        try:
            names = os.listxattr(source)
        except OSError as error:
            if error.errno == errno.ENOTSUP:
                return
            raise
        # The new file may have inherited an ACL from its folder.
        if _ACL not in names and _ACL in os.listxattr(handle):
            os.removexattr(handle, _ACL)
        for name in names:
            try:
                os.setxattr(handle, name, os.getxattr(source, name))
            except OSError:
                if name.startswith("system."):
                    raise _CannotKeep("ACL") from None
