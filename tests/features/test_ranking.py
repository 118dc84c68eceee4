"""A report tells which findings matter most, and what the edits are expected to gain."""

from collections import Counter

import pytest

from affine_lsp.cli.highlights import headline_of, highlights
from affine_lsp.features.diagnostics import findings_in
from affine_lsp.features.fixing import fix_document
from affine_lsp.features.ranking.gains import gain_text, summary_text
from affine_lsp.features.ranking.shares import for_report, percent_text, share_text
from affine_lsp.ir.document import Document
from tests.permissive import PERMISSIVE

T = "memref<1024x1024xf32>"


def nest(body, size=1024):
    return f"affine.for %i = 0 to {size} {{\naffine.for %j = 0 to {size} {{\n{body}\n}}\n}}\n"


def columns(name, size=1024):
    return nest(f"affine.store %x, {name}[%j, %i] : {T}", size)


def scaled(source, target):
    load = f"%v = affine.load {source}[%i, %j] : {T}\n%w = arith.mulf %v, %x : f32"
    return nest(f"{load}\naffine.store %w, {target}[%i, %j] : {T}")


def function(*body, buffers="ABCDE", name="f"):
    arguments = "".join(f"%{each}: {T}, " for each in buffers)
    return f"func.func @{name}({arguments}%x: f32) {{\n{''.join(body)}return\n}}\n"


def report(text):
    document = Document(text, PERMISSIVE)
    return for_report(document, findings_in(document))


def test_shares_follow_the_work_and_add_up():
    large, small = report(function(columns("%A"), columns("%B", 128)))
    assert large.share.spent > 0.9 > 0.1 > small.share.spent > small.share.saved > 0
    assert large.share.spent + small.share.spent == pytest.approx(1)
    assert share_text(large.share).endswith("of the time in the loops of @f")


def test_a_loop_around_a_nest_multiplies_its_share():
    repeated = f"affine.for %t = 0 to 9 {{\n{columns('%A')}}}\n"
    inner, outer = (each.share for each in report(function(repeated, columns("%B"))))
    assert inner.saved == pytest.approx(9 * outer.saved, rel=0.2)


def test_a_gather_costs_what_it_reads_and_not_its_whole_table():
    row = "%r = affine.load %rows[%i] : memref<1024xindex>\n%v = memref.load %table[%r, %j] : "
    gather = nest(f"{row}memref<99999x1024xf32>\naffine.store %v, %B[%i, %j] : {T}")
    tables = "%rows: memref<1024xindex>, %table: memref<99999x1024xf32>, %x"
    (strided,) = report(function(gather, columns("%A")).replace("%x", tables, 1))
    assert strided.share.spent > 0.5


def test_a_chain_is_one_finding():
    steps = [scaled(*pair) for pair in (("%A", "%B"), ("%B", "%C"), ("%C", "%D"))]
    (chain,) = report(function(*steps))
    assert chain.message.startswith("3 loops fuse in a chain, from line 2 to line 16; first, fuse")
    assert len(chain.parts) == 2
    assert chain.share.spent == 1
    assert len(report(function(*steps) + function(*steps, name="g"))) == 2


def test_distant_readers_of_one_buffer_are_not_worth_a_word():
    chain = [scaled("%B", "%B").replace("%B[%i, %j]", "%B[%j, %i]", 1)] * 70
    text = function(scaled("%A", "%B"), *chain, scaled("%A", "%C"))
    assert "analysis-skipped" not in {finding.code for finding in report(text)}


def test_a_long_report_ends_with_the_error_and_then_the_dearest_nest():
    names = "ABCDEFGHIJK"
    body = [columns(f"%{name}", 1024 if name == "G" else 64) for name in names]
    findings = report(function(*body, buffers=names) + "oops\n")
    headlines = [headline_of("k.mlir", (k, 1), each) for k, each in enumerate(findings)]
    rows = highlights(headlines).splitlines()
    assert rows[1] == "  k.mlir:11:1: syntax-error"
    assert rows[3].startswith("  k.mlir:6:1: strided-access, and 10 more like it (to save ")
    assert rows[4].startswith("    each iteration of this innermost loop moves %G[")
    assert rows[5].startswith("By kind: 11 strided-access (to save ")
    assert "`affine-lsp optimize`" in rows[6]
    assert highlights(headlines[:10]) == ""


def test_a_summary_counts_the_edits_and_compares_the_times():
    steps = f"%t = memref.alloc() : {T}\n", scaled("%A", "%t"), scaled("%t", "%B")
    text, tally = function(*steps), Counter()
    fix_document(document := Document(text, PERMISSIVE), tally=tally)
    assert tally["fusable-loops"] == 1
    summary = summary_text(tally, "edit", gain_text(text, document))
    assert summary.startswith(f"{tally.total()} edit")
    assert float(summary.split("are expected to run ")[1].split()[0]) > 1.2


@pytest.mark.parametrize(
    ("share", "text"), [(0.0004, "less than 0.1%"), (0.032, "3.2%"), (0.5, "50%"), (0.998, "99.8%")]
)
def test_percentages(share, text):
    assert percent_text(share) == text
