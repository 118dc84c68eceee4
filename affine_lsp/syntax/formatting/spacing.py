"""Spaces the words of an op whose syntax is known, as MLIR prints them.

Where no rule applies, words that stand apart get one space, and words that touch stay so.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from affine_lsp.syntax.formatting.words import AFFINE, SHAPED, Category, Word, words_in
from affine_lsp.syntax.forms import rule_of
from affine_lsp.syntax.lines import has_line_break
from affine_lsp.syntax.op_names import KNOWN_OPS
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.statements import Kind, Statement

_OPENERS = ("(", "[", "{", "<{", *SHAPED, *AFFINE)
_CLOSERS = (")", "]", "}", ">")
_RELATIONS = ("=", "->", ">=", "<=", "==")
_OPERATORS = ("+", "-", "*", "floordiv", "ceildiv", "mod")
_KEYS = ("offset", "sizes", "strides")  # These take a colon without a space before it.
_SPACED_OPS = ("affine.parallel", "affine.linearize_index")
_SPACED_KEYWORDS = (*_SPACED_OPS, *_OPERATORS, "to", "step", "reduce", "by", "into", "disjoint")
_CALLED_KEYWORDS = ("memref.alloc", "memref.alloca", "iter_args", "symbol")
_OPERANDS = (Category.VALUE, Category.NUMBER, Category.NAME)
_ATOMS = (*_OPERANDS, Category.STRING, Category.REFERENCE)


@dataclass
class _Context:
    """Holds what is known at the gap between two words."""

    statement: Statement
    # These brackets are open, the outermost first.
    brackets: list[str] = field(default_factory=list)
    follows_sign: bool = False  # Whether the left word is a `-` that negates.

    @property
    def bracket(self) -> str:
        return self.brackets[-1] if self.brackets else ""

    @property
    def is_in_type(self) -> bool:
        angled = [each for each in self.brackets if each.endswith("<")]
        return bool(angled) and angled[-1] in SHAPED

    @property
    def is_in_expression(self) -> bool:
        return self.bracket in ("(", "[") and not self.is_in_type


def _ends_operand(word: Word) -> bool:
    return word.text == ")" or (word.category in _OPERANDS and word.text not in _OPERATORS)


def _around_colon(left: Word, right: Word, context: _Context) -> str:
    if right.start < context.statement.name_start:  # An example is `%results:2 =`.
        return ""
    if right.text != ":":
        return " "
    is_parameter = left.category is Category.VALUE and context.bracket == "("
    is_typed_operand = context.statement.name.startswith("cf.")  # An example is `^bb1(%x : f32)`.
    is_label = context.statement.kind is Kind.LABEL and not context.brackets
    is_key = left.text in _KEYS and left.category is Category.NAME
    return "" if (is_parameter and not is_typed_operand) or is_label or is_key else " "


def _takes_arguments(word: Word, context: _Context) -> bool:
    if word.text in ("min", "max"):  # Outside brackets, a map follows them.
        return bool(context.brackets)
    is_name = word.category in (Category.REFERENCE, Category.STRING)
    return is_name or word.text in (">", *_CALLED_KEYWORDS)


def _before_bracket(left: Word, right: Word, context: _Context) -> str | None:
    if right.text == "[":
        if left.text == "]" and context.statement.name == "memref.subview":
            return " "
        if left.category is Category.VALUE or left.text == ")":
            return ""
    elif left.text in _CLOSERS and not context.brackets and context.statement.spelling[:1] == '"':
        return " "  # The regions of a generic op follow.
    elif _takes_arguments(left, context):
        return ""
    return " " if left.text in _SPACED_KEYWORDS else None


def _space(left: Word, right: Word, context: _Context) -> str | None:
    """Returns the space between two words, or None where no rule says."""
    if left.text in _OPENERS or right.text in (*_CLOSERS, ","):
        return ""
    if left.text == "," or left.text in _RELATIONS or right.text in _RELATIONS:
        return " "
    if "::" in (left.text, right.text):
        return ""
    if ":" in (left.text, right.text):
        return _around_colon(left, right, context)
    if context.is_in_type:
        return None
    if context.follows_sign:
        return ""
    if context.is_in_expression and (left.text in _OPERATORS or right.text in _OPERATORS):
        return " "
    if Category.REGION in (left.category, right.category) or right.text in ("{", "<{"):
        return " "
    if right.text in ("(", "["):
        return _before_bracket(left, right, context)
    is_glued = left.category is Category.NUMBER and right.category is Category.NAME
    is_whole = left.category in _ATOMS or left.text in _CLOSERS
    return " " if is_whole and right.category in _ATOMS and not is_glued else None


def _loose_space(left: Word, right: Word, gap: str, context: _Context) -> str | None:
    """Returns the space in an op that has no grammar here, where all of MLIR's printers agree."""
    if right.start <= context.statement.name_start or context.is_in_type:
        return _space(left, right, context)
    if gap == "  ":  # Some printers leave two spaces where an optional part is missing.
        return gap
    if left.text in ("(", "[") or right.text in (")", "]", ","):
        return ""
    may_be_key = left.category in (Category.NAME, Category.NUMBER)  # An example is `default: ^bb1`.
    has_colon = ":" in (left.text, right.text) and not may_be_key
    is_apart = left.text in (",", "=", "->") or right.text in ("=", "->")
    return " " if is_apart or has_colon or right.category is Category.REGION else None


def has_grammar(statement: Statement) -> bool:
    return statement.kind is Kind.ALIAS or rule_of(statement) is not None


def _words_of(text: str, statement: Statement) -> Iterator[Word]:
    at = statement.start
    for region in statement.regions:
        yield from words_in(text, Span(at, region.start))
        yield Word(Category.REGION, "", *region)
        at = region.end
    yield from words_in(text, Span(at, statement.end))


def spaces_in(text: str, statement: Statement) -> Iterator[Splice]:
    """Yields the changes to the gaps within the lines of a statement, apart from its regions.

    Of an op that is not known at all, only the list of results is spaced.
    """
    context, left, is_exact = _Context(statement), None, has_grammar(statement)
    for right in _words_of(text, statement):
        if right.start > statement.name_start and not (is_exact or statement.name in KNOWN_OPS):
            return
        if right.category is Category.COMMENT:
            continue
        if left and not has_line_break(gap := text[left.end : right.start]):
            space = (
                _space(left, right, context)
                if is_exact
                else _loose_space(left, right, gap, context)
            )
            if space is None:
                space = " " if gap else ""
            # MLIR prints two spaces before the type of a loop's counter.
            is_printed = gap == "  " and right.text == ":" and statement.name == "scf.for"
            if not is_printed and space != gap:
                yield Splice(left.end, right.start, space)
        context.follows_sign = right.text == "-" and not (
            left and _ends_operand(left) and context.is_in_expression
        )
        if right.text in _OPENERS:
            context.brackets += ["<", "{"] if right.text == "<{" else [right.text]
        elif right.text in _CLOSERS and context.brackets:
            context.brackets.pop()
        left = right
