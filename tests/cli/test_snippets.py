import click
import pytest

from affine_lsp.cli.snippets import finding_text
from affine_lsp.features.results import Finding, Related
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span


def span_of(text, word):
    return Span(text.index(word), text.index(word) + len(word))


@pytest.mark.parametrize(
    ("text", "source", "indent"),
    [
        ("\t\tHERE x\r\n", "        HERE x", 8),
        ("\ufeffHERE", "HERE", 0),
        ('"漢e\u0301" HERE\n', '"漢e\u0301" HERE', 6),
        ("\x1b[2J\u202e\fHERE", "\ufffd[2J\ufffd HERE", 6),
        ("a" * 3_000_000 + "HERE" + "b" * 999, "…" + "a" * 60 + "HERE" + "b" * 96 + "…", 61),
    ],
    ids=["tabs", "bom", "wide", "control", "long"],
)
def test_the_carets_stand_under_the_marked_text(text, source, indent):
    finding = Finding("invalid-ir", span_of(text, "HERE"), "wrong")
    rows = finding_text("k.mlir", LineIndex(text), finding, colour=False).split("\n")
    assert rows[3:5] == [f"1 | {source}", f"  | {' ' * indent}^^^^"]


@pytest.mark.parametrize(
    ("span", "rows"),
    [
        (Span(1, 5), ["1 | ab", "  |  ^"]),
        (Span(2, 2), ["1 | ab", "  |   ^"]),
        (Span(7, 7), ["3 |", "  | ^"]),
    ],
    ids=["two lines", "line end", "file end"],
)
def test_a_mark_stays_on_its_first_line_and_is_never_empty(span, rows):
    text = finding_text("k", LineIndex("ab\r\ncd\n"), Finding("syntax-error", span, "m"), False)
    assert text.split("\n")[3:5] == rows


def test_related_places_share_the_frame_and_colour_changes_no_text():
    text = "store\n" + "\n" * 8 + "load use\n"
    notes = (Related(span_of(text, "use"), "used"), Related(span_of(text, "store"), "stored"))
    finding = Finding("forwardable-load", span_of(text, "load"), "again", notes, fixable=True)
    plain, coloured = (finding_text("k", LineIndex(text), finding, c) for c in (False, True))
    assert plain.splitlines() == [
        "information[forwardable-load]: again",
        "  --> k:10:1",
        "   |",
        " 1 | store",
        "   | ----- stored",
        "...",
        "10 | load use",
        "   | ^^^^",
        "   |      --- used",
        "   = fixable with `affine-lsp fix`",
        "",
    ]
    assert coloured != plain == click.unstyle(coloured)
