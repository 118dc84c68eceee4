"""Each file in `findings/` has exactly the findings that its `// ^ code: message` lines state.

`UPDATE_FIXTURES=1 pytest` rewrites those lines; read the diff.
"""

import os
import re
import tomllib
from pathlib import Path

import pytest

import affine_lsp

FIXTURES = sorted((Path(__file__).parent / "findings").glob("*.mlir"))
DEFAULTS = affine_lsp.Settings()
_EXPECTATION = re.compile(r"^ *// \^ .*\n", re.MULTILINE)
_SETTING = re.compile(r"^// set: ([\w.-]+) = (.*)$", re.MULTILINE)


def settings_in(text, others=DEFAULTS):
    """From `// set: key = value` lines, with values as in TOML."""
    lines = "\n".join(f"{key} = {value}" for key, value in _SETTING.findall(text))
    return others.updated(tomllib.loads(lines))


def annotated(text):
    """Messages name lines of the text without its annotations."""
    lines = text.splitlines(keepends=True)
    for found in affine_lsp.check(text, settings_in(text)):
        indent = re.match(" *", lines[found.start.line - 1])[0]
        lines[found.start.line - 1] += f"{indent}// ^ {found.code}: {found.message}\n"
    return "".join(lines)


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_findings(path):
    expected = path.read_text(encoding="utf-8")
    actual = annotated(_EXPECTATION.sub("", expected))
    if os.environ.get("UPDATE_FIXTURES"):
        path.write_text(actual, encoding="utf-8")
    assert actual == expected
