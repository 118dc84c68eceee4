"""Sets a model's weights aside, since they are most of its file and hardly any analysis needs them.

Each long run of data in a `dense<...>` or a resource blob gives way to a *placeholder*, one word
that holds a digest of the data. So equal text still means equal data, and all lines keep their
numbers. The file is analysed and edited in this abridged form, and the data is put back on writing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from weakref import WeakValueDictionary

MAX_FILE_SIZE = 2**32  # It counts bytes, or the characters of a text that is not read from a file.
MIN_LENGTH = 20_000  # Data of fewer bytes stays in the text.
MARK = "__weights_"
_DIGEST_LENGTH = 32
_PLACEHOLDER = re.compile(rf"{MARK}[0-9a-f]{{{_DIGEST_LENGTH}}}")
# The first eight digits stay, since in a blob they are the alignment and not yet the data.
_OPENING = re.compile(rb'"0x[0-9a-fA-F]{8}|dense\s*<\s*\[')
_NOT_IN_DIGITS = (b"\n", b"\r", b"\\")
# With any of these a list may hold a comment, or may never have been closed.
_NOT_IN_LISTS = (b'"', b"/", b"{", b"}", b"<", b"%", b"@", b"#", b"!", b":", b"=")
_LINE_BREAK = re.compile(rb"\r\n?|\n")
_CHUNK = 2**16  # This many bytes are handled at a time.
_SURROGATES = "surrogatepass"


@dataclass(frozen=True, eq=False)
class _Data:
    content: memoryview
    line_breaks: str  # These follow the placeholder, in place of those that the data has.


# This has the data of every abridged file that is still in use, by its placeholder. A document can
# so decode its constants, however many copies and edits lie between it and the file.
_known: WeakValueDictionary[str, _Data] = WeakValueDictionary()


class LostWeights(Exception):
    """An edit has damaged a placeholder, so that its data cannot be put back."""


@dataclass(frozen=True)
class Abridged:
    """Holds a file's text without its weights.

    Their values can be read for as long as this is kept.
    """

    text: str
    _data: dict[str, _Data] = field(default_factory=dict, repr=False)

    def pieces_of(self, edited: str) -> Iterator[bytes | memoryview]:
        """Yields the encoded text of an edited version, with the weights back in their places."""
        done = 0
        for found in _PLACEHOLDER.finditer(edited) if self._data else ():
            data = self._data.get(found[0])
            if data is None or not edited.startswith(data.line_breaks, found.end()):
                raise LostWeights("the edit would change the text of a large constant")
            yield edited[done : found.start()].encode(errors=_SURROGATES)
            yield data.content
            done = found.end() + len(data.line_breaks)
        yield edited[done:].encode(errors=_SURROGATES)

    def restored(self, edited: str) -> str:
        if not self._data:
            return edited
        return "".join(str(piece, "utf-8", _SURROGATES) for piece in self.pieces_of(edited))

    @property
    def hides_lines(self) -> bool:
        return any(data.line_breaks for data in self._data.values())


def _data_end(source: bytes, start: int, is_list: bool) -> tuple[int, int]:
    """Returns where the data from `start` ends, or `start` if it stays, and where to search on."""
    end = source.find(b">" if is_list else b'"', start)
    if end < 0:
        return start, len(source)
    forbidden = _NOT_IN_LISTS if is_list else _NOT_IN_DIGITS
    if end - start < MIN_LENGTH:
        return start, start
    obstacles = (source.find(each, start, end) for each in forbidden)
    if (obstacle := next((at for at in obstacles if at >= 0), None)) is not None:
        return start, start if is_list else obstacle
    # The last line of a list stays, so that what follows it on that line keeps its column.
    last_line = max(source.rfind(b"\n", start, end), source.rfind(b"\r", start, end)) + 1
    return last_line or (source.rfind(b"]", start, end) if is_list else end), end


def _line_breaks(source: bytes, start: int, end: int) -> str:
    if source.find(b"\r", start, end) >= 0:
        return b"".join(_LINE_BREAK.findall(source, start, end)).decode()
    return "\n" * source.count(b"\n", start, end) if source.find(b"\n", start, end) >= 0 else ""


def _is_ascii(content: memoryview) -> bool:
    """A copy of all the data at once would double the memory that a large weight takes."""
    chunks = (content[at : at + _CHUNK] for at in range(0, len(content), _CHUNK))
    return all(bytes(chunk).isascii() for chunk in chunks)


def abridge(source: bytes, errors: str = "strict") -> Abridged:
    """Raises `UnicodeDecodeError`, about the abridged text, if the file is not UTF-8."""
    kept, table, view = list[bytes](), dict[str, _Data](), memoryview(source)
    done = at = 0
    while opening := _OPENING.search(source, at):
        start = opening.end()
        end, at = _data_end(source, start, is_list=opening[0].endswith(b"["))
        if end - start >= MIN_LENGTH and _is_ascii(content := view[start:end]):
            placeholder = MARK + sha256(content).hexdigest()[:_DIGEST_LENGTH]
            data = _known.setdefault(placeholder, _Data(content, _line_breaks(source, start, end)))
            table[placeholder] = data
            kept += [source[done:start], (placeholder + data.line_breaks).encode()]
            done = end
    kept.append(source[done:])
    if table and any(MARK.encode() in code for code in kept[::2]):
        return Abridged(source.decode(errors=errors))  # Its own words could be taken for ours.
    return Abridged(b"".join(kept).decode(errors=errors), table)


def abridge_text(text: str) -> Abridged:
    if len(text) < MIN_LENGTH:
        return Abridged(text)
    return abridge(text.encode(errors=_SURROGATES), _SURROGATES)


def hidden_length(text: str, start: int, end: int) -> int:
    """Returns how many more characters a stretch of one line has in the file than in `text`."""
    if not _known:
        return 0
    placeholders = (found[0] for found in _PLACEHOLDER.finditer(text, start, end))
    return sum(len(_known[each].content) - len(each) for each in placeholders if each in _known)


def with_data(text: str) -> str | None:
    """Returns a constant's text with its data, or None if the file that had it is gone.

    It may have more line breaks than the file.
    """
    try:
        return _PLACEHOLDER.sub(lambda found: str(_known[found[0]].content, "ascii"), text)
    except KeyError:
        return None
