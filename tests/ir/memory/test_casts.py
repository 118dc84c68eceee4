"""What is known of an index that comes from a cast."""

import pytest

from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.parameters import parameter_facts


def facts_of_last_cast(lines):
    *_, cast, _ = Document(f"func.func @f(%n: index) {{\n{lines}\nreturn\n}}").nests()
    return cast.results[0], parameter_facts([cast.results[0]])


def test_a_cast_that_drops_bits_of_a_constant_gives_what_is_left():
    value, found = facts_of_last_cast(
        "%c = arith.constant 257 : index\n%b = arith.index_cast %c : index to i8"
    )
    assert (((value.expr - 1, True),),) in found.facts


@pytest.mark.parametrize(
    "lines",
    [
        "%t = arith.constant true\n%k = arith.index_cast %t : i1 to index",
        "%b = arith.index_cast %n : index to i8",
    ],
)
def test_a_cast_that_may_change_the_number_gives_no_equality(lines):
    value, found = facts_of_last_cast(lines)
    assert value in found.constrained
    assert not any(is_equality for (case,) in found.facts for _, is_equality in case)
