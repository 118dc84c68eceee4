"""The scanner's shortcut for printed code cuts a text as its general rules do."""

from pathlib import Path
from random import Random

from affine_lsp.syntax import statements
from affine_lsp.syntax.braces import match_braces
from benchmarks.model import model_text

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.mlir"))


def scanned(text, braces, start, end):
    for statement in statements.scan_statements(text, start, end, braces):
        yield statement
        for region in statement.regions:
            yield from scanned(text, braces, *statements.region_interior(region, braces))


def half_typed(text, random):
    """Some lines lose their end, and some their line break."""
    lines = text.splitlines(keepends=True)
    for at in random.sample(range(len(lines)), 8):
        kept = random.choice([len(lines[at]) - 1, random.randrange(len(lines[at]))])
        lines[at] = lines[at][:kept] + random.choice(["\n", "\n", " "])
    return "".join(lines)


def test_the_shortcut_changes_no_statement(monkeypatch):
    whole = [model_text(90, many_functions=True), *(path.read_text("utf-8") for path in EXAMPLES)]
    texts = whole + [half_typed(whole[0], Random(seed)) for seed in range(300)]

    def cuts():
        return [list(scanned(t, match_braces(t, 0, len(t)), 0, len(t))) for t in texts]

    quick = cuts()
    monkeypatch.setattr(statements, "_scan_plain", lambda *_: None)
    for text, one, other in zip(texts, quick, cuts()):
        assert one == other, text
