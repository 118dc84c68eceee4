"""A model's weights are set aside while it is analysed, and come back byte for byte."""

import json
import os
import subprocess

import pytest

import affine_lsp
from affine_lsp.syntax.weights import MAX_FILE_SIZE, LostWeights, abridge
from tests.cli.conftest import COMMAND

COUNT = 6000
KIND = f"memref<{COUNT}xi32>"
DIGITS = "".join(number.to_bytes(4, "little").hex() for number in range(COUNT))
NUMBERS = [str(number) for number in range(COUNT)]
ROWS = ",\r\n    ".join(", ".join(NUMBERS[at : at + 10]) for at in range(0, COUNT, 10))
VALUES = {
    "hexadecimal": (f'dense<"0x{DIGITS}">', ""),
    "list": (f"dense<[{', '.join(NUMBERS)}]>", ""),
    "list on many lines": (f"dense<[\r\n    {ROWS}]>", ""),
    "blob": (
        "dense_resource<w>",
        f'{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{DIGITS}" }} }} #-}}\n',
    ),
}
LOADS = f"""  %w = memref.get_global @w : {KIND}
  %v = affine.load %w[4321] : {KIND}
"""
FOLDED = "  %v = arith.constant 4321 : i32\n"


def model(name):
    value, resources = VALUES[name]
    function = f"func.func @f() -> i32 {{\n{LOADS}  return %v : i32\n}}\n"
    return f'// é\nmemref.global "private" constant @w : {KIND} = {value}\n{function}{resources}'


@pytest.mark.parametrize("name", VALUES)
def test_the_abridged_text_is_short_and_keeps_its_lines(name):
    abridged = abridge(model(name).encode())
    assert len(abridged.text.replace("\r\n", "")) < 500
    assert abridged.text.count("\n") == model(name).count("\n")
    assert abridged.restored(abridged.text) == model(name)


def test_other_data_gives_other_text():
    texts = (model("list"), model("list").replace(" 3000,", " 3001,"))
    assert len({abridge(text.encode()).text for text in texts}) == 2


@pytest.mark.parametrize(
    "text",
    [
        "// dense<[\n" + "%x = arith.constant 1 : i32\n" * 1000 + "// ]>\n",
        '// "0x00000000\n' + "affine.yield\n" * 2000 + '// "\n',
        model("list") + "// __weights_\n",
        model("list").replace(" 3000,", " 3000, // a comment\n"),
    ],
    ids=["code after a comment", "code after digits", "the mark", "a comment inside"],
)
def test_what_is_not_certain_to_be_data_stays(text):
    assert abridge(text.encode()).text == text


def test_a_damaged_placeholder_is_never_written():
    abridged = abridge(model("list on many lines").encode())
    with pytest.raises(LostWeights):
        abridged.restored(abridged.text.replace("\r\n\r\n", "\r\n"))


@pytest.mark.parametrize("name", VALUES)
def test_the_api_reads_a_value_and_keeps_the_rest(name):
    assert affine_lsp.fix(model(name)) == model(name).replace(LOADS, FOLDED)


def test_files_that_other_processes_fix_keep_their_weights(run, folder):
    paths = {name: folder(f"{name}.mlir", model(name)) for name in VALUES}
    assert run("fix", "--jobs", "2", ".").status == 0
    for name, path in paths.items():
        assert path.read_bytes().decode() == model(name).replace(LOADS, FOLDED)


def test_standard_output_has_the_weights(run):
    text = model("list on many lines")
    assert run("fix", "-", stdin=text).out == text.replace(LOADS, FOLDED)


def test_a_diff_applies_to_the_file_with_its_weights(run, folder):
    paths = {name: folder(f"{k}.mlir", model(name)) for k, name in enumerate(VALUES)}
    patch = run("fix", "--diff", "--jobs", "1", ".").out
    subprocess.run(["git", "apply", "-p0"], input=patch.encode(), check=True)
    for name, path in paths.items():
        assert path.read_bytes().decode() == model(name).replace(LOADS, FOLDED)


def test_a_column_after_the_weights_is_that_of_the_file(run):
    line = f"memref.global @w : {KIND} = {VALUES['hexadecimal'][0]} {{alignment = oops}}"
    (finding,) = json.loads(run("check", "--format", "json", "-", stdin=line).out)
    assert finding["start"]["column"] == line.index("oops") + 1
    assert affine_lsp.check(line)[0].start.column == line.index("oops") + 1


def test_a_file_past_the_limit_is_refused_unread(run, folder):
    os.truncate(folder("large.mlir", ""), MAX_FILE_SIZE + 1)
    done = run("check", "large.mlir")
    assert done.status == 2
    assert "past the limit of 4,294,967,296 bytes" in done.err


def test_a_model_may_come_through_a_pipe_that_has_a_name(folder):
    folder("k.mlir", model("hexadecimal"))
    command = [*COMMAND, "fix", "--diff", "--jobs=2", "/dev/stdin", "k.mlir"]
    done = subprocess.run(command, input=model("hexadecimal").encode(), capture_output=True)
    assert (done.returncode, done.stdout.count(f"+{FOLDED}".encode())) == (0, 2)
    assert b"warning" not in done.stderr
