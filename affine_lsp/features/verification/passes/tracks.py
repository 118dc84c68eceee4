"""Keeps the latest version of each function and global while a dump is read.

A function that is printed alone shows only its own name, which others may share: those of other
modules, and those of other inputs under `-split-input-file`. So an appearance may continue any of
several tracks.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from affine_lsp.equivalence.model.spelling import Definitions
from affine_lsp.features.verification.passes.snapshots import Appearance, Module, Snapshot
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import resolve_symbol


@dataclass(eq=False)
class Track:
    """Holds the appearances of one function or global."""

    latest: Appearance
    # This is its last appearance in a module, among those that show the most of its path.
    located: Appearance
    # These passes were printed for it, in this order.
    passes: list[str] = field(default_factory=list)
    # For each kind of op that passes run on, the input of the pass that started last.
    inputs: dict[str, Appearance] = field(default_factory=dict)

    def starts_again(self, snapshot: Snapshot) -> bool:
        """Tells whether the snapshot is of the first pass that ran on it, as a new input's is."""
        return self.passes[:1] == [snapshot.pass_name]

    def input_of(self, snapshot: Snapshot) -> Appearance | None:
        """Returns what was printed before the pass that this snapshot was printed after."""
        found = self.inputs.get(snapshot.anchor[0])
        return found if found and found.snapshot.pass_name == snapshot.pass_name else None


def _ends_with(path: tuple[Module, ...], ending: tuple[Module, ...]) -> bool:
    return not ending or path[-len(ending) :] == ending


def _may_share_module(one: Appearance, other: Appearance) -> bool:
    if one.modules == other.modules:
        return True
    if len(one.modules) > len(other.modules):
        one, other = other, one
    return not one.has_full_path and _ends_with(other.modules, one.modules)


def has_same_place(one: Appearance, other: Appearance) -> bool:
    """Tells whether both are printed with the same path. An empty path says nothing."""
    return bool(one.modules) and (one.modules, one.ordinal) == (other.modules, other.ordinal)


class Tracks:
    def __init__(self) -> None:
        self._by_name = defaultdict[str, list[Track]](list)  # The last to change comes last.
        self._of_op: dict[Op, Track] = {}

    def named(self, name: str) -> list[Track]:
        return self._by_name[name]

    def of(self, appearance: Appearance) -> Track:
        return self._of_op[appearance.op]

    def candidates(self, new: Appearance) -> list[Track]:
        """Returns the tracks that the appearance may continue, the likeliest first."""
        tracks = [t for t in reversed(self._by_name[new.name]) if _may_share_module(t.located, new)]
        if new.snapshot.copies[new.name] > 1:
            tracks = [t for t in tracks if has_same_place(t.located, new)] or tracks
        if new.is_alone:
            tracks = [t for t in tracks if t.latest.interface == new.interface] or tracks
        return sorted(tracks, key=lambda track: track.latest.spelling != new.spelling)

    def extend(self, track: Track | None, new: Appearance) -> None:
        """Makes the appearance the latest of the track, or the start of a new one."""
        snapshot, tracks = new.snapshot, self._by_name[new.name]
        if track is None or track.latest.snapshot is snapshot:
            track = Track(new, new)
        else:
            tracks.remove(track)
        tracks.append(track)
        # A header with module scope names the function of the pass, but not its module.
        is_one_of_several = snapshot.is_of_function_pass and snapshot.copies[new.name] > 1
        if new.is_in_anchor:
            if not is_one_of_several or track.latest.spelling != new.spelling:
                track.passes.append(snapshot.pass_name)
            if snapshot.is_before:
                track.inputs[snapshot.anchor[0]] = new
            else:
                track.inputs.pop(snapshot.anchor[0], None)
        if not new.is_alone and len(new.modules) >= len(track.located.modules):
            track.located = new
        track.latest = new
        self._of_op[new.op] = track

    def definitions(self, old: Appearance, new: Appearance) -> tuple[Definitions, Definitions]:
        """Returns what symbols stand for in two versions of a function.

        A function that is printed alone names symbols that only other snapshots define.
        """

        def before(name: str, user: Op) -> Op | None:
            found = resolve_symbol(name, user) or self._beside(name, user)
            if found is None:
                # What only the new snapshot shows is taken to have been so before, too.
                return None if new.is_alone else resolve_symbol(name, new.op)
            is_current = found is old.op or (old.snapshot.is_before and not old.is_alone)
            return found if is_current or found not in self._of_op else self._of_op[found].latest.op

        def after(name: str, user: Op) -> Op | None:
            if not new.is_alone:
                return resolve_symbol(name, user)
            is_inside = user is new.op or new.op in user.ancestors()
            found = before(name, old.op if is_inside else user)
            return new.op if found is old.op else found

        return Definitions(before), Definitions(after)

    def _beside(self, name: str, user: Op) -> Op | None:
        """Looks a symbol up from the last snapshot that showed the user in its module."""
        owner = next((op for op in (user, *user.ancestors()) if op in self._of_op), None)
        if owner is None:
            return None
        located = self._of_op[owner].located
        return resolve_symbol(name, located.op)
