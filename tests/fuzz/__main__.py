"""Fuzzes the reader and its incremental updates: `python -m tests.fuzz -max_total_time=600`.

An input is a text, then a 0xFF byte, which UTF-8 never holds, then the choices for a few edits.
Arguments go to libFuzzer; name a folder to keep the inputs that it finds, or a file to replay one.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["affine_lsp"]):
    from tests.fuzz.target import exercise, seeds


def main():
    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(seeds()):
            (Path(folder) / f"seed-{number}").write_bytes(seed)
        replays = any(Path(argument).is_file() for argument in sys.argv[1:])
        options = ["-timeout=10", "-max_len=4096", *sys.argv[1:], *([] if replays else [folder])]
        atheris.Setup([sys.argv[0], *options], exercise)
        atheris.Fuzz()


main()
