"""Whatever the quick proofs about boxes find, isl finds too."""

from collections import Counter
from itertools import product
from random import Random

from affine_lsp.ir.document import Document
from affine_lsp.ir.memory import boxes
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.polyhedral.function.flows import Liveness
from affine_lsp.polyhedral.model.op_relations import relation_of
from affine_lsp.polyhedral.relations.conflicts import ordered_conflicts, same_iteration
from tests.enumeration.kernels import kernel_from_seed

TYPE = "memref<64x64xf32>"
BOUNDS = ["0 to 4"] * 6 + ["0 to 1", "1 to 3", "2 to 6", "0 to 4 step 2", "0 to 2 step 2", "3 to 3"]


def subscript(random, counters):
    if not counters or random.random() < 0.2:
        return random.choice("001")
    forms = ["{0}"] * 8 + ["{0} + 1", "3 - {0}", "{0} * 2", "{0} + {1}", "{0} floordiv 2"]
    return random.choice(forms).format(*random.choices(counters, k=2))


def block(random, counters, buffer):
    for number in range(random.randint(1, 3)):
        choice = random.random()
        if choice < 0.6 and len(counters) < 3:
            counter, own = f"%i{len(counters)}", buffer
            yield f"affine.for {counter} = {random.choice(BOUNDS)} {{"
            if random.random() < 0.15:
                own = f"%local{len(counters)}"
                yield f"{own} = memref.alloca() : {TYPE}"
            yield from block(random, [*counters, counter], own)
            yield "}"
        elif choice > 0.95 and counters:
            yield f"affine.if affine_set<(d0) : (d0 - 2 >= 0)>({counters[-1]}) {{"
            yield f"affine.store %x, {buffer}[0, 0] : {TYPE} }}"
        else:
            cell = f"{buffer}[{subscript(random, counters[2:])}, {subscript(random, counters)}]"
            load = f"%v{len(counters)}_{number} = affine.load"
            yield f"{random.choice([load, 'affine.store %x,'])} {cell} : {TYPE}"


def layers(random):
    """Steps of a time loop that mostly read what the one before wrote."""
    yield "affine.for %t = 0 to 3 { affine.for %once = 0 to 1 {"
    bounds, cell = "0 to 4", "%a[0, %i]"
    for op in ("affine.store %x,", random.choice(["affine.store %x,", "%v = affine.load"])) * 2:
        if random.random() < 0.4:
            bounds = random.choice(BOUNDS)
            cell = f"%a[{random.choice(['0', '0', '%t'])}, {subscript(random, ['%i'])}]"
        yield f"affine.for %i = {bounds} {{ {op} {cell} : {TYPE} }}"
    yield "}}"


def texts():
    for seed in range(200):
        body = "\n".join(layers(Random(seed)) if seed % 2 else block(Random(seed), [], "%a"))
        yield f"func.func @f(%a: {TYPE}, %x: f32) {{\n{body}\nreturn\n}}"
    yield from (kernel_from_seed(seed).text for seed in range(40))


def proofs_about_pair(first, second):
    shared = sum(a is b for a, b in zip(first.domain.levels, second.domain.levels))
    for outer in range(shared + 1):
        precedes = boxes.plainly_precedes(first, second, outer)
        covers = boxes.plainly_covers(first, second)
        if precedes or covers:
            found = ordered_conflicts(relation_of(first), relation_of(second), outer)
            if precedes:
                yield "above" if first.op.start < second.op.start else "carried", found is not None
            if covers:
                yield "covers", found is not None and found.reaches_all


def proofs_about_write(write):
    for loop in (level.loop for level in write.domain.levels):
        outer = len(domain_of(loop).levels)
        if boxes.is_plainly_read_within(write, [loop], outer):
            flows = list(Liveness(write).readers())
            is_inside = all(loop.contains(flow.second.access.op) for flow in flows)
            is_local = is_inside and all(f.pairs <= same_iteration(f.pairs, outer) for f in flows)
            yield "within" if flows and outer else "unread", is_local
    read, is_last = boxes.plain_reader(write), boxes.is_plainly_last(write)
    if read or is_last:
        liveness = Liveness(write)
        readers = [flow.second.access for flow in liveness.readers()]
        yield ("read", read in readers) if read else ("last", not liveness.is_overwritten)


def test_isl_confirms_every_quick_proof():
    made = Counter()
    for text in texts():
        accesses = [access for nest in Document(text).nests() for access in accesses_in(nest)]
        pairs = [(a, b) for a, b in product(accesses, repeat=2) if a.buffer == b.buffer]
        proofs = [proof for pair in pairs for proof in proofs_about_pair(*pair)]
        proofs += [proof for a in accesses if a.writes for proof in proofs_about_write(a)]
        assert all(holds for _, holds in proofs), text
        made.update(kind for kind, _ in proofs)
    kinds = ("above", "carried", "covers", "read", "last", "within", "unread")
    assert min(made[kind] for kind in kinds) >= 10, made
