"""affine-lsp's server against mlir-lsp-server, on the same text and the same edits."""

import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from statistics import median

from benchmarks.editor import Editor, Json
from benchmarks.rows import Row

_OURS = [sys.executable, "-m", "affine_lsp", "serve"]
_LOAD = re.compile(r"(\s*)%[\w.$-]+ = (affine\.load .*)")
_EDITS_TIMED, _EDITS_FOR_MEMORY = 15, 1000
_FLAT = 1.05
_TO_LOAD = "Edit to the published redundant-load"
_QUIET = "--log=error"


@dataclass(frozen=True)
class Site:
    """A load, to hover on and to type below."""

    line: int
    column: int
    indent: str
    code: str


def sites_in(text: str) -> list[Site]:
    """Spread over the middle tenth of the loads, the very middle first."""
    loads = [
        Site(number, found.start(2), found[1], found[2])
        for number, line in enumerate(text.split("\n"))
        if (found := _LOAD.match(line))
    ]
    middle, step = len(loads) // 2, max(len(loads) // (10 * _EDITS_TIMED), 1)
    picks = sorted(range(middle % step, len(loads), step), key=lambda at: abs(at - middle))
    return [loads[at] for at in picks[:_EDITS_TIMED]]


def _has(line: int, is_wanted: Callable[[Json], bool]) -> Callable[[list[Json]], bool]:
    return lambda found: any(d["range"]["start"]["line"] == line and is_wanted(d) for d in found)


def _type_line(
    editor: Editor, site: Site, code: str, shows: Callable[[Json], bool] | None
) -> float:
    """Times the new line until its diagnostic, or with `shows` None until any; then removes it."""
    line = site.line + 1
    is_awaited = _has(line, shows) if shows else lambda _: True
    seconds = editor.replace_lines(line, 0, f"{site.indent}{code}\n", is_awaited)
    editor.replace_lines(line, 1, "", lambda _: True)
    return seconds


def _type_error(editor: Editor, site: Site, number: int) -> float:
    code = f"%typed{number} = " + re.sub(r"%[\w.$-]+", "%undefined", site.code, count=1)
    return _type_line(editor, site, code, lambda found: found["severity"] == 1)


def _type_load(editor: Editor, site: Site, number: int, is_ours: bool = True) -> float:
    def is_redundant(found: Json) -> bool:
        return found["code"] in ("redundant-load", "forwardable-load")

    code = f"%typed{number} = {site.code}"
    return _type_line(editor, site, code, is_redundant if is_ours else None)


def _timed(work: Callable[[int, int], object], site: Site) -> float:
    began = time.perf_counter()
    work(site.line, site.column)
    return time.perf_counter() - began


def _first_hover(editor: Editor, text: str, site: Site) -> float | None:
    """None if the server has nothing to say there."""
    began = editor.open(text)
    return time.perf_counter() - began if editor.hover(site.line, site.column) else None


def hover_after_keystroke(text: str) -> float:
    """From a space typed at the end of a load's line to the hover on that load."""
    sites, times = sites_in(text), []
    with Editor(_OURS) as editor:
        _first_hover(editor, text, sites[0])
        lines = text.split("\n")
        for site in sites:
            editor.await_idle()
            began = editor.change(site.line, 1, f"{lines[site.line]} \n")
            editor.hover(site.line, site.column)
            times.append(time.perf_counter() - began)
    return median(times)


@dataclass(frozen=True)
class Match:
    text: str
    sites: list[Site]
    peer: Sequence[str] | None  # None where it is not installed, or cannot read the text
    repeats: int

    @staticmethod
    def of(text: str, peer: str | None, repeats: int) -> "Match":
        sites = sites_in(text)
        if peer:
            with Editor([peer, _QUIET]) as editor:
                if not _first_hover(editor, text, sites[0]):
                    print("mlir-lsp-server cannot read this file", file=sys.stderr)
                    peer = None
        return Match(text, sites, [peer, _QUIET] if peer else None, repeats)

    def _opened(self, command: Sequence[str]) -> Editor:
        editor = Editor(command)
        _first_hover(editor, self.text, self.sites[0])
        return editor

    def edits(self) -> Iterator[Row]:
        sites = list(enumerate(self.sites))
        with self._opened(_OURS) as editor:
            errors, loads, busy = [], [], 0
            for number, site in sites:
                errors.append(_type_error(editor, site, number))
                loads.append(_type_load(editor, site, number))
                editor.hover(site.line, site.column)  # by now, any word of being idle has come
                busy += editor.is_analysing
        peer_error = peer_load = None
        if self.peer:
            with self._opened(self.peer) as editor:
                peer_error = median(_type_error(editor, site, n) for n, site in sites)
                peer_load = median(_type_load(editor, site, n, False) for n, site in sites)
        note = f"background analysis ran during {busy} of {len(sites)}"
        yield Row("Edit to the published error", "s", median(errors), peer_error, 0.05, note=note)
        yield Row(f"{_TO_LOAD}, just after opening", "s", median(loads), peer_load, 0.1)

    def _opening(self, command: Sequence[str]) -> float:
        with Editor(command) as editor:
            seconds = _first_hover(editor, self.text, self.sites[0])
        if seconds is None:
            raise RuntimeError(f"{command!r} gave no hover")
        return seconds

    def opening(self) -> Iterator[Row]:
        ours, peer = [], []
        for _ in range(self.repeats):
            ours.append(self._opening(_OURS))
            peer += [self._opening(self.peer)] if self.peer else []
        yield Row("Open to the first hover", "s", median(ours), median(peer) if peer else None, 1.5)

    def steady_state(self, with_requests: bool, with_memory: bool) -> Iterator[Row]:
        """The requests and the memory share the one long wait for the whole analysis."""
        sites = self.sites
        peer_hover = peer_memory = peer_load = None
        if self.peer:
            with self._opened(self.peer) as editor:
                peer_hover = median(_timed(editor.hover, site) for site in sites)
                peer_memory = editor.megabytes()
                peer_load = median(_type_load(editor, s, n, False) for n, s in enumerate(sites))
        began = time.perf_counter()
        with self._opened(_OURS) as editor:
            editor.await_idle()
            yield Row("Start to the whole file analysed", "s", time.perf_counter() - began)
            if with_requests:
                hover = median(_timed(editor.hover, site) for site in sites)
                yield Row("Hover, warm", "s", hover, peer_hover, max_amount=0.05)
                actions = median(_timed(editor.code_actions, site) for site in sites)
                yield Row("Code actions on a load, warm", "s", actions, max_amount=0.05)
                if loops := self._loops_above(sites):
                    asked = [
                        [_timed(editor.code_actions, site) for _ in range(2)] for site in loops
                    ]
                    first, again = map(median, zip(*asked))
                    yield Row("Code actions on a loop, the first time", "s", first, max_amount=0.05)
                    yield Row("Code actions on a loop, again", "s", again, max_amount=0.05)
                load = median(_type_load(editor, site, n) for n, site in enumerate(sites))
                yield Row(f"{_TO_LOAD}, once all is analysed", "s", load, peer_load, 0.1)
            if with_memory:
                yield from _memory(editor, sites, peer_memory)

    def _loops_above(self, sites: Sequence[Site]) -> list[Site]:
        """The outermost loop of each site's nest, going by indentation."""
        lines, loops = self.text.split("\n"), []
        for site in sites:
            above = range(site.line - 1, max(site.line - 40, -1), -1)
            headers = [(lines[at].find("affine.for"), -at) for at in above]
            if nearest := min((header for header in headers if header[0] >= 0), default=None):
                loops.append(Site(-nearest[1], nearest[0], "", ""))
        return loops


def _memory(editor: Editor, sites: Sequence[Site], peer: float | None) -> Iterator[Row]:
    """The first hundred edits only warm up: they make room for copies of the text, once."""
    readings = [editor.megabytes()]
    typed = enumerate(cycle(sites))
    for _ in range(1 + _EDITS_FOR_MEMORY // 100):
        for number, site in islice(typed, 50):  # each line is typed, then removed
            (_type_load if number % 2 else _type_error)(editor, site, number)
        readings.append(editor.megabytes())
    yield Row("Memory, all processes", "MB", max(readings), peer, max_amount=450, note="highest")
    measure = f"Memory after {_EDITS_FOR_MEMORY:,} more edits"
    note = f"against the first 100; before any, {readings[0]:.0f} MB"
    yield Row(measure, "MB", readings[-1], readings[1], _FLAT, note=note)
