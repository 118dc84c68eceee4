"""The manual's commands print what it shows, and its links lead somewhere.

In a `console` block, a line that starts with `$ ` is a command and the lines below are its output.
`…` stands for any text, and on a line of its own for any number of lines.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_in(page):
    """Returns each command with the output that the page shows for it."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text(encoding="utf-8"))
    return re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks))


def with_marks(page):
    commands = " ".join(command for command, _ in commands_in(page))
    needs_llvm = re.search(r" bench |--measure|mlir-opt ", commands)
    return pytest.param(page, id=page.name, marks=[pytest.mark.clang] if needs_llvm else [])


def pattern_of(shown):
    return "".join(
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + "\n"
        for line in shown.splitlines()
    )


@pytest.fixture
def shell(tmp_path):
    """Runs a command in a folder that looks like the project's after the README's setup."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    programs = tmp_path / ".venv" / "bin"
    programs.mkdir(parents=True)
    (programs / "activate").touch()
    lines = {
        "affine-lsp": f"{shlex.quote(sys.executable)} -m affine_lsp",
        "mlir-opt": "mlir-opt-22",
    }
    for name, line in lines.items():
        (programs / name).write_text(f'#!/bin/sh\nexec {line} "$@"\n')
        (programs / name).chmod(0o755)
    env = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    env["PATH"] = f"{programs}{os.pathsep}{env['PATH']}"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return lambda command: subprocess.run(
        ["bash", "-c", command], cwd=tmp_path, env=env, timeout=300, **streams
    )


@pytest.mark.parametrize("page", [with_marks(page) for page in PAGES if commands_in(page)])
def test_commands_print_what_the_page_shows(page, shell):
    for command, shown in commands_in(page):
        done = shell(command)
        story = f"$ {command}\n{done.stdout}"
        assert re.fullmatch(pattern_of(shown), done.stdout), story
        assert done.returncode == (1 if re.search("is refused|: different", shown) else 0), story


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"
