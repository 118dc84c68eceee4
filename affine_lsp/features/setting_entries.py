"""Builds what a quick fix adds to `affine-lsp.toml`, and where.

The rest of the file stays as it is.
"""

import json
import re
from dataclasses import dataclass


def _assignment(key: str) -> str:
    """Returns a pattern for the start of the key's line, up to its value, in any spelling."""
    spelling = key.replace("-", "[-_]?")
    return rf"""(?im)(?:^|(?<=\ufeff))[ \t]*["']?{spelling}["']?[ \t]*=[ \t]*"""


def _first_line(toml: str, line: str) -> tuple[int, str]:
    """A new key goes to the top. Further down, it could fall into a table."""
    line_end = "\r\n" if "\r\n" in toml else "\n"
    return int(toml.startswith("\ufeff")), line + line_end


@dataclass(frozen=True)
class ListEntry:
    """Holds a name to add to a list in the settings file, such as an op to `normalizable-ops`."""

    key: str
    name: str

    def insertion(self, toml: str) -> tuple[int, str]:
        """Returns the offset in the file's text, and what to insert there."""
        quoted = json.dumps(self.name, ensure_ascii=False)
        if found := re.search(_assignment(self.key) + r"\[(\s*)(\]?)", toml):
            gap, is_empty = found.groups()
            return found.end(1), quoted if is_empty else f"{quoted},{gap or ' '}"
        return _first_line(toml, f"{self.key} = [{quoted}]")


@dataclass(frozen=True)
class FlagEntry:
    """Describes a setting to turn on in the settings file."""

    key: str

    def insertion(self, toml: str) -> tuple[int, str]:
        """Returns the offset and the text to insert. An earlier value stays, as a comment."""
        if found := re.search(_assignment(self.key) + r"(true\b)?", toml):
            return found.end(), "" if found[1] else "true  # was "
        return _first_line(toml, f"{self.key} = true")


SettingEntry = ListEntry | FlagEntry
