"""Small programs, and the panel's picture of them."""

from affine_lsp.features.panel.picture import panel_at
from affine_lsp.ir.document import Document

TYPE = "memref<64x64xf32>"


def function(*body):
    head = f"func.func @f(%a: {TYPE}, %b: {TYPE}, %v: f32, %n: index) {{"
    return "\n".join([head, *body, "return", "}", ""])


def loops(headers, *body):
    return "\n".join([*(f"affine.for {h} {{" for h in headers), *body, *"}" * len(headers)])


def copy(source, target):
    return f"%x = affine.load {source} : {TYPE}\naffine.store %x, {target} : {TYPE}"


def picture(text, at="affine.store", encoding="utf-16"):
    return panel_at(Document(text), text.index(at), encoding)


def arrows(nest, window, kind):
    drawn = (a for a in window["arrows"] if nest["dependences"][a["dependence"]]["kind"] == kind)
    return {(tuple(arrow["from"]), tuple(arrow["to"])) for arrow in drawn}
