"""The formatter, in Python and on the command line."""

import re
import subprocess
from pathlib import Path
from random import Random

import pytest

import affine_lsp
from affine_lsp.features.formatting import changes_among, formatting_steps, typing_steps
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Span, apply_splices
from tests.cli.conftest import folder, run  # noqa: F401
from tests.execution.mlir_tools import OPT, mlir_opt_each

TESTS = Path(__file__).parents[1]
PAIRS = sorted(Path(__file__).with_name("pairs").glob("*.before.mlir"))
KERNELS = sorted(TESTS.glob("syntax/kernels/*.mlir"))
MESSY = (
    "func.func @f(%n:index) {\naffine.for %i=0 to %n {\n%x=arith.addi %i,%i:index\n}\nreturn\n}\n"
)
TIDY = """func.func @f(%n: index) {
  affine.for %i = 0 to %n {
    %x = arith.addi %i, %i : index
  }
  return
}
"""


def as_saved_on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


@pytest.mark.parametrize("saved", [str, as_saved_on_windows])
@pytest.mark.parametrize("path", PAIRS, ids=lambda path: path.name)
def test_pair(path, saved):
    expected = saved(path.with_name(path.name.replace("before", "after")).read_text())
    assert affine_lsp.format(saved(path.read_text())) == expected
    assert affine_lsp.format(expected) == expected


def test_the_last_line_gets_the_files_own_line_end():
    assert affine_lsp.format("\ufeff  " + MESSY.replace("\n", "\r\n")[:-2] + " ") == (
        as_saved_on_windows(TIDY)
    )
    assert affine_lsp.format("") == ""


def test_a_dump_and_a_large_constant_stay():
    dump = "// -----// IR Dump After CSE (cse) //----- //\n" + MESSY
    assert affine_lsp.format(dump) == dump
    rows = ",\n ".join(["1.0"] * 5000)
    text = f"   memref.global @w:memref<5000xf32> = dense<[{rows}]>\n"
    assert affine_lsp.format(text) == f"memref.global @w : memref<5000xf32> = dense<[{rows}]>\n"


@pytest.mark.parametrize(
    "place", [":[[@LINE+3]]:1", ":[[#@LINE+3]]:1", '":5:1', "5:1", ":{{.*}}:1"]
)
def test_a_lit_test_that_checks_a_column_stays(place):
    heading = f"// RUN: mlir-opt %s -mlir-print-debuginfo | FileCheck %s\n// CHECK: {place}\n"
    assert affine_lsp.format(heading + MESSY) == heading + MESSY


def test_a_check_of_a_location_that_the_code_spells_out_is_no_obstacle():
    check = '// CHECK: [0:2, 1:4] %0:2, %[[R:.*]]:2 = "a.cc":5:1'
    heading = f'// RUN: true\n{check}\n#here = loc("a.cc":5:1)\n'
    assert affine_lsp.format(heading + MESSY) == heading + TIDY


def test_damaged_text_keeps_its_words_and_lines_and_settles_at_once():
    random, texts = Random(0), [path.read_text() for path in (*PAIRS, *KERNELS)]
    for _ in range(150):
        text = random.choice(texts)
        for _ in range(4):
            at = random.randrange(len(text))
            inserted = random.choice([" ", "\t", "\n", "\n   ", "", "}", "// c\n", '"', "<", "("])
            text = text[:at] + inserted + text[at + random.choice([0, 0, 2]) :]
        once = affine_lsp.format(text)
        assert re.sub("[ \t]", "", once).rstrip() == re.sub("[ \t]", "", text).rstrip()
        assert affine_lsp.format(once) == once, text


@pytest.mark.mlir
@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic", "--mlir-print-debuginfo"]])
def test_what_mlir_prints_stays_and_its_indentation_is_found_again(flags):
    source = "\n// -----\n".join(path.read_text() for path in KERNELS)
    command = [OPT, "--split-input-file", "--allow-unregistered-dialect", *flags]
    printed = subprocess.run(command, input=source, text=True, capture_output=True, check=True)
    assert affine_lsp.format(printed.stdout) == printed.stdout
    assert affine_lsp.format(re.sub("(?m)^ +", "", printed.stdout)) == printed.stdout


@pytest.mark.mlir
def test_mlir_reads_the_same_ir_before_and_after():
    random = Random(0)

    def respaced(found):
        gaps = ["", " ", "   ", "\t"]
        return found[0] if found[1] is None else random.choice(gaps).join(["", found[1], ""])

    punctuation = re.compile(r'"[^"\n]*"|//.*|[<>=]=|::| ?([,:=()\[\]*+]) ?')
    texts = [punctuation.sub(respaced, path.read_text()) for path in KERNELS]
    texts.append(Path(__file__).with_name("opaque.mlir").read_text())
    results = [affine_lsp.format(text) for text in texts]
    assert all(result != text for result, text in zip(results, texts))
    flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic"]
    assert mlir_opt_each(results, flags) == mlir_opt_each(texts, flags)


def edited(text, steps_of):
    return apply_splices(text, changes_among(text, steps_of(Document(text))))


def test_a_range_changes_only_its_own_lines():
    selection = Span(MESSY.index("%x"), MESSY.index("}"))
    result = edited(MESSY, lambda document: formatting_steps(document, selection))
    assert result == MESSY.replace("%x=arith.addi %i,%i:index", TIDY.splitlines()[2])


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_line_break_formats_the_line_it_ends_and_indents_the_next(line_end):
    text = MESSY.replace("index\n}", "index\n\n}").replace("\n", line_end)
    cursor = text.index(line_end * 2) + len(line_end)
    result = edited(text, lambda document: typing_steps(document, cursor, "\n"))
    assert result.splitlines()[1:5] == [MESSY.splitlines()[1], TIDY.splitlines()[2], "    ", "}"]


def test_a_brace_formats_what_it_closes():
    result = edited(MESSY, lambda document: typing_steps(document, MESSY.index("}") + 1, "}"))
    assert result.splitlines() == [MESSY.splitlines()[0], *TIDY.splitlines()[1:4], "return", "}"]


def test_the_command_checks_and_then_writes(folder, run):  # noqa: F811
    path = folder("k.mlir", "// RUN: true\n" + MESSY)
    folder("broken.mlir", MESSY.replace("%i,%i", "%i,,"))
    checked = run("format", "--check", "--diff", "-j1", "k.mlir")
    assert (checked.status, path.read_text()) == (1, "// RUN: true\n" + MESSY)
    assert "+  return\n" in checked.out
    written = run("format", "-j1", ".")
    assert (written.status, path.read_text()) == (0, "// RUN: true\n" + TIDY)
    assert "broken.mlir: the code around line 3 was left as it is" in written.err
    assert run("format", "--check", "-", stdin=TIDY).status == 0
    assert run("format", "-", stdin=MESSY).out == TIDY


def test_a_broken_settings_file_does_not_stop_the_command(folder, run):  # noqa: F811
    path = folder("k.mlir", MESSY)
    folder("affine-lsp.toml", "ignore = [")
    assert (run("format", "k.mlir").status, path.read_text()) == (0, TIDY)
