"""Runs the extension's own tests, which install its `.vsix` in code-server."""

import subprocess

import pytest

from tests.editors.programs import ENVIRONMENT, EXTENSION, require

pytestmark = pytest.mark.editor
HANG_SECONDS = 480


@pytest.mark.parametrize("suite", sorted(path.name for path in EXTENSION.glob("test/*.test.mjs")))
def test_suite(suite):
    require("node", "chromium", "code-server")
    if not any(EXTENSION.glob("*.vsix")):
        pytest.skip("run `npm ci && npm run package` in vscode-extension first")
    command = ["node", "--test", "--test-reporter=spec", f"test/{suite}"]
    finished = subprocess.run(command, cwd=EXTENSION, env=ENVIRONMENT, timeout=HANG_SECONDS)
    assert finished.returncode == 0
