"""Runs the extension's own tests, which install its `.vsix` in code-server."""

import subprocess
import warnings
from functools import partial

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
    run = partial(subprocess.run, command, cwd=EXTENSION, env=ENVIRONMENT, timeout=HANG_SECONDS)
    if (first := run(capture_output=True, text=True)).returncode:
        # On a busy machine, the browser can lose a key or a click. A real fault comes again.
        warnings.warn(f"{suite} failed, and runs once more:\n{first.stdout}", stacklevel=1)
        assert run().returncode == 0
