"""`python -m benchmarks.stalls [FILE]`: how long work on one file holds up a hover in another."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import click
import psutil

from benchmarks.editor import URI, Editor, Json
from benchmarks.model import model_text
from benchmarks.rows import Row, table
from benchmarks.serving import sites_in
from benchmarks.shapes import tiled_layer

_OTHER_URI = "file:///benchmark/other.mlir"
_OTHER = """\
func.func @copy(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}
"""
_HOVER = {"textDocument": {"uri": _OTHER_URI}, "position": {"line": 2, "character": 12}}
_LIMIT_SECONDS = 0.2
_PAUSE_SECONDS = 0.02  # between two hovers
_WORK_SECONDS = 2  # after which a request is cancelled
_IDLE_HOVERS = 50


def _requests(text: str) -> dict[str, tuple[str, Json]]:
    """Returns each request by its name. Those that have a place are about the middle nest."""
    lines, load = text.split("\n"), sites_in(text)[0]
    headers = [(lines[at].find("affine.for"), -at) for at in range(load.line)][-40:]
    column, line = min(header for header in headers if header[0] >= 0)
    loop = {"line": -line, "character": column}
    everything = {"start": {"line": 0, "character": 0}, "end": {"line": len(lines), "character": 0}}
    actions = {"range": {"start": loop, "end": loop}, "context": {"diagnostics": []}}
    earlier = text.replace("arith.addf", "arith.subf")
    return {
        "code actions on a loop": ("textDocument/codeAction", actions),
        "the panel": ("affineLsp/dependences", {"position": loop}),
        "the list of steps": ("affineLsp/steps", {"position": loop}),
        "a step's preview": ("affineLsp/previewStep", {"position": loop, "step": "unroll=8"}),
        "fusing the file": ("affineLsp/previewFix", {"only": ["fuse"]}),
        "optimizing the file": ("affineLsp/previewFix", {"only": ["optimize"]}),
        "a verification": ("affineLsp/verify", {"before": earlier}),
        "hints for the whole file": ("textDocument/inlayHint", {"range": everything}),
        "formatting": (
            "textDocument/formatting",
            {"options": {"tabSize": 2, "insertSpaces": True}},
        ),
        "semantic tokens": ("textDocument/semanticTokens/full", {}),
        "the outline": ("textDocument/documentSymbol", {}),
    }


def _slowest_hover(editor: Editor, is_over: Callable[[int], bool]) -> float:
    """Hovers in the other file again and again. `is_over` is told how many hovers there were."""
    times: list[float] = []
    while not times or not is_over(len(times)):
        began = time.perf_counter()
        if not editor.request("textDocument/hover", _HOVER):
            raise RuntimeError("the other file gave no hover")
        times.append(time.perf_counter() - began)
        time.sleep(_PAUSE_SECONDS)
    return max(times)


def _is_working(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_RUNNING
    return False


def _time_to_cancel(editor: Editor, request: int) -> float:
    """Returns the seconds until the request is answered and no process works any more."""
    processes = editor.processes()
    began = editor.notify("$/cancelRequest", {"id": request})
    editor.reply_to(request)
    while any(map(_is_working, processes)):
        time.sleep(0.002)
    return time.perf_counter() - began


def _during_request(editor: Editor, name: str, request: int, idle: float) -> Iterator[Row]:
    began = time.perf_counter()
    slowest = _slowest_hover(
        editor, lambda _: request in editor.replies or time.perf_counter() > began + _WORK_SECONDS
    )
    reply = editor.replies.pop(request, None)
    note = f"it took {time.perf_counter() - began:.1f} s" if reply else ""
    note += f", and was refused: {reply['error']['message']}" if reply and "error" in reply else ""
    yield Row(f"Hover during {name}", "s", slowest, idle, max_amount=_LIMIT_SECONDS, note=note)
    if not reply:
        seconds = _time_to_cancel(editor, request)
        yield Row(f"Cancelling {name}", "s", seconds, idle, max_amount=_LIMIT_SECONDS)


def _rows(text: str) -> Iterator[Row]:
    """Each figure stands against the slowest hover of a server that has nothing else to do."""
    with Editor([sys.executable, "-m", "affine_lsp", "serve"]) as editor:
        other = {"uri": _OTHER_URI, "languageId": "mlir", "version": 0, "text": _OTHER}
        editor.notify("textDocument/didOpen", {"textDocument": other})
        editor.request("textDocument/hover", _HOVER)
        idle = _slowest_hover(editor, lambda hovers: hovers >= _IDLE_HOVERS)
        editor.open(text)
        editor.is_analysing = True
        for name, is_over in [
            ("opening", lambda hovers: hovers >= 2),
            ("the first analysis", lambda _: not editor.is_analysing),
        ]:
            slowest = _slowest_hover(editor, is_over)
            yield Row(f"Hover during {name}", "s", slowest, idle, max_amount=_LIMIT_SECONDS)
        for name, (method, params) in _requests(text).items():
            request = editor.begin(method, params | {"textDocument": {"uri": URI}})
            yield from _during_request(editor, name, request, idle)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--lines", type=click.IntRange(min=100), default=10_000, show_default=True)
def main(files: Sequence[Path], lines: int) -> None:
    """Time hovers in a small file while the server works on FILES, or on generated ones."""
    texts = {path.name: path.read_text(encoding="utf-8-sig") for path in files} or {
        "A layer that is tiled twice": tiled_layer(2),
        f"A model of {lines:,} lines": model_text(lines),
    }
    for title, text in texts.items():
        click.echo(f"\n## {title}\n\n{table(list(_rows(text)), True, 'slowest')}")


if __name__ == "__main__":
    main()
