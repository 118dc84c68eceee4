"""Finds what a proof about the ops does not cover: how symbols are linked, and the data layout.

LLVM relies on the `llvm.*` attributes of a function and of its arguments and results. So the second
version may not gain one, and may lose only those that are mere promises.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.model.interface import Version, is_constant
from affine_lsp.equivalence.model.spelling import Definitions, header_words
from affine_lsp.ir.constants import has_initializer, scalar_of
from affine_lsp.ir.memory.noalias import NOALIAS, marked_positions
from affine_lsp.ir.ops import Op
from affine_lsp.ir.structure.elementwise import elementwise_of
from affine_lsp.ir.symbols import is_function, is_global, is_interposable, is_private
from affine_lsp.ir.types import INDEX, INDEX_BITS

Attribute = tuple[str, str]  # This is a name and a value.

_PROMISES = frozenset(
    f"llvm.{name}"
    for name in """align dereferenceable dereferenceable_or_null noalias nocapture nofree nonnull
    noundef range readnone readonly writeonly""".split()
) | {"memory_effects", "no_unwind", "will_return"}
# Lowering also hands some attributes of a function to LLVM that lack the prefix.
_reaches_llvm = re.compile(
    r"llvm\..*|passthrough|CConv|\w+_fp_math\w*|fp_contract|target_(?:cpu|features)"
    r"|memory_effects|no_unwind|will_return"
).fullmatch
_C_INTERFACE, _LINKAGE = "llvm.emit_c_interface", "llvm.linkage"
_index_width = re.compile(r"[<,] index [,=] (\d+)").search


def _value_at(words: Sequence[str], start: int) -> str:
    """Reads what follows an attribute's name, up to the end of its entry."""
    depth, value = 0, []
    for word in words[start:]:
        if not depth and word in (",", "}", ":"):
            break
        depth += (word in ("(", "[", "{", "<")) - (word in (")", "]", "}", ">"))
        value.append(word)
    return "" if value in (["=", "unit"], ["=", "true"]) else " ".join(value)


def llvm_attributes(function: Op) -> Counter[Attribute]:
    """Returns those of the function, its arguments and its results, in either form."""
    words = header_words(function)
    names = ((k, word.strip('"')) for k, word in enumerate(words) if words[k - 1] in ("{", ","))
    found = Counter((name, _value_at(words, k + 1)) for k, name in names if _reaches_llvm(name))
    if any(function.blocks()):  # The proof heeds the marks on the arguments of a body.
        found[NOALIAS, ""] -= len(marked_positions(function))
    return +found


def _function_changes(definitions: Definitions, old: Op | None, new: Op) -> Iterator[str]:
    first = definitions.once(llvm_attributes, old) if old else Counter[Attribute]()
    second = definitions.once(llvm_attributes, new)
    for name, _ in second - first:
        is_wrapper = name == _C_INTERFACE and any(new.blocks())
        is_new_helper = name == _LINKAGE and old is None and not is_interposable(new)
        if not is_wrapper and not is_new_helper:
            yield f"has a new or changed attribute `{name}`, which is not modelled"
    for name, _ in first - second:
        if name not in _PROMISES:
            yield f"has lost the attribute `{name}`, which decides how it is called"


def _is_external(definition: Op) -> bool:
    is_uninitialized = {"uninitialized", "initial_value"}.intersection(header_words(definition))
    return not has_initializer(definition) and not is_uninitialized


def _global_changes(old: Op, new: Op) -> Iterator[str]:
    if _is_external(old) != _is_external(new):
        yield "is defined by another file in only one of the versions"
    if is_private(new) and not is_private(old) and not is_constant(old):
        yield "has become private, so other files no longer share it"


def linkage_doubt(before: Version, after: Version) -> Doubt | None:
    """Looks at the second version's function, and at all the symbols that it names."""
    for new in after.definitions.reached_from(after.function):
        is_compared = new is after.function
        old = (
            before.function
            if is_compared
            else before.definitions.resolve(new.symbol, before.function)
        )
        if is_function(new):
            changes = _function_changes(
                after.definitions, old if old and is_function(old) else None, new
            )
        elif old and is_global(old) and is_global(new):
            changes = _global_changes(old, new)
        else:
            continue
        for reason in changes:
            return Doubt(reason, new)
    return None


def _narrow_index_bits(function: Op) -> int | None:
    for module in function.ancestors():
        words = header_words(module)
        if "dlti.dl_spec" in words and (found := _index_width(" ".join(words))):
            return None if int(found[1]) == INDEX_BITS else int(found[1])
    return None


def _depends_on_width(op: Op, bits: int) -> bool:
    """Tells whether the op shows the width of an index even if no arithmetic overflows."""
    if (element := scalar_of(op)) is not None:
        return element.kind == INDEX and element.signed.bit_length() >= bits
    meaning = elementwise_of(op)
    if meaning is None or INDEX not in (meaning.type, meaning.operand_type):
        return False
    is_unsigned = op.name.endswith("ui") or meaning.predicate.startswith("u")
    return is_unsigned or op.name == "arith.shli" or (meaning.operand_type.bits or 0) > bits


def data_layout_doubt(before: Version, after: Version) -> Doubt | None:
    """Proofs and runs both take an index to have 64 bits, unless its width makes no difference."""
    for version in (before, after):
        if bits := _narrow_index_bits(version.function):
            for op in version.ops():
                if _depends_on_width(op, bits):
                    return Doubt(f"works on indices of {bits} bits, which are not modelled", op)
    return None
