"""Each file in `proofs/` tests one rule of the prover: pairs that it proves, and near misses.

The files are laid out as those in `pairs/`, but each version ends in `// ^ VERDICT` alone. A near
miss that only rare inputs would expose is `unproven`, which is `different` or `unknown`.
"""

import re
from pathlib import Path

import pytest

import affine_lsp
from tests.test_findings import settings_in
from tests.verification.test_pairs import SEPARATOR, versions_in

FIXTURES = sorted((Path(__file__).parent / "proofs").glob("*.mlir"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_proofs(path):
    text = path.read_text(encoding="utf-8")
    first, settings = text.split(SEPARATOR)[0], settings_in(text)
    found = [affine_lsp.verify(first, version, settings)[-1] for _, version in versions_in(text)]
    expected = re.findall(r"(?m)^// \^ (\w+)", text)
    for result, verdict in zip(found, expected, strict=True):
        allowed = ("different", "unknown") if verdict == "unproven" else (verdict,)
        assert result.verdict in allowed, result.message
