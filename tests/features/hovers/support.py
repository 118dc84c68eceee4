from pathlib import Path

from affine_lsp.features.hovers.subject import hover_at
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document


def fixture(name):
    return (Path(__file__).parent / f"{name}.mlir").read_text()


def hover(text, words):
    return plain(hover_at(Document(text), text.index(words) + 1).text)


def function(arguments, body):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}\n"


def loop(body, bounds="0 to 8", variable="%i"):
    return f"affine.for {variable} = {bounds} {{\n{body}\n}}"
