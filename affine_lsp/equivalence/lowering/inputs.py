"""Gives meaning to what a function is handed: its arguments, and the globals that it names."""

from dataclasses import replace

from affine_lsp.equivalence.lowering.layouts import (
    addresses_of,
    followed_type,
    has_unknown_strides,
    new_view,
)
from affine_lsp.equivalence.lowering.meanings import Meaning, Memref, unpacked
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.arithmetic import is_integer
from affine_lsp.equivalence.model.interface import Interface, Version, is_constant, key_of
from affine_lsp.equivalence.model.parameters import ANY_INDEX, ANY_SIZE, range_of_type
from affine_lsp.equivalence.model.program import View, at_subscripts
from affine_lsp.equivalence.model.terms import (
    Apply,
    Builtin,
    Index,
    NotModelled,
    Operation,
    digest,
    indices,
    tuple_of,
)
from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.constants import elements_of, has_initializer, is_elided
from affine_lsp.ir.ops import Declaration, Op, Value
from affine_lsp.ir.types import INDEX, MemRef, Strided


def _sizes(state: Lowering, value: Value, kind: MemRef) -> list[Expr]:
    parameters, sizes = state.interface.parameters, []
    for axis, size in enumerate(kind.shape or ()):
        name = f"{key_of(value)}_{axis}"
        if size is None:
            parameters.names.setdefault(name, f"dim({value.spelling}, {axis})")
        sizes.append(parameters.declare(name, ANY_SIZE) if size is None else constant(size))
    return sizes


def _normalized_view(state: Lowering, value: Value, kind: MemRef, laid_out: MemRef) -> View:
    """The buffer's cells are addresses: the subscripts of the version without a layout."""
    function, sizes = state.version.function, _sizes(state, value, laid_out)
    if (addresses := addresses_of(laid_out)) is None:
        raise NotModelled(function, f"has the type `{laid_out.text}`, whose layout has a symbol")
    if kind.layout is None:  # MLIR gives a `?` the size that holds the last cell.
        lasts = at_subscripts(addresses, [size - 1 for size in sizes])
        sizes = [last + 1 if n is None else constant(n) for n, last in zip(kind.shape or (), lasts)]
    view = new_view(state.builder, value.spelling, kind, sizes, by_address=True)
    view.buffer.sizes = (*[None] * len(addresses), *view.buffer.sizes[len(addresses) :])
    view.buffer.is_dense = False
    return view


def _with_named_strides(state: Lowering, view: View, key: str) -> View:
    """Makes a parameter of each stride, and of the offset, that the type leaves open."""
    declare = state.interface.parameters.declare
    strides = tuple(
        stride or declare(f"{key}_stride{axis}", ANY_INDEX)
        for axis, stride in enumerate(view.strides)
    )
    offset = view.offset or declare(f"{key}_offset", ANY_INDEX)
    view.buffer.strided = strides, offset
    return replace(view, strides=strides, offset=offset)


def _type_of_casts(interface: Interface, argument: Value) -> MemRef | None:
    """Returns the type to which both versions cast an unranked argument, if that is all they do."""
    if not isinstance(argument.type, MemRef) or argument.type.shape is not None:
        return None
    users = [use.op for each in interface.versions for use in each.arguments[argument.number].uses]
    if not all(user.is_modelled and user.name == "memref.cast" for user in users):
        return None
    kinds = {user.result_types[0] for user in users}
    return followed_type(kinds.pop()) if len(kinds) == 1 else None


def argument_of(state: Lowering, value: Value) -> Meaning:
    interface, key = state.interface, key_of(value)
    if kind := _type_of_casts(interface, value):
        state.unranked.add(value)
    elif (kind := followed_type(value.type)) is None:
        if not is_integer(value.type):
            return unpacked(Apply(Operation(Builtin.ARGUMENT, value.type, (key,))), value.type)
        interface.parameters.names.setdefault(key, value.spelling)
        ends = range_of_type(value.type)
        return Index(interface.parameters.declare(key, ends, value.type == INDEX))
    if laid_out := interface.laid_out("argument", value.number):
        view = _normalized_view(state, value, kind, laid_out)
    else:
        view = new_view(state.builder, value.spelling, kind, _sizes(state, value, kind))
    buffer = state.memory.add(view.buffer)
    if has_unknown_strides(kind) and interface.are_distinct:
        buffer.has_own_cells = interface.assumes_strides = True
    if isinstance(kind.layout, Strided) and view.is_whole and not laid_out:
        view = _with_named_strides(state, view, key)
    buffer.key, buffer.identity = key, tuple_of([], key)
    buffer.contents = Operation(Builtin.INITIAL, buffer.element, (key,))
    state.effects.expose(buffer)
    return Memref.of(view)


def _definition_text(version: Version, name: str) -> str | None:
    definition = version.definitions.resolve(name, version.function)
    return version.definitions.fingerprint(definition) if definition else None


def _first_contents(
    state: Lowering, name: str, definition: Op | None, shape: tuple[int, ...]
) -> tuple[str, ...]:
    """Returns labels that are equal in both versions only if the global starts the same.

    The values are decoded only if the text has changed, since weights can be most of a file.
    """
    if definition is None:
        return name, "not defined"
    text = _definition_text(state.version, name)
    state.interface.assumes_elided |= is_elided(definition)
    if all(_definition_text(each, name) == text for each in state.interface.versions):
        return name, "unchanged"
    if not has_initializer(definition):
        return name, "not initialized"
    elements = elements_of(definition)
    listed = elements and ([elements.splat] if elements.splat else elements.all())
    if not listed:
        return name, str(text)
    bits = [each.bits for each in listed]
    values = digest(repr((shape, bits if len(set(bits)) > 1 else bits[0])))
    return (values,) if is_constant(definition) else (name, values)


def global_of(state: Lowering, name: str) -> View | None:
    """Returns None for a global whose cells are not followed."""
    user, version = state.interface.globals[name], state.version
    definition = version.definitions.resolve(name, version.function)
    if (kind := followed_type(user.result_types[0])) is None or kind.cells is None:
        return None
    if definition and (
        not isinstance(definition.data, Declaration) or definition.data.type != kind
    ):
        raise NotModelled(definition, f"changes the type of `{name}`")
    shape = tuple(size or 0 for size in kind.shape or ())
    view = new_view(state.builder, name, kind, list(map(constant, shape)))
    buffer, labels = state.memory.add(view.buffer), _first_contents(state, name, definition, shape)
    buffer.key, buffer.is_constant = name, is_constant(definition)
    buffer.alignment = int(definition.flags.get("alignment", 1)) if definition else 1
    buffer.contents = Operation(Builtin.INITIAL, buffer.element, labels)
    buffer.identity = tuple_of(
        indices(view.sizes), *labels, repr((buffer.is_constant, buffer.alignment))
    )
    if not buffer.is_constant:
        state.effects.expose(buffer)
    elif definition and kind.layout is None and (elements := elements_of(definition)):
        state.builder.program.tables[buffer.contents] = elements, shape
    return view
