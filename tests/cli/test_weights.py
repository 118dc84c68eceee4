"""A model's weights are set aside while it is analysed, and come back byte for byte."""

import json
import subprocess
import sys

import pytest

from affine_lsp.syntax.weights import MAX_FILE_SIZE, LostWeights, abridge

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


def run(folder, *arguments, text=""):
    command = [sys.executable, "-m", "affine_lsp", *arguments]
    return subprocess.run(command, input=text.encode(), capture_output=True, cwd=folder)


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


def test_fix_reads_a_value_and_keeps_the_rest(tmp_path):
    for name in VALUES:
        (tmp_path / f"{name}.mlir").write_bytes(model(name).encode())
    assert run(tmp_path, "fix", "--jobs", "2", ".").returncode == 0
    for name in VALUES:
        assert (tmp_path / f"{name}.mlir").read_bytes().decode() == model(name).replace(
            LOADS, FOLDED
        )


def test_a_diff_and_standard_output_have_the_weights(tmp_path):
    text = model("list on many lines")
    assert run(tmp_path, "fix", "-", text=text).stdout.decode() == text.replace(LOADS, FOLDED)
    for name in ("hexadecimal", "list on many lines"):
        (tmp_path / "m.mlir").write_bytes(model(name).encode())
        patch = run(tmp_path, "fix", "--diff", "m.mlir").stdout
        subprocess.run(["git", "apply", "-p0"], input=patch, cwd=tmp_path, check=True)
        assert (tmp_path / "m.mlir").read_bytes().decode() == model(name).replace(LOADS, FOLDED)


def test_a_column_after_the_weights_is_that_of_the_file(tmp_path):
    line = f"memref.global @w : {KIND} = {VALUES['hexadecimal'][0]} {{alignment = oops}}"
    (finding,) = json.loads(run(tmp_path, "check", "--format", "json", "-", text=line).stdout)
    assert finding["start"] == {"line": 1, "column": line.index("oops") + 1}


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "large.mlir", "wb") as sparse:
        sparse.truncate(MAX_FILE_SIZE + 1)
    done = run(tmp_path, "check", "large.mlir")
    assert done.returncode == 2
    assert b"past the limit of 4,294,967,296 bytes" in done.stderr
