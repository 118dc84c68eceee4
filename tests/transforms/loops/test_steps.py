import pytest

from affine_lsp.transforms.loops.steps import MalformedStep, Step, parse_step

WELL_FORMED = "interchange interchange=2,0,1 tile=32,1 distribute skew=-1 unroll=4 unroll=full"


@pytest.mark.parametrize("text", [*WELL_FORMED.split(), "unroll-jam=4", "peel", "fuse=12"])
def test_a_step_prints_as_it_was_written(text):
    assert str(parse_step(text)) == text


def test_spaces_are_allowed():
    assert parse_step(" tile = 8, 16 ") == Step("tile", (8, 16))


@pytest.mark.parametrize(
    "text",
    "tile tile= tile=0 tile=4, tile=a tile=99999999999 tile=٣ interchange=0 interchange=1,1 "
    "skew=0 skew unroll unroll=1 unroll=2,2 unroll-jam=full peel=1 fuse fuse=0".split(),
)
def test_a_malformed_step_is_told_its_form(text):
    with pytest.raises(MalformedStep, match=f"`{text.partition('=')[0]}` takes"):
        parse_step(text)


def test_a_misspelled_step_gets_a_suggestion():
    with pytest.raises(MalformedStep, match="did you mean `interchange`"):
        parse_step("interchnage")
