"""The steps that a kernel is a sequence of. Each offers an edit, or narrowly fails to."""

from dataclasses import replace

from tests.execution.generator import buffers, nests, views
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import N, Range, box, identity, space_within
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import LARGEST_SYMBOL, SCALAR_ARGUMENTS, SCRAMBLE


def any_writable(out: Function, dice: Dice) -> Buffer:
    return write.pick_buffer(dice, write.whole_buffers(out, writable=True))


def _helper(out: Function, arguments: list[Buffer]) -> Function:
    """The body of a function whose memref parameters may all overlap."""
    parameters = [
        replace(buffer, name=name, roots=buffers.CALLER)
        for name, buffer in zip(("%src", "%dst"), arguments, strict=False)
    ]
    return Function(out.file, ["%src", "%dst", *SCALAR_ARGUMENTS], parameters)


def _call(out: Function, helper: Function, arguments: list[Buffer], result: str = "") -> str:
    """Defines the helper and returns the text of a call to it."""
    symbol = f"helper{next(out.file.serial)}"
    memrefs = dict(zip(("%src", "%dst"), (buffer.type for buffer in arguments), strict=False))
    parameters = memrefs | SCALAR_ARGUMENTS
    listed = ", ".join(f"{name}: {type_}" for name, type_ in parameters.items())
    header = f"private @{symbol}({listed})" + (f" -> {result}" if result else "")
    out.file.declarations[symbol] = helper.text(header)
    operands = ", ".join([*(buffer.name for buffer in arguments), *SCALAR_ARGUMENTS])
    return (
        f"func.call @{symbol}({operands}) : ({', '.join(parameters.values())}) -> {result or '()'}"
    )


def consume_in_helper(out: Function, dice: Dice, source: Buffer) -> None:
    arguments = [source, any_writable(out, dice)]
    helper = _helper(out, arguments)
    nests.consume(helper, dice, *helper.buffers)
    if dice.chance(0.3):
        write.reuse(helper, dice, Point())
    helper.line("return")
    out.line(_call(out, helper, arguments))


def _produce_in_helper(out: Function, dice: Dice, shape: tuple[int, ...], layout: str) -> Buffer:
    arguments = [any_writable(out, dice)]
    helper = _helper(out, arguments)
    made = nests.produce(helper, dice, buffers.allocate(helper, dice, shape, layout))
    helper.line(f"return {made.name} : {made.type}")
    made = replace(made, name=out.value("made", _call(out, helper, arguments, made.type)))
    out.buffers.append(made)
    return made


def scramble(out: Function, buffer: Buffer) -> None:
    view = views.cast(out, buffer)
    out.file.declarations[SCRAMBLE] = f"func.func private @{SCRAMBLE}({view.type})"
    out.line(f"func.call @{SCRAMBLE}({view.name}) : ({view.type}) -> ()")


def _scf_loop(out: Function, dice: Dice, buffer: Buffer) -> None:
    zero, one = out.constant(0, "index"), out.constant(1, "index")
    stop = "%n" if min(buffer.shape) >= LARGEST_SYMBOL else out.constant(min(buffer.shape), "index")
    with out.scope():
        name = out.fresh("e", may_number=False)
        with out.region(f"scf.for {name} = {zero} to {stop} step {one}"):
            address = f"{buffer.name}[{', '.join([name] * len(buffer.shape))}] : {buffer.type}"
            value = write.combine(out, dice, [out.value("v", f"memref.load {address}")])
            out.line(f"memref.store {value}, {address}")


def interlude(out: Function, dice: Dice, subject: Buffer) -> None:
    """Ops between two nests, which often touch what the nests do."""
    if subject.written or dice.chance(0.4):
        subject = any_writable(out, dice)
    cell = write.cell_of(dice, Point(), subject)
    twins = [
        other
        for other in write.whole_buffers(out, writable=True)
        if other.shape == subject.shape and not other.roots & subject.roots
    ]
    match dice.pick(
        ("load", "store", "record", "scramble", "copy", "alias", "scf", "nest", "call")
    ):
        case "store":
            write.store(out, dice, Point(), cell, write.scalar(out, dice))
        case "record":
            write.record(out, write.load(out, dice, Point(), cell))
        case "scramble" if subject.is_plain and len(subject.shape) == 1:
            scramble(out, subject)
        case "copy" if twins:
            twin = dice.pick(twins)
            source, target = dice.pick(((subject, twin), (twin, subject)))
            write.copy(out, source, target)
        case "alias":
            alias = views.add_alias(out, dice, subject)
            if alias.writable:
                nests.update(out, dice, alias)
        case "scf":
            _scf_loop(out, dice, subject)
        case "nest":
            nests.update(out, dice, subject)
        case "call":
            consume_in_helper(out, dice, subject)
        case _:
            out.scalars.append(write.load(out, dice, Point(), cell))


def _temporary(out: Function, dice: Dice, *, with_layout: bool) -> tuple[Buffer, bool]:
    """A new buffer after its producer has run, and whether it may be deallocated."""
    shape = buffers.any_shape(dice)
    kind = dice.weighted(
        {"whole": 11, "part": 3, "dynamic": 2, "stack": 1, "reduced": 2}
        | ({"returned": 4, "global": 1} if with_layout else {})
    )
    layout = buffers.any_layout(out, dice, shape, static=kind != "whole") if with_layout else ""
    if kind == "returned":
        return _produce_in_helper(out, dice, shape, layout), True
    if kind == "global" and "strided" not in layout:
        return nests.produce(out, dice, buffers.private_global(out, shape, layout)), False
    if kind == "dynamic" and shape[0] >= LARGEST_SYMBOL and "strided" not in layout:
        buffer = buffers.allocate(out, dice, shape, layout, size="%n")
        size = N
        if dice.chance(0.5):
            axis = out.constant(0, "index")
            length = out.value("len", f"memref.dim {buffer.name}, {axis} : {buffer.type}")
            size = f"symbol({length})"
        space = (Range(("0",), (size,), 0, LARGEST_SYMBOL - 1), *box(shape[1:]))
        return nests.produce_part(out, dice, buffer, space), True
    buffer = buffers.allocate(out, dice, shape, layout, op="alloca" if kind == "stack" else "alloc")
    if kind == "part":
        return nests.produce_part(out, dice, buffer, space_within(dice, shape, 0.7)), True
    nests.produce(out, dice, buffer)
    if kind == "reduced":
        nests.reduce_in_memory(out, dice, buffer)
    return buffer, kind != "stack"


def use(out: Function, dice: Dice, source: Buffer) -> None:
    has_layout = "," in source.type
    kinds = {"map": 12, "fold": 3, "chain": 3, "call": 8 if has_layout else 1, "vector": 1}
    match dice.weighted(kinds | {"alias": 1, "scf": 1}):
        case "fold":
            nests.reduce_by_value(out, dice, source)
        case "chain":
            space, cells = nests.reads_of(dice, source)
            link = buffers.allocate(out, dice, tuple(max(loop.high + 1, 2) for loop in space))
            target = Cell(link, identity(len(space)))
            nests.assign(out, dice, space, target, cells, one_to_one=True)
            nests.consume(out, dice, replace(link, written=(space, target.subscripts)))
            out.to_free.append(link)
        case "call" if not source.written:
            consume_in_helper(out, dice, source)
        case "vector" if not source.written and nests.has_vectors(source):
            nests.vector_loop(out, dice, source)
        case "alias" if not source.written:
            nests.consume(out, dice, views.add_alias(out, dice, source))
        case "scf":
            with out.region("scf.if %flag"):
                nests.consume(out, dice, source)
        case _:
            nests.consume(out, dice, source)


def through_temporary(out: Function, dice: Dice, *, with_layout: bool = False) -> None:
    buffer, on_heap = _temporary(out, dice, with_layout=with_layout)
    for _ in range(dice.weighted({1: 16, 2: 3, 0: 1})):
        if dice.chance(0.25):
            interlude(out, dice, buffer)
        use(out, dice, buffer)
    match dice.pick(("never", "now", "last")) if on_heap else "never":
        case "now":
            out.free(buffer)
        case "last":
            out.to_free.append(buffer)


def through_layout(out: Function, dice: Dice) -> None:
    through_temporary(out, dice, with_layout=True)


def through_existing_buffer(out: Function, dice: Dice) -> None:
    buffer = any_writable(out, dice)
    dice.pick((nests.produce, nests.update, nests.update, nests.reduce_in_memory))(
        out, dice, buffer
    )
    if dice.chance(0.25):
        interlude(out, dice, buffer)
    use(out, dice, buffer)


def siblings(out: Function, dice: Dice) -> None:
    source = write.pick_buffer(dice, write.whole_buffers(out))
    for _ in range(2):
        dice.pick((nests.consume, nests.reduce_by_value))(out, dice, source)


def forwarding(out: Function, dice: Dice) -> None:
    if dice.chance(0.4):
        views.add_alias(out, dice)
    shape = () if dice.chance(0.2) else buffers.any_shape(dice)
    with write.loops(out, space_within(dice, shape)) as point:
        write.reuse(out, dice, point)


def overwriting(out: Function, dice: Dice) -> None:
    """Two nests write one buffer; the second may cover the first or fall short."""
    buffer = any_writable(out, dice)
    target = Cell(buffer, identity(len(buffer.shape)))
    nests.assign(out, dice, space_within(dice, buffer.shape, 0.2), target, [], one_to_one=True)
    if dice.chance(0.3):
        interlude(out, dice, buffer)
    space = space_within(dice, buffer.shape)
    source = write.any_cell(out, dice, Point(space))
    nests.assign(out, dice, space, target, [source], one_to_one=True)


def vectors(out: Function, dice: Dice) -> None:
    candidates = [b for b in write.whole_buffers(out, writable=True) if nests.has_vectors(b)]
    buffer = write.pick_buffer(dice, candidates, 1)
    nests.vector_loop(out, dice, buffer)
    if dice.chance(0.5):
        dice.pick((nests.vector_loop, nests.consume))(out, dice, buffer)
