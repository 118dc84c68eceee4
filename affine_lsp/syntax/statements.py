"""Splits a region's text into statements, without parsing them.

The custom syntax of an unknown op cannot be parsed, so where one ends is judged by how the next
line starts. The same rule confines a half-typed line to itself.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from affine_lsp.syntax.braces import Braces
from affine_lsp.syntax.lexemes import BLANK, COMMENT, SPACES, STRING, SUFFIX, VALUE, WORD, next_code
from affine_lsp.syntax.lines import has_line_break
from affine_lsp.syntax.op_names import (
    BARE_NAMES,
    KNOWN_OPS,
    LOOSE_WITH_REGIONS,
    RULE_OF,
    UPSTREAM_DIALECTS,
    canonical_name,
)
from affine_lsp.syntax.spans import Span


class Kind(Enum):
    OP = auto()
    LABEL = auto()
    ALIAS = auto()
    METADATA = auto()
    JUNK = auto()


@dataclass(slots=True)
class Statement:
    kind: Kind
    start: int
    end: int
    name_start: int
    spelling: str  # This is the op's name as written, with the quotes of the generic form.
    name: str = ""  # This is today's name of the op.
    regions: tuple[Span, ...] = ()  # The spans include the braces.


def _nested_parentheses(depth: int) -> str:
    inner = f"|{_nested_parentheses(depth - 1)}" if depth else ""
    return rf'\((?:[^()"/]++|{STRING}|{COMMENT}|/{inner})*+\)'


_RESULT = rf"{VALUE}(?:\s*:\s*\d+)?"
_RESULTS = rf"{_RESULT}(?:{BLANK},{BLANK}{_RESULT})*+\s*="
_RESULTS_ON_LINE = rf"{_RESULT}(?:, ?{_RESULT}){{0,16}}[ \t]*=[ \t]*"
_DOTTED = r"[A-Za-z_]\w*+\.[\w$.]++"
_GENERIC = rf"{STRING}(?=\s*\()"
_LABEL = rf"\^{SUFFIX}\s*(?:{_nested_parentheses(8)})?\s*:"
_ALIAS = rf"[#!]{SUFFIX}(?=\s*=)"
_BARE = rf"(?:{'|'.join(BARE_NAMES)})\b"
_BARE_WITHOUT_RESULTS = (
    r"call[ \t]*@|(?:call_indirect|store|dealloc|cond_br)[ \t]+%|br \^|func (?:private )?@"
)
# What may start another statement in the middle of a line.
_ON_LINE = (
    rf'{_RESULTS_ON_LINE}(?:{_DOTTED}|"|{_BARE})|{_DOTTED}|"{WORD}"|(?:return|module)\b'
    rf"|{_BARE_WITHOUT_RESULTS}|\^|{_ALIAS}"
)

_head = re.compile(
    rf"(?:{_RESULTS}{BLANK})?({WORD}|{_GENERIC})|({_LABEL})|({_ALIAS})|(\{{-\#)", re.ASCII
).match
_run = re.compile(rf'(?:[^{{}}"/\r\n \t]++|/(?!/)|[ \t]++(?!{_ON_LINE}))*+').match
_plain_line = re.compile(
    rf"(?:{VALUE} = )?([a-z]++\.[a-z_]++)(?![\w$])(?: {VALUE} = (?=[0-9%#]))?"
    r'(?: "private"(?= [c@]))?(?:[^\s{}"/=.^\x00\ufeff]++| \d++\.\d| = dense<[\d.]++>| (?![\s{]))*+'
    r"(?<=[\w>)\]])"
).match
_plain_gap = re.compile(
    rf"\r?\n[ \t\r\n]*+(?=\Z|{VALUE} = {_DOTTED}|affine\.(?:for|store|if|yield) "
    r"|memref\.(?:dealloc|global|store) |func\.(?:call|func) |return[\r\n])"
).match
_without_results = re.compile(
    r"(?:(?:affine|memref|scf|func)\.(?:store|vector_store|dealloc|yield|return)|return)\b"
    r"|affine\.(?:for|if|parallel)\b[^{>]{0,400}\{"
).match
_has_bare_op = re.compile(" (?:return|call|module|store|dealloc|func|br|cond_br)").search
_certain_on_line = re.compile(
    rf"{_RESULTS}\s*(?:{_DOTTED}|{_GENERIC}|{_BARE})|\^{SUFFIX}(?:{_nested_parentheses(8)})?:"
    rf"|return\b(?![ \t]*[(\[<=:])|call[ \t]*@|func (?:private )?@"
).match
_bare_on_line = re.compile(_BARE_WITHOUT_RESULTS).match
_named_on_line = re.compile(rf'({_DOTTED})([ \t]+%)?|"({WORD})"[ \t]*\(').match
_ends_inside_angles = re.compile(r"\w<(?:->|[^<>]|<[^<>]*>)*+\Z").search
_has_operand_or_type = re.compile("[%:]").search
_string = re.compile(STRING).match
_sure_start = re.compile(rf"{_RESULTS}\s*(?:{_DOTTED}|{_GENERIC})|\}}|\{{-\#").match
_assignment = re.compile(rf'{_RESULTS}[ \t]*(?:[A-Za-z_"\r\n]|//|\Z)').match
_likely_start = re.compile(rf"({WORD})|{_GENERIC}|{_LABEL}|{_ALIAS}").match
_region_start = re.compile(rf"{BLANK}(?:[%^]|{_GENERIC}|({WORD}){BLANK}(.?)|(\}}))", re.S).match
# Such an operand follows `module` in `gpu.launch`.
_keyword_operand = re.compile(r"[ \t]*[(\[<=:]").match
_CONTINUING_WORDS = frozenset(
    """to step iter_args else attributes loc reduce min max into by offset sizes
    strides floordiv ceildiv mod""".split()
)
_BARE_STARTS = frozenset(
    """module func return call call_indirect br cond_br store dealloc assert dma_start dma_wait
    prefetch constant""".split()
)
_MAX_LOOKAHEAD = 200
_TERMINATOR_ENDINGS = ("return", "yield", "terminator", "end")


def scan_statements(text: str, start: int, end: int, braces: Braces) -> Iterator[Statement]:
    at = next_code(text, start, end)
    while at < end:
        if plain := _scan_plain(text, at, end, braces):
            statement, at = plain
            yield statement
            continue
        statement = _scan_statement(text, at, end, braces)
        yield statement
        at = next_code(text, statement.end, end)


def region_interior(region: Span, braces: Braces) -> Span:
    return Span(region.start + 1, region.end - (region.start not in braces.unclosed))


def _scan_plain(text: str, start: int, end: int, braces: Braces) -> tuple[Statement, int] | None:
    """Takes a shortcut for what MLIR prints, which is one op of the grammar to a line.

    It also returns where the next starts.
    """
    line = _plain_line(text, start, end)
    if not line or (name := line[1]) not in RULE_OF or _has_bare_op(line[0]):
        return None
    stop = line.end()
    regions: tuple[Span, ...] = ()
    if name == "affine.for":
        close = braces.ends.get(stop + 1)
        if not close or close > end or text[stop] != " " or stop + 1 in braces.unclosed:
            return None
        regions, stop = (Span(stop + 1, close),), close
    if not (gap := _plain_gap(text, stop, end)):
        return None
    return Statement(Kind.OP, start, stop, line.start(1), name, name, regions), gap.end()


def _scan_statement(text: str, start: int, end: int, braces: Braces) -> Statement:
    head = _head(text, start, end)
    if text[start] == "}":
        return Statement(Kind.JUNK, start, start + 1, start, "")
    if head and head[1] and _is_half_typed(text, head, end):
        return Statement(Kind.JUNK, start, text.index("=", start) + 1, start, "")
    if not head:
        statement = Statement(Kind.JUNK, start, start, start, "")
    elif head[1]:
        statement = Statement(
            Kind.OP, start, head.end(), head.start(1), head[1], canonical_name(head[1])
        )
    elif head[2]:
        return Statement(Kind.LABEL, start, head.end(), start, "")
    elif head[3]:
        statement = Statement(Kind.ALIAS, start, head.end(), start, head[3], head[3])
    else:
        return Statement(Kind.METADATA, start, min(braces.ends.get(start, end), end), start, "")
    _extend(statement, text, end, braces)
    return statement


def _is_half_typed(text: str, head: re.Match[str], end: int) -> bool:
    """Tells whether a line ends at its `=`, and the next holds an op that has no results."""
    gap = text[head.start() : head.start(1)].partition("=")[2]
    return bool(has_line_break(gap) and _without_results(text, head.start(1), end))


def _extend(statement: Statement, text: str, end: int, braces: Braces) -> None:
    """Moves the statement's end over everything that belongs to it."""
    at, depth = statement.end, 0
    while True:
        run = _run(text, at, end)
        assert run
        if piece := run[0].rstrip(SPACES):
            depth += piece.count("(") + piece.count("[") - piece.count(")") - piece.count("]")
            statement.end = at + len(piece)
        at = run.end()
        char = text[at] if at < end else "}"
        if char == '"':
            found = _string(text, at, end)
            at = statement.end = found.end() if found else at + 1
        elif char == "{":
            close = min(braces.ends.get(at, at + 1), end)
            if _opens_region(statement, text, at, close):
                statement.regions += (Span(at, close),)
            statement.end = close
            if at in braces.unclosed:
                return
            at = close
        elif char == "}":
            break
        else:
            following = next_code(text, at, end)
            if following == end or _ends_before(statement, text, following, end, depth, at):
                break
            at = following
    statement.end = max(statement.end, statement.start + 1)


def _ends_before(statement: Statement, text: str, at: int, end: int, depth: int, gap: int) -> bool:
    """Tells whether the code at `at` starts another statement."""
    last = text[statement.end - 1]
    same_line = not text[gap:at].strip(" \t")
    if same_line and (depth > 0 or last in ",=" or _is_inside_angles(statement, text)):
        return False
    if same_line and not _is_parsed(statement):
        return _starts_on_line(statement, text, at, end)
    if last == ",":  # A long list of values is not read again from each of them.
        end = min(end, at + _MAX_LOOKAHEAD)
    if _sure_start(text, at, end):
        return True
    awaits_more = depth > 0 or last in ",=:<+*" or text.endswith("->", 0, statement.end)
    is_done = not awaits_more and not same_line and (last != "}" or statement.regions)
    if is_done and text[at] in '%^"#@' and _is_complete(statement, text):
        return True
    return _starts_statement(statement, text, at, end, awaits_more)


def _starts_statement(
    statement: Statement, text: str, at: int, end: int, awaits_more: bool
) -> bool:
    """Judges code that could also go on `statement`, which `awaits_more` after a `,` or so."""
    if text[at] == "%":
        # `%j = max ...` may go on a loop's header; a legacy `%x = addf` never goes on a list.
        return bool(_assignment(text, at, end)) and (not awaits_more or _is_parsed(statement))
    found = _likely_start(text, at, end)
    if not found or not (word := found[1]):
        return bool(found) and not awaits_more
    if word in KNOWN_OPS:
        return True
    if word in _BARE_STARTS and not _keyword_operand(text, found.end(), end):
        return not awaits_more or statement.kind is Kind.JUNK or _is_parsed(statement)
    if awaits_more or word in _CONTINUING_WORDS:
        return False
    if "." in word or statement.kind is not Kind.OP or statement.name == "func.return":
        return True
    return _is_complete(statement, text)


def _is_inside_angles(statement: Statement, text: str) -> bool:
    """A `<` counts only after a word, as in a type: elsewhere it may compare."""
    recent = text[max(statement.start, statement.end - _MAX_LOOKAHEAD) : statement.end]
    return bool(_ends_inside_angles(recent))


def _starts_on_line(statement: Statement, text: str, at: int, end: int) -> bool:
    """Tells whether a statement starts at `at`, on the line of one whose syntax is unknown."""
    if statement.kind is Kind.JUNK or text[statement.end - 1] == ":":
        return False
    if statement.kind is Kind.ALIAS:
        return text[at] != "^" and not text.endswith(" type", 0, statement.end)
    if _certain_on_line(text, at, end):
        return True
    dialect = statement.name.partition(".")[0]
    if not (found := _named_on_line(text, at, end)):
        return dialect in UPSTREAM_DIALECTS and bool(_bare_on_line(text, at, end))
    if dialect in UPSTREAM_DIALECTS:  # Their syntax has no name with a dot.
        return True
    if found[3]:  # The op may take a name and a list, as `llvm.call_intrinsic` does.
        follows_keyword = text.endswith((" with", " wraps"), 0, statement.end)
        is_under_way = _has_operand_or_type(text, statement.name_start, statement.end)
        return bool(is_under_way) and not follows_keyword
    return bool(found[2]) or found[1].partition(".")[0] in (dialect, *UPSTREAM_DIALECTS)


def _is_parsed(statement: Statement) -> bool:
    return statement.spelling.startswith('"') or statement.name in RULE_OF


def _is_complete(statement: Statement, text: str) -> bool:
    """Tells whether a name on the next line is too late to be an operand or a keyword."""
    if not _is_parsed(statement):
        return False
    if text.endswith((" to", " into"), 0, statement.end):
        return False
    return bool(statement.regions) or text.find(":", statement.name_start, statement.end) >= 0


def _opens_region(statement: Statement, text: str, at: int, close: int) -> bool:
    """Tells a region from an attribute dictionary."""
    before = text[max(statement.start, statement.end - 10) : statement.end]
    if statement.kind is Kind.ALIAS or before.endswith(("<", "attributes")):
        return False
    if statement.spelling.startswith('"'):
        return before.endswith(("(", ",")) and not _is_inside_angles(statement, text)
    name = statement.name
    if name in RULE_OF and _is_part_of_type(statement, text, close):
        return False
    if name in ("func.func", "builtin.module"):
        return not _inside_signature(text, statement, at)
    if name in ("affine.for", "affine.parallel", "scf.for", "affine.if", "scf.if"):
        return not statement.regions or before.endswith("else")
    if name in ("linalg.map", "linalg.reduce") and statement.end == statement.name_start + len(
        name
    ):
        return False  # These braces hold only the name of an op, and its attributes.
    return name not in RULE_OF and _holds_ops(statement, text, at, close)


def _is_part_of_type(statement: Statement, text: str, close: int) -> bool:
    """Tells whether the braces that end at `close` are in a type, as in `tensor<4xf32, {k}>`."""
    return text.startswith((">", ",", " >"), close) and _is_inside_angles(statement, text)


def _holds_ops(statement: Statement, text: str, at: int, close: int) -> bool:
    """Judges the braces of an op whose syntax is unknown by how their content starts."""
    found = _region_start(text, at + 1, close)
    if not found:
        return False
    word, after = found[1], found[2]
    if not word and found[0].endswith("%") and not has_line_break(found[0]):
        # Otherwise the braces hold sizes, as in `tensor<?>{%n}`.
        return bool(_assignment(text, found.end() - 1, close))
    if not word:
        return not found[3] or _is_empty_region(statement, text, close, found[0])
    if after in ("=", ",", ":") and (after != ":" or "." not in word):
        return False
    if after == "}":
        return word.endswith(_TERMINATOR_ENDINGS) or (
            "." in word and bool(has_line_break(found[0]))
        )
    return "." in word or word in _BARE_STARTS or after in "%@"


def _is_empty_region(statement: Statement, text: str, close: int, inside: str) -> bool:
    if statement.name in KNOWN_OPS:
        takes_several = statement.name in ("scf.index_switch", "scf.reduce")
        return statement.name in LOOSE_WITH_REGIONS and (takes_several or not statement.regions)
    return bool(has_line_break(inside)) or not _keyword_operand(text, close)


def _inside_signature(text: str, statement: Statement, at: int) -> bool:
    """Arguments and results carry dictionaries; the body is the brace that nothing follows."""
    found = _region_start(text, at + 1, len(text))
    is_dictionary = not found or (found[1] and found[2] in "=,}" and found[1] != "return")
    if not (is_dictionary or (found and found[3])):
        return False
    header = text[statement.start : at]
    return header.count("(") > header.count(")")
