"""Each file in `pairs/` holds a first version and, after each `// -----`, another.

A version may be only `// replace: OLD => NEW` lines, which change the last one written out. It ends
in `// ^ VERDICT: message`. `UPDATE_FIXTURES=1 pytest` rewrites the messages, never the verdicts.
"""

import os
import re
from pathlib import Path

import pytest

import affine_lsp
from tests.test_findings import settings_in

FIXTURES = sorted((Path(__file__).parent / "pairs").glob("*.mlir"))
SEPARATOR = "// -----\n"
_EXPECTATION = re.compile(r"^// \^ (\w+).*(?:\n//   .*)*$", re.MULTILINE)


def versions_in(text):
    """Each later section, with the version that it stands for."""
    written, *sections = text.split(SEPARATOR)
    for section in sections:
        changes = re.findall(r"(?m)^// replace: (.*) => ?(.*)$", section)
        version = written = written if changes else section
        for old, new in changes:
            assert old in version
            version = version.replace(old, new)
        yield section, version


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_pairs(path):
    expected = path.read_text(encoding="utf-8")
    sections, verdicts = expected.split(SEPARATOR)[:1], []
    for section, version in versions_in(expected):
        found = affine_lsp.verify(sections[0], version, settings_in(expected))[-1]
        verdicts.append(found.verdict)
        line = f"// ^ {_EXPECTATION.search(section)[1]}: {found.message}".replace("\n", "\n//   ")
        sections.append(_EXPECTATION.sub(lambda _, line=line: line, section))
    if os.environ.get("UPDATE_FIXTURES"):
        path.write_text(SEPARATOR.join(sections), encoding="utf-8")
    assert verdicts == _EXPECTATION.findall(expected)
    assert SEPARATOR.join(sections) == expected
