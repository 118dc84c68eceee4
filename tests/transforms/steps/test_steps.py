from pathlib import Path
from textwrap import dedent, indent

import pytest

import affine_lsp
from affine_lsp.cli.main import transform
from affine_lsp.transforms.steps.catalogue import (
    STEP_KINDS,
    MalformedStep,
    manual_page,
    parse_step,
)
from affine_lsp.transforms.steps.tile import TILE

WELL_FORMED = """interchange interchange=2,0,1 tile=32,1 distribute skew=-1 unroll=4 unroll=full
    unroll-jam=4 peel fuse=12 fuse=%i:2 fuse=@f/%t/%i fuse=%a,%b:3 forward"""


@pytest.mark.parametrize("text", WELL_FORMED.split())
def test_a_step_prints_as_it_was_written(text):
    assert str(parse_step(text)) == text


def test_spaces_are_allowed():
    assert parse_step(" tile = 8, 16 ") == TILE((8, 16))


@pytest.mark.parametrize(
    "text",
    "tile tile= tile=0 tile=4, tile=a tile=99999999999 tile=٣ interchange=0 interchange=1,1 "
    "skew=0 skew unroll unroll=1 unroll=2,2 unroll-jam=full peel=1 fuse fuse=0 fuse=i "
    "fuse=%i:0 fuse=%i/@f".split(),
)
def test_a_malformed_step_is_told_its_form(text):
    with pytest.raises(MalformedStep, match=f"`{text.partition('=')[0]}` takes"):
        parse_step(text)


def test_a_number_that_is_too_large_is_told_the_limit():
    with pytest.raises(MalformedStep, match="takes no number past 2,147,483,647"):
        parse_step("tile=99999999999")


def test_a_misspelled_step_gets_a_suggestion():
    with pytest.raises(MalformedStep, match="did you mean `interchange`"):
        parse_step("interchnage")


@pytest.mark.parametrize("kind", STEP_KINDS, ids=lambda kind: kind.name)
def test_the_example_is_what_the_step_does(kind):
    def in_function(nest):
        body = indent(dedent(nest).strip(), "  ")
        return f"func.func @f(%A: memref<8x8xf32>, %x: f32) {{\n{body}\n  return\n}}\n"

    step, before, after = kind.example
    assert parse_step(step).kind is kind
    assert affine_lsp.transform(in_function(before), "@f/%i", step) == in_function(after)


def test_the_manual_and_the_help_list_every_step():
    assert (Path(__file__).parents[3] / "docs/steps.md").read_text() == manual_page()
    assert [kind.name for kind in STEP_KINDS if f" {kind.name}" not in transform.help] == []
