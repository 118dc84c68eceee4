"""The product's dependences equal the enumeration, and its witnesses are real."""

from types import SimpleNamespace

from hypothesis import HealthCheck, given, settings

from affine_lsp.features.dependence_report import dependence_report
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import all_accesses
from affine_lsp.polyhedral.analysis.dependences import dependences_between, possible_sinks
from affine_lsp.polyhedral.analysis.examples import witness_in
from affine_lsp.polyhedral.legality.verdicts import Fault, Refuted
from affine_lsp.transforms.fusion.partners import verdicts_in
from tests.enumeration import brute_force, views
from tests.enumeration.brute_force import Edge
from tests.enumeration.kernels import kernel_from_seed, kernels

seeded = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)


def assert_report_is_exact(kernel):
    report = dependence_report(Document(kernel.text))
    reported = [
        Edge(
            entry["source"]["line"],
            entry["sink"]["line"],
            entry["depth"],
            entry["kind"],
            tuple(map(tuple, entry["distance"])),
        )
        for entry in report["dependences"]
    ]
    assert sorted(reported) == brute_force.edges(kernel), kernel
    assert all(entry["exact"] for entry in report["dependences"]), kernel
    parallel = {}
    for loop in report["loops"]:
        assert loop["parallel"] is not None, kernel
        parallel[loop["line"]] = parallel.get(loop["line"], True) and loop["parallel"]
    assert parallel == brute_force.parallel_loops(kernel), kernel


def real_pair(kernel, instances, conflict, witness):
    """The two instances that a witness names, which must exist and conflict in that order."""
    pair = []
    for access, iteration in ((conflict.source, witness.first), (conflict.sink, witness.second)):
        line = kernel.line_at(access.op.start)
        named = [i for i in instances if i.access.line == line and i.iteration == dict(iteration)]
        assert named, f"line {line} never runs at {iteration}{kernel}"
        pair += named
    source, sink = pair
    context = f"lines {source.access.line} and {sink.access.line}, {witness}{kernel}"
    assert source.cells & sink.cells, f"no common cell: {context}"
    assert source.access.writes or sink.access.writes, f"two reads: {context}"
    assert source.time < sink.time, f"the source does not run first: {context}"
    return source, sink


def count_real_dependence_witnesses(kernel):
    instances = brute_force.instances(kernel)
    sources = [access for top in Document(kernel.text).nests() for access in all_accesses(top)]
    pairs = [(source, sink) for source in sources for sink in possible_sinks(source)]
    dependences = [found for pair in pairs for found in dependences_between(*pair)]
    for dependence in dependences:
        pair = real_pair(kernel, instances, dependence, dependence.witness())
        assert brute_force.depth(brute_force.distance(*pair)) == dependence.depth, kernel
    return len(dependences)


def count_real_fusion_witnesses(kernel):
    instances = brute_force.instances(kernel)
    verdicts = verdicts_in(Document(kernel.text))
    refuted = [v for v in verdicts if isinstance(v.blocker, Refuted)]
    reversed_ones = [v for v in refuted if v.blocker.violation.fault is Fault.REVERSED]
    for verdict in reversed_ones:
        violation, context = verdict.blocker.violation, verdict.context
        ends = SimpleNamespace(
            source=context.access(violation.source), sink=context.access(violation.sink)
        )
        real_pair(kernel, instances, ends, witness_in(context.region, violation))
    return len(reversed_ones)


def test_the_report_equals_the_enumeration():
    for seed in range(200):
        assert_report_is_exact(kernel_from_seed(seed))


def test_the_kernels_hold_every_kind_of_view_and_branch():
    text = "".join(kernel_from_seed(seed).text for seed in range(200))
    for name in (*(kind.__name__ for kind in views.KINDS), "view"):
        assert text.count(f"memref.{name} ") >= 5, name
    assert min(text.count("scf.if "), text.count("scf.index_switch ")) >= 3


def test_dependence_witnesses_are_real():
    assert sum(count_real_dependence_witnesses(kernel_from_seed(s)) for s in range(200, 300)) > 100


def test_fusion_blocked_witnesses_are_real():
    assert sum(count_real_fusion_witnesses(kernel_from_seed(s)) for s in range(300, 450)) > 5


@seeded
@given(kernels())
def test_the_report_and_all_witnesses_hold_for_a_drawn_kernel(kernel):
    assert_report_is_exact(kernel)
    count_real_dependence_witnesses(kernel)
    count_real_fusion_witnesses(kernel)
