"""Lines up the ops of two versions, and picks the change that a difference comes from."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest

from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.model.spelling import words_of
from affine_lsp.equivalence.witnesses.agreement import reached_ops
from affine_lsp.equivalence.witnesses.results import ChangedOp
from affine_lsp.ir.op_table import COMMUTATIVE, Trait, has_trait, is_function_like, is_pure
from affine_lsp.ir.ops import Op, Value
from affine_lsp.syntax.lexemes import find_aliases

# With more changes than a few, or than this share of the ops, the code has been rewritten, and no
# single line is to blame.
_FEW_CHANGES, _MAX_CHANGES, _MAX_SHARE = 2, 8, 0.25
_MAX_ALIGNED = 3000  # Lining up more ops than this would take seconds.

_Pair = tuple[Op | None, Op | None]


def _header(op: Op) -> str:
    text = op.scope.document.text
    first, *others = op.header_spans()
    return text[op.name_span.end : first.end] + " ".join(text[a:b] for a, b in others)


def _words(op: Op) -> tuple[str, ...]:
    return (op.name, *words_of(_header(op), op))


def _changed_alias(old: Op, new: Op) -> str | None:
    if _header(old).split() != _header(new).split():
        return None
    names = find_aliases(_header(new))
    return next((name for name in names if words_of(name, old) != words_of(name, new)), None)


def _nameless(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(word[0] if word[0] in "%^" else word for word in words)


def common_length(first: Iterable[object], second: Iterable[object]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second)))


def _aligned(olds: Sequence[Op], news: Sequence[Op]) -> list[tuple[_Pair, bool]] | None:
    """Pairs up the ops, and tells of each pair whether the two read alike apart from names."""
    first, second = ([(_words(op), *map(repr, op.results)) for op in ops] for ops in (olds, news))
    start = common_length(first, second)
    end = common_length(reversed(first[start:]), reversed(second[start:]))
    keys = [[_nameless(each[0]) for each in own[start : len(own) - end]] for own in (first, second)]
    if max(map(len, keys)) > _MAX_ALIGNED:  # A printer may have renamed all values.
        more = common_length(*keys)
        last = common_length(*(reversed(own[more:]) for own in keys))
        start, end, keys = start + more, end + last, [own[more : len(own) - last] for own in keys]
    if max(map(len, keys)) > _MAX_ALIGNED:
        return None
    pairs: list[tuple[_Pair, bool]] = [(pair, True) for pair in zip(olds[:start], news[:start])]
    for tag, a, b, c, d in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        parts = zip_longest(olds[start + a : start + b], news[start + c : start + d])
        pairs += [(pair, tag == "equal") for pair in parts]
    return pairs + [(pair, True) for pair in zip(olds[len(olds) - end :], news[len(news) - end :])]


def _defined(op: Op) -> list[Value]:
    return [*op.results, *(value for block in op.blocks() for value in block.arguments)]


def _is_written(op: Op) -> bool:
    """A printer adds or drops an empty `affine.yield`, which changes nothing."""
    return bool(op.uses) or not has_trait(op, Trait.YIELD)


def _has_same_operands(old: Op, new: Op, twins: dict[Value, Value]) -> bool:
    first, second = [twins.get(use.value) for use in old.uses], [use.value for use in new.uses]
    return first == second or (old.name in COMMUTATIVE and first == second[::-1])


def _moved(pairs: Sequence[tuple[_Pair, bool]]) -> dict[Op, Op]:
    """Maps each op that is gone from its place to one that is new, and reads alike."""
    news = {_nameless(_words(new)): new for (old, new), _ in pairs if new and not old}
    olds = {_nameless(_words(old)): old for (old, new), _ in pairs if old and not new}
    return {old: news[words] for words, old in olds.items() if words in news}


def changes_between(before: Version, after: Version) -> list[ChangedOp]:
    """Returns them in the order of the text, or none if there would be many."""
    olds, news = (list(filter(_is_written, reached_ops(each))) for each in (before, after))
    pairs = _aligned(olds, news) or []
    twins, moved = dict[Value, Value](), _moved(pairs)
    for old, new in [*(pair for pair, _ in pairs), *moved.items()]:
        if old and new:
            twins.update(zip(_defined(old), _defined(new)))
    changes, following = [], (olds[-1], news[-1])
    for (old, new), reads_alike in reversed(pairs):
        following = old or following[0], new or following[1]
        if old and old in moved:
            is_moved = _has_same_operands(old, moved[old], twins)
            changes.append(ChangedOp(old, moved[old], is_moved=is_moved))
        elif old is None and new in moved.values():
            continue
        elif old is None or new is None:
            changes.append(ChangedOp(*following, is_new=old is None, is_gone=new is None))
        elif is_function_like(old):
            continue
        elif not reads_alike or not _has_same_operands(old, new, twins):
            changes.append(ChangedOp(old, new, alias=_changed_alias(old, new)))
    count = len({change.alias or change for change in changes})
    is_few = count <= _FEW_CHANGES or count <= min(_MAX_CHANGES, _MAX_SHARE * len(news))
    return changes[::-1] if is_few else []


def _deciding(ops: Iterable[Op]) -> Iterator[Op]:
    """Yields the ops, and then ever further those around them and those that they compute from."""
    pending, seen = deque(ops), set[Op]()
    while pending:
        if (op := pending.popleft()) in seen or is_function_like(op):
            continue
        seen.add(op)
        yield op
        pending += [op.parent] if op.parent else []
        makers = (use.value.op for use in op.uses)
        pending += (maker for maker in makers if maker and is_pure(maker))


def likeliest(changes: Sequence[ChangedOp], circles: Iterable[Iterable[Op]]) -> ChangedOp | None:
    """`circles` are ever wider sets of ops that have had a part in the difference."""
    if len({change.alias or change for change in changes}) <= 1:
        return replace(changes[0], is_only=True) if changes else None
    of_op = {change.before: change for change in changes if not change.is_new}
    of_op |= {change.after: change for change in changes if not change.is_gone}
    involved = (op for circle in circles for op in _deciding(circle))
    return next((of_op[op] for op in involved if op in of_op), None)
