"""The difference between two texts is found by lines, however long they are."""

import random

import pytest

from affine_lsp.editing.diffing import splices_between
from affine_lsp.syntax.spans import apply_splices


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_one_changed_line_of_a_long_text_is_one_splice(newline):
    dice, lines = random.Random(0), [f"line {number % 7}{newline}" for number in range(900)]
    old = "".join(lines)
    for place in (0, 899, *dice.sample(range(900), 40)):
        replacement = dice.choice(["", f"other{newline}", lines[place] * 2])
        new = "".join([*lines[:place], replacement, *lines[place + 1 :]])
        (splice,) = splices_between(old, new)
        assert apply_splices(old, [splice]) == new
        assert splice.start % len(lines[0]) == splice.end % len(lines[0]) == 0
        assert splice.end - splice.start <= len(lines[0])
