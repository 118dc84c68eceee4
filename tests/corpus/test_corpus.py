"""Reads and checks every `.mlir` file under the folder that `AFFINE_LSP_CORPUS` names.

A `SOURCES.tsv` there may say, in its first and last columns, which files no `mlir-opt` accepts
(`none...`). Those may have errors, but at most 2% of the ones under `wild/`. All others may not.
"""

import csv
import faulthandler
import os
from functools import cache
from pathlib import Path

import pytest

import affine_lsp

FOLDER = os.environ.get("AFFINE_LSP_CORPUS")
NAMES = (
    sorted(p.relative_to(FOLDER).as_posix() for p in Path(FOLDER).rglob("*.mlir")) if FOLDER else []
)
ERRORS = ("syntax-error", "invalid-ir")
HANG_SECONDS = 300

pytestmark = pytest.mark.skipif(
    not FOLDER, reason="AFFINE_LSP_CORPUS names no folder of MLIR files"
)


@cache
def unaccepted():
    table = Path(FOLDER, "SOURCES.tsv")
    lines = table.read_text(encoding="utf-8").splitlines() if table.exists() else []
    return {row[0] for row in csv.reader(lines, delimiter="\t") if row[-1].startswith("none")}


def read(name):
    return Path(FOLDER, name).read_bytes().decode(errors="replace")


def test_the_folder_holds_files():
    assert NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_full_check_ends_and_finds_no_error_in_an_accepted_file(name, caplog):
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    try:
        findings = affine_lsp.check(read(name))
    finally:
        faulthandler.cancel_dump_traceback_later()
    assert not caplog.records
    if name not in unaccepted():
        assert [finding for finding in findings if finding.code in ERRORS] == []


def test_few_other_wild_files_have_errors():
    texts = {
        name: read(name) for name in NAMES if name.startswith("wild/") and name in unaccepted()
    }
    names = [name for name, text in texts.items() if "expected-error" not in text]
    settings = affine_lsp.Settings(select=ERRORS)
    broken = [name for name in names if affine_lsp.check(texts[name], settings)]
    assert len(broken) <= 0.02 * len(names), broken
