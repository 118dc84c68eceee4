"""What a user captures from `-mlir-print-ir-after-all`, with both streams in one file."""

import subprocess
from random import Random

import pytest

from affine_lsp.ir.document import Document
from affine_lsp.syntax.dumps import dump_header
from affine_lsp.syntax.spans import Splice
from tests.syntax.reading import KERNELS, errors_of

LOGGED = """k.mlir:1:1: warning: before any pass
// -----// IR Dump After CSE (cse) //----- //
func.func @k() {
  "a.b"() {note = "k.mlir:2:3: error: only a string"} : () -> ()
  return
}

k.mlir:2:3: remark: loop not vectorized
  affine.for %i = 0 to 4 {
  ^
// -----// IR Dump After Inliner (inline) //----- //
#map = affine_map<(d0) -> (d0)>
module {
}


#map = affine_map<(d0) -> (d0 + 1)>
module {
}
"""


def outline_of(document):
    return [[(u.name, u.start) for u in body.units] + [body.end] for body in document.tree.bodies()]


@pytest.mark.parametrize("text", [LOGGED, LOGGED.replace("\n", "\r\n")])
def test_diagnostics_and_the_result_are_no_part_of_a_dump(text):
    sections = Document(text).tree.sections
    assert errors_of(text) == []
    assert [len(section.units) for section in sections] == [0, 1, 2, 2]
    assert [bool(dump_header(section)) for section in sections] == [False, True, True, False]


def test_a_byte_order_mark_does_not_hide_the_first_header():
    text = "\ufeff" + LOGGED.partition("\n")[2]
    assert any(dump_header(s) and s.start == 1 for s in Document(text).tree.sections)


def test_an_edited_dump_is_read_as_a_fresh_one():
    random = Random(0)
    for _ in range(300):
        document = Document(LOGGED)
        for _ in range(3):
            start = random.randrange(len(document.text))
            end = min(start + random.choice([0, 1, 3]), len(document.text))
            document.edit(Splice(start, end, random.choice(["", "\n", " ", "x", "//"])))
            assert outline_of(document) == outline_of(Document(document.text)), document.text


@pytest.mark.mlir
@pytest.mark.parametrize("flag", ["--mlir-print-op-generic", "--mlir-print-debuginfo"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_real_dump_has_no_errors(when, flag):
    passes = ["--affine-scalrep", "--canonicalize"]
    command = ["mlir-opt-22", *passes, f"--mlir-print-ir-{when}-all", flag]
    run = subprocess.run(
        command,
        input=KERNELS["buffers"],
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert run.stdout.count("IR Dump") > 1
    assert errors_of(run.stdout) == []
