"""These passes of `fix` remove redundant loads, copies, stores and buffers."""

from collections.abc import Sequence
from functools import partial
from itertools import filterfalse

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.features.fixing.session import Session
from affine_lsp.features.forwarding.findings import SEARCHES, Search
from affine_lsp.features.forwarding.messages import code_of
from affine_lsp.ir.ops import Op
from affine_lsp.transforms.forwarding.removal import Redundancy, Writer, next_round, removal


def _remove_some(session: Session, found: Sequence[tuple[Op, Redundancy]], write: Writer) -> bool:
    """Tells whether it made an edit. An edit that fails is halved until a part of it works."""
    with session.attempt("forwarding", found[0][0]):
        try:
            redundancies = [redundancy for _, redundancy in found]
            codes = list(map(code_of, next_round(redundancies)))
            if splices := write(redundancies):
                try_edit(session.document, splices, keep=True)
                session.tally.update(codes)
            return bool(splices)
        except EditRefused:
            if len(found) == 1:
                raise
    middle = len(found) // 2
    halves = (found[:middle], found[middle:]) if middle else ()
    return any(_remove_some(session, half, write) for half in halves)


def remove(session: Session, search: Search, write: Writer = removal) -> None:
    """Makes one edit for all that it finds, since each edit drops what its function shares."""
    statements = session.statements(session.range)
    if not session.journal:  # A recipe's `forward` leaves out no nest, and has to do the same.
        statements = filterfalse(session.is_finished, statements)
    surveys = list(map(search, statements))
    session.note(skip for survey in surveys for skip in survey.skips())
    facts = (fact for survey in surveys for fact in survey.facts)
    if wanted := [(op, each) for op, each in facts if session.may_fix(op, code_of(each))]:
        _remove_some(session, wanted, write)


def has_redundancy(statement: Op) -> bool:
    """Tells whether forwarding would edit the statement, or meet a limit there."""
    surveys = (search(statement) for search in SEARCHES)
    return any(survey.facts or survey.limits for survey in surveys)


def forward(session: Session) -> None:
    """Removes loads first, since stores cost more to judge and each removed load may kill one."""
    text = session.document.text
    session.settle([partial(remove, session, search) for search in SEARCHES])
    if session.journal and session.document.text is not text:
        session.journal.forwarded(session.document, text)
