"""Says in words what the grammar expected."""

_CLASSES = {
    "TYPE": "a type",
    "VALUE": "a value",
    "INT": "an integer",
    "REGION": "a `{` to open the body",
    "SYMBOL": "a name such as `@f`",
    "MAP": "an affine map",
    "SET": "an affine set",
    "LABEL": "a block such as `^bb1`",
    "ID": "a name",
    "STRING": "a string",
    "$END": "the end of the op",
}
# What closes or moves on is nearly always what was left out.
_LIKELIEST = ("]", ")", "to", "=", "->", "TYPE", "REGION", ":", "SYMBOL", "VALUE", "$END")

_EXAMPLES = {
    "FOR": "{} %i = 0 to %n {{ ... }}",
    "PARALLEL": "{} (%i, %j) = (0, 0) to (8, 8) {{ ... }}",
    "IF": "{} #set(%i)[%n] {{ ... }}",
    "APPLY": "%x = {} #map(%i)[%n]",
    "LOAD": "%v = {} %m[%i, %j] : memref<8x8xf32>",
    "STORE": "{} %v, %m[%i, %j] : memref<8x8xf32>",
    "PREFETCH": "{} %m[%i], read, locality<3>, data : memref<8xf32>",
    "ALLOC": "%m = {}(%n) : memref<?x8xf32>",
    "SUBVIEW": "%s = {} %m[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>",
    "DIM": "%n = {} %m, %c0 : memref<?xf32>",
    "COMPARE": "%c = {} predicate, %a, %b : type",
    "SELECT": "%x = {} %c, %a, %b : f32",
    "CONSTANT": "%c = {} 0 : index",
    "RETURN": "{} %v : f32",
    "CALL": "%r = {} @f(%v) : (f32) -> f32",
    "FUNC": "{} @f(%a: f32) -> f32 {{ ... }}",
    "SCF_FOR": "{} %i = %from to %to step %step {{ ... }}",
    "SCF_IF": "{} %condition {{ ... }}",
    "GENERIC": "%r = {}(%v) : (f32) -> f32",
    "LABEL": "^bb1(%v: f32):",
    "MAP": "affine_map<(d0)[s0] -> (d0 + s0)>",
    "SET": "affine_set<(d0)[s0] : (d0 - s0 >= 0)>",
}


def _wanted(rule: str, expected: frozenset[str]) -> str:
    kinds = [kind for kind in _LIKELIEST if kind in expected] or sorted(expected)
    wanted = _CLASSES.get(kinds[0], f"`{kinds[0]}`")
    if "ID" in expected and rule in ("MAP", "SET"):
        wanted = "a name such as `d0`"
    elif rule == "FUNC" and "SYMBOL" in expected:
        wanted = _CLASSES["SYMBOL"]
    if {"VALUE", "INT", "-", "("} <= expected and "]" not in expected:
        wanted = "an affine expression" if "MAP" not in expected else "a bound"
    elif "," in expected and kinds[0] in "]):":
        wanted += " or `,`"
    return wanted


def describe_mismatch(rule: str, subject: str, expected: frozenset[str], found: str | None) -> str:
    if found == '"':
        return "this string is never closed"
    if rule == "SET" and expected == {"="}:
        return "a constraint compares with `>=`, `<=` or `==`"
    if found is not None and found.startswith("{"):
        found = "{"
    wanted = _wanted(rule, expected)
    if found is None:
        message = f"expected {wanted} after this"
    else:
        shown = found.partition("\n")[0].strip()
        message = f"expected {wanted}, found `{shown if len(shown) < 30 else shown[:24] + '...'}`"
    example = _EXAMPLES.get(rule)
    return f"{message}; the form is `{example.format(subject)}`" if example else message
