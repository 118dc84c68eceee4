"""Gives a verdict for each function and pass of a dump.

A pass is blamed only if its output differs from everything that can have been its input. Wherever
the change may come from a pass that was not printed, or from another function of the same name,
the verdict is unknown.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from affine_lsp.equivalence.assumptions import Condition
from affine_lsp.equivalence.model.spelling import Definitions
from affine_lsp.features.verification.functions import is_internal, problem_in
from affine_lsp.features.verification.passes.comparing import ADD_SCOPE, compare_appearances
from affine_lsp.features.verification.passes.evidence import evidence_in
from affine_lsp.features.verification.passes.snapshots import Appearance, Snapshot
from affine_lsp.features.verification.passes.tracks import Track, Tracks, has_same_place
from affine_lsp.features.verification.verdicts import Verdict
from affine_lsp.ir.symbols import is_private, resolve_symbol

UNPRINTED = "unprinted passes"
_MAX_CANDIDATES = 8
_NEVER_ADD_OPS = ("cse", "symbol-dce", "loop-invariant-code-motion")
_ADD_BEFORE = "add -mlir-print-ir-before-all"
_ADD_ALL = "use -mlir-print-ir-before-all and -mlir-print-ir-after-all"


@dataclass(frozen=True)
class PassVerdict:
    """The verdict's places are in the documents of the two snapshots."""

    verdict: Verdict
    before: Snapshot
    after: Snapshot


@dataclass(frozen=True)
class _Outcome:
    appearance: Appearance
    track: Track | None  # The function continues this track.
    result: PassVerdict | None = None

    @property
    def answer(self) -> str | None:
        return self.result.verdict.verdict if self.result else None


def pass_verdicts(
    snapshots: Sequence[Snapshot], conditions: Sequence[Condition] = ()
) -> Iterator[PassVerdict | None]:
    """Yields the verdicts in order. It also yields None, so that other work can go between."""
    judge = _Judge(snapshots, conditions)
    for snapshot in judge.evidence.snapshots:
        yield from judge.read(snapshot)


def _moment(snapshot: Snapshot) -> str:
    if snapshot.header is None:
        return "the pipeline's input or result"
    return f"the {'start' if snapshot.is_before else 'end'} of `{snapshot.pass_name}`"


def _name_of_gap(old: Appearance) -> str:
    """Names what ran between an appearance and the next, where that is no pass's output."""
    return old.snapshot.pass_name if old.is_input else UNPRINTED


class _Judge:
    def __init__(self, snapshots: Sequence[Snapshot], conditions: Sequence[Condition]) -> None:
        self.evidence, self._conditions = evidence_in(snapshots), conditions
        self._tracks = Tracks()
        self._omits_passes = self.evidence.omits_passes
        self._last_of_anchor: dict[tuple[str, str], Snapshot] = {}

    def read(self, snapshot: Snapshot) -> Iterator[PassVerdict | None]:
        outcomes = []
        for appearance in snapshot.appearances:
            outcomes.append(self._follow(appearance))
            yield None
        for outcome in outcomes:
            if result := self._in_view_of_callers(outcome, outcomes):
                yield result
        yield from self._removals(snapshot, outcomes)
        for outcome in outcomes:
            self._tracks.extend(outcome.track, outcome.appearance)
        self._last_of_anchor[snapshot.anchor] = snapshot

    def _name(self, new: Appearance, track: Track | None) -> str:
        """Returns the function's path. The name of a module around all others does not count."""
        modules = max(new.modules, track.located.modules if track else (), key=len)
        if modules[:1] == (self.evidence.outermost,):
            modules = modules[1:]
        return "::".join([*(each.name for each in modules if each.name), new.name])

    def _follow(self, new: Appearance) -> _Outcome:
        """Finds the track that the appearance continues, and judges the step from it."""
        tracks, snapshot = self._tracks.candidates(new), new.snapshot
        inputs = {t: old for t in tracks if new.is_output and (old := t.input_of(snapshot))}
        olds = inputs or {track: track.latest for track in tracks}
        if not olds:
            return _Outcome(new, None, self._failure(new))
        likeliest, old = next(iter(olds.items()))
        is_unchanged = old.spelling == new.spelling
        if not new.is_output and (is_unchanged or snapshot in self.evidence.nested):
            return _Outcome(new, likeliest)
        if not old.has_body:
            return _Outcome(new, likeliest if is_unchanged or len(olds) == 1 else None)
        may_be_another = not inputs and any(self._may_be_another(new, each) for each in tracks)
        if may_be_another and old.interface != new.interface:
            return _Outcome(new, None)

        track, verdict = self._compare(new, olds)
        old = olds[track]
        continued: Track | None = track
        if may_be_another and verdict.verdict != "equivalent":
            if self._has_unseen_twin(new, track) and not new.is_output:
                return _Outcome(new, None)
            # Threads interleave the dumps of namesakes, so the track may still be needed.
            may_interleave = new.is_alone or track.input_of(snapshot) is not None
            if not new.has_full_path and (may_interleave or verdict.verdict == "different"):
                continued = None
        if len(olds) > 1 and verdict.verdict != "equivalent":
            continued = None  # Nothing tells which of the tracks it continues.
        if not inputs:
            verdict = self._without_input(verdict, old, new, tracks, may_be_another)
        if new.is_output and snapshot.has_failed:
            verdict = _of_failed_pass(verdict)
        name = snapshot.pass_name if new.is_output else _name_of_gap(old)
        result = PassVerdict(replace(verdict, pass_name=name), old.snapshot, snapshot)
        return _Outcome(new, continued, result)

    def _compare(self, new: Appearance, olds: dict[Track, Appearance]) -> tuple[Track, Verdict]:
        """Finds a version that is equivalent. "Different" means different from every one."""
        verdicts: list[tuple[Track, Verdict]] = []
        for track, old in list(olds.items())[:_MAX_CANDIDATES]:
            verdict = compare_appearances(
                self._name(new, track), old, new, self._tracks, self.evidence, self._conditions
            )
            if verdict.verdict == "equivalent":
                return track, verdict
            verdicts.append((track, verdict))
        track, verdict = min(verdicts, key=lambda pair: pair[1].verdict != "unknown")
        name = self._name(new, None if len(olds) > 1 else track)
        if len(olds) > _MAX_CANDIDATES:
            message = f"more than {_MAX_CANDIDATES} functions have this name; {ADD_SCOPE}"
            return track, Verdict(name, "unknown", message, None, new.op.name_span)
        return track, replace(verdict, function=name)

    def _has_unseen_twin(self, new: Appearance, track: Track) -> bool:
        """Tells whether the dump shows more functions of this name than have been met so far."""
        is_placed = new.snapshot.copies[new.name] > 1 and has_same_place(track.located, new)
        return not is_placed and len(self._tracks.named(new.name)) < self.evidence.copies[new.name]

    def _may_be_another(self, new: Appearance, track: Track) -> bool:
        """Tells whether a pipeline may be starting on another function of the same name."""
        if new.snapshot.header is None:
            return False
        if track.starts_again(new.snapshot) or track.latest.snapshot.has_failed:
            return True
        copies = self.evidence.copies[new.name]
        if copies == 1 or new.has_full_path or not (new.is_alone or track.located.is_alone):
            return False
        # The name is shared and one side lacks its module, so all namesakes have to be known.
        places = {(t.located.modules, t.located.ordinal) for t in self._tracks.named(new.name)}
        return len(places - {((), 0)}) < copies

    def _without_input(
        self,
        verdict: Verdict,
        old: Appearance,
        new: Appearance,
        tracks: list[Track],
        may_be_another: bool,
    ) -> Verdict:
        """Weakens a verdict for which the dump does not print one pass's input and output."""
        is_adjacent = new.is_output and not old.is_input
        if not is_adjacent and old.spelling != new.spelling:
            self._omits_passes |= not may_be_another
        if verdict.verdict != "different":
            return verdict
        between = f"it changes between {_moment(old.snapshot)} and {_moment(new.snapshot)}"
        if may_be_another:
            doubt = "passes may have gone unprinted there, or this is another function of that name"
            advice = "dump one input, before and after all passes, with -mlir-print-ir-module-scope"
        elif not is_adjacent or self._may_omit_passes(old, new, tracks):
            doubt, advice = "passes may have gone unprinted there", _ADD_ALL
        else:
            basis = f"The pass's input is taken to be the last dump; {_ADD_BEFORE} to be sure."
            return replace(verdict, message=f"{verdict.message}\n{basis}")
        message = f"{between}, but {doubt}, so no pass is blamed ({advice}): {verdict.message}"
        return replace(verdict, verdict="unknown", message=message)

    def _may_omit_passes(self, old: Appearance, new: Appearance, tracks: list[Track]) -> bool:
        """Tells whether anything suggests that two outputs are not those of adjacent passes."""
        snapshot = new.snapshot
        if snapshot.pass_name in _NEVER_ADD_OPS and len(new.op.walk()) > len(old.op.walk()):
            self._omits_passes = True
        # `-mlir-print-ir-after=NAME` prints every run of one pass, and nothing between them.
        is_repeated = all(snapshot.pass_name in track.passes for track in tracks)
        is_impossible = snapshot.is_of_function_pass and old.interface != new.interface
        is_nested = snapshot in self.evidence.nested
        return self._omits_passes or is_repeated or is_impossible or is_nested

    def _failure(self, new: Appearance) -> PassVerdict | None:
        """Reports a pass that failed on a function which the dump has not shown before."""
        if not (new.is_output and new.snapshot.has_failed and new.has_body):
            return None
        message = f"the pass failed, and the dump lacks its input; {_ADD_BEFORE}"
        name, snapshot = self._name(new, None), new.snapshot
        verdict = Verdict(name, "unknown", message, None, new.op.name_span, snapshot.pass_name)
        return PassVerdict(verdict, snapshot, snapshot)

    def _in_view_of_callers(self, own: _Outcome, outcomes: list[_Outcome]) -> PassVerdict | None:
        """A pass on a module may fit a private function to its callers, as `sccp` does."""
        new, result = own.appearance, own.result
        is_exposed = new.snapshot.is_of_function_pass or not is_internal(new.op)
        if not result or own.answer == "equivalent" or is_exposed or problem_in(new.op):
            return result
        definitions = Definitions(resolve_symbol)
        answers = {
            each.answer
            for each in outcomes
            if each.appearance.has_body and not is_internal(each.appearance.op)
            if new.op in definitions.reached_from(each.appearance.op)
        }
        if answers == {"equivalent"}:
            message = "it is private, and the public functions that call it compute the same"
            verdict = replace(result.verdict, verdict="equivalent", message=message)
            return replace(result, verdict=replace(verdict, before=None, after=None))
        if "different" in answers or own.answer == "unknown":
            return result
        message = "it is private, so the pass may have fitted it to its callers; by itself, "
        verdict = replace(result.verdict, message=message + result.verdict.message)
        return replace(result, verdict=replace(verdict, verdict="unknown"))

    def _removals(self, snapshot: Snapshot, outcomes: list[_Outcome]) -> Iterator[PassVerdict]:
        """Yields a verdict for each public function that is gone after a pass on its module."""
        earlier = self._last_of_anchor.get(snapshot.anchor)
        if not earlier or not snapshot.is_after or snapshot.is_of_function_pass:
            return
        is_input = earlier.is_before and earlier.pass_name == snapshot.pass_name
        continued = {self._tracks.of(each) for each in earlier.appearances}
        has_survivor = any(each.track in continued for each in outcomes)
        if outcomes and not has_survivor and any(each.track for each in outcomes):
            return  # These are two unnamed modules.
        for old in earlier.appearances:
            if not old.has_body or is_private(old.op) or old.name in snapshot.copies:
                continue
            track = self._tracks.of(old)
            if not old.is_in_anchor or (not is_input and track.starts_again(snapshot)):
                continue  # Another input starts here.
            is_adjacent = not earlier.is_before and not self._omits_passes
            is_certain = is_input or (is_adjacent and (has_survivor or not outcomes))
            is_certain &= not snapshot.may_be_overwritten
            verdict = _of_removal(self._name(old, track), old, snapshot, is_certain)
            yield PassVerdict(replace(verdict, pass_name=snapshot.pass_name), earlier, snapshot)


def _of_failed_pass(verdict: Verdict) -> Verdict:
    if verdict.verdict == "equivalent":
        message = "the pass failed; what it left of this function computes the same"
        return replace(verdict, verdict="unknown", message=message)
    return replace(verdict, message=f"the pass failed, and {verdict.message}")


def _of_removal(name: str, old: Appearance, snapshot: Snapshot, is_certain: bool) -> Verdict:
    place = old.op.name_span
    if not snapshot.section.is_balanced or problem_in(snapshot.root):
        return Verdict(name, "unknown", "it is not found, and the output cannot be read", place)
    if old.op.name != "func.func" or snapshot.has_failed or _mentions(snapshot, old.name):
        return Verdict(name, "unknown", "it is no longer there as a function", place)
    if not is_certain:
        doubt = "passes may have gone unprinted, or this is another input"
        return Verdict(name, "unknown", f"it is gone, but {doubt} ({_ADD_ALL})", place)
    return Verdict(name, "different", "the pass has removed it", place)


def _mentions(snapshot: Snapshot, name: str) -> bool:
    """Tells whether the snapshot still holds the name, as a symbol or in a string."""
    pattern = re.compile(rf'[@"]{re.escape(name)}(?![\w$.])')
    return bool(pattern.search(snapshot.document.text, *snapshot.root.span))
