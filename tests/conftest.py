"""Tests that need a tool skip where it is absent. In CI nothing may skip, and nowhere may an
analysis fail behind its guard."""

import logging
import os
import shutil

import pytest

MLIR_TOOLS = ("mlir-opt-22", "mlir-runner-22", "mlir-opt-13")
BUILD_TOOLS = ("mlir-opt-22", "mlir-translate-22", "clang-22")
# Hundreds of tests start the program, which would compile all its modules each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_runtest_setup(item):
    if item.get_closest_marker("mlir") and not all(map(shutil.which, MLIR_TOOLS)):
        pytest.skip("needs Debian's mlir-22-tools and mlir-13-tools")
    if item.get_closest_marker("clang") and not all(map(shutil.which, BUILD_TOOLS)):
        pytest.skip("needs Debian's mlir-22-tools, clang-22 and libomp-22-dev")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skip fails in CI: {report.longrepr}"
    return report


class _Failures(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.texts = []

    def emit(self, record):
        self.texts.append(self.format(record))


@pytest.fixture(autouse=True)
def logged_failures():
    """A test that provokes one empties this list."""
    handler, logger = _Failures(), logging.getLogger("affine_lsp")
    logger.addHandler(handler)
    yield handler.texts
    logger.removeHandler(handler)
    assert not handler.texts, handler.texts[0]
