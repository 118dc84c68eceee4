"""What generated programs and the driver that calls them agree on."""

ENTRY = "kernel"
ARGUMENT_SHAPES = {"%x": (12,), "%y": (12,), "%A": (6, 6), "%B": (6, 6), "%C": (4, 4, 4)}
SCALAR_ARGUMENTS = {"%n": "index", "%m": "index", "%flag": "i1"}
# %n is never negative, so it can size a buffer; %m may be.
LARGEST_SYMBOL = 6
# The shape of the public global and of a returned buffer.
VECTOR_SHAPE = (12,)
CELL_BYTES = 4
# A program only declares these; the driver defines them.
SHARED_GLOBAL = "shared"
RECORD = "record"  # observes a value
HISTORY = "history"  # gives a value that depends on all earlier outside calls
SCRAMBLE = "scramble"  # reads and rewrites the buffer that it is given
KEEP = "keep"  # only remembers the buffer that it is given
SCRAMBLE_KEPT = "scramble_kept"
SCRAMBLE_GLOBAL = "scramble_shared"
EXIT = "exit"
# The driver has one of each of these for each element type.
TYPED_SYMBOLS = (SHARED_GLOBAL, RECORD, HISTORY, SCRAMBLE, KEEP, SCRAMBLE_KEPT, SCRAMBLE_GLOBAL)


def memref_type(shape: tuple[int | str, ...], element: str, layout: str = "") -> str:
    extents = "".join(f"{extent}x" for extent in shape)
    return f"memref<{extents}{element}{', ' + layout if layout else ''}>"


def entry_parameters(element: str) -> dict[str, str]:
    memrefs = {name: memref_type(shape, element) for name, shape in ARGUMENT_SHAPES.items()}
    return memrefs | SCALAR_ARGUMENTS
