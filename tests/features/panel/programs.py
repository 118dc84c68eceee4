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


# Loops whose dependence does not show in the first iterations of their deepest path.
SHAPES = {
    "second inner loop": function(
        loops(
            ["%i = 0 to 8"],
            loops(["%j = 0 to 8"], copy("%b[1, %i]", "%b[1, %i]")),
            loops(["%j = 0 to 8"], copy("%b[0, %j]", "%b[0, %j]")),
        )
    ),
    "scratch": function(
        "%t = memref.alloca() : memref<f32>",
        loops(
            ["%i = 0 to 8"],
            "affine.store %v, %t[] : memref<f32>",
            loops(
                ["%j = 0 to 8"],
                "%x = affine.load %t[] : memref<f32>",
                f"affine.store %x, %a[%i, %j] : {TYPE}",
            ),
        ),
    ),
    "anti": function(
        loops(
            ["%i = 0 to 8", "%j = 0 to 8", "%k = affine_map<(i) -> (i + 1)>(%i) to 8"],
            copy("%a[%k, %j]", "%a[%i, %j]"),
        )
    ),
    "far": function(loops(["%i = 0 to 40"], copy("%a[%i, 0]", "%a[%i + 20, 0]"))),
    "far in both loops": function(
        loops(["%i = 0 to 40", "%j = 0 to 40 step 2"], copy("%a[%i, %j + 16]", "%a[%i + 9, %j]"))
    ),
    "reversed": function(loops(["%i = 0 to 64"], copy("%a[63 - %i, 0]", "%a[%i, 0]"))),
    "late": function(loops(["%i = 0 to 40"], copy("%a[30, 0]", "%a[%i, 0]"))),
    "by a symbol": function(
        loops(["%i = 0 to %n"], copy("%a[%i, 0]", "%a[%i + symbol(%n) - 9, 0]"))
    ),
    "in three loops": function(
        loops(
            ["%i = 1 to 9", "%j = 1 to 9", "%k = 1 to 9"],
            copy("%a[%i - 1, %j * 8 + %k - 9]", "%a[%i, %j * 8 + %k]"),
        )
    ),
    "possible": function(
        loops(
            ["%i = 0 to 8"], f"%s = arith.muli %i, %i : index\nmemref.store %v, %a[%s, %s] : {TYPE}"
        )
    ),
    "iter_args": function(
        "%total = affine.for %i = 0 to 8 iter_args(%sum = %v) -> f32 {",
        "%next = arith.addf %sum, %v : f32",
        "affine.yield %next : f32",
        "}",
        f"affine.store %total, %a[0, 0] : {TYPE}",
    ),
}
