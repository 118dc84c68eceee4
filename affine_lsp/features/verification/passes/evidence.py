"""Gathers what a dump shows of itself as a whole, which has to be known before a pass is judged."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.features.verification.passes.snapshots import Module, Snapshot
from affine_lsp.syntax.dumps import dump_header

_MARK = "// -----// IR Dump "
# These passes run other passes between changes of their own. Each comes with the pass that it runs.
_NESTED_PASS_OF = {"inline": "canonicalize"}


@dataclass(frozen=True)
class Evidence:
    snapshots: Sequence[Snapshot]  # These snapshots follow from one another.
    copies: Counter[str]  # There are at least this many symbols of each name.
    declared: frozenset[str]  # The symbols of these names are printed, and never with a body.
    nested: frozenset[Snapshot]  # These were printed while another pass was under way.
    omits_passes: bool  # Some pass certainly changed the IR without being printed.
    outermost: Module | None  # This module is around all others, if any is.


def evidence_in(snapshots: Sequence[Snapshot]) -> Evidence:
    first = next((k for k, each in enumerate(snapshots) if each.header), len(snapshots))
    results = [each for each in snapshots[first:] if not each.header]
    copies = sum((each.copies for each in results), Counter[str]())
    paths_of = defaultdict[str, set[tuple[Module, ...]]](set)
    for snapshot in snapshots:
        copies |= snapshot.copies
        for each in snapshot.appearances:
            paths_of[each.name].add(each.modules)
    for name, paths in paths_of.items():
        endings = {path[start:] for path in paths for start in range(1, len(path) + 1)}
        copies[name] = max(copies[name], len(paths - endings))
    defined = {each.name for one in snapshots for each in one.appearances if each.has_body}
    if results and results != list(snapshots[-1:]):
        # The input was split, and nothing tells which result belongs to which dumps.
        snapshots = [each for each in snapshots if each not in results]
    paths = {path for each in paths_of.values() for path in each if path}
    inner = {module for path in paths for module in path[1:]}
    roots = {path[0] for path in paths} - inner
    return Evidence(
        snapshots,
        copies,
        frozenset(paths_of.keys() - defined),
        _nested(snapshots),
        _result_is_new(snapshots, copies) or _has_lost_a_header(snapshots),
        next(iter(roots)) if len(roots) == 1 else None,
    )


def _nested(snapshots: Sequence[Snapshot]) -> frozenset[Snapshot]:
    nested: set[Snapshot] = set()
    latest: dict[tuple[str, str], int] = {}
    for index, snapshot in enumerate(snapshots):
        start = latest.get(snapshot.anchor)
        latest[snapshot.anchor] = index
        if not snapshot.is_after or snapshot.is_of_function_pass:
            continue
        if start is not None and snapshots[start].is_before:
            if snapshots[start].pass_name == snapshot.pass_name:
                nested.update(snapshots[start + 1 : index])
        elif inner_pass := _NESTED_PASS_OF.get(snapshot.pass_name):
            for earlier in reversed(snapshots[:index]):
                if not earlier.is_of_function_pass or earlier.pass_name != inner_pass:
                    break
                nested.add(earlier)
    return frozenset(nested)


def _result_is_new(snapshots: Sequence[Snapshot], copies: Counter[str]) -> bool:
    """Tells whether the pipeline's result holds a function that differs from its last dump."""
    if not snapshots or snapshots[-1].header:
        return False
    last = {each.name: each for snapshot in snapshots[:-1] for each in snapshot.appearances}
    return any(
        each.has_body and copies[each.name] == 1 and each.spelling != last[each.name].spelling
        for each in snapshots[-1].appearances
        if each.name in last
    )


def _has_lost_a_header(snapshots: Sequence[Snapshot]) -> bool:
    """Where both streams go to one file, other output can end in the middle of a header's line."""
    for document in {each.document for each in snapshots}:
        headers = list(filter(None, map(dump_header, document.tree.sections)))
        if document.text.count(_MARK) > len(headers):
            return True
    return False
