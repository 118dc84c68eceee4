"""Proves a new order of a scop's accesses, for a step that writes the code for it by itself.

It is the half of `check` that is about memory and traps. That each value is defined where it is
used is left to the step, since a vector holds the values of several iterations at once.
"""

import islpy as isl

from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.places import place_schedule
from affine_lsp.polyhedral.legality.proof import Proof
from affine_lsp.polyhedral.legality.verdicts import Refuted, Unknown
from affine_lsp.polyhedral.schedule import Change, Schedule
from affine_lsp.polyhedral.scop import Scop


def check_order(scop: Scop, schedule: Schedule) -> frozenset[tuple[int, int]] | Refuted | Unknown:
    """Returns the buffers that a legal order takes to be distinct. Call it inside a `budget`."""
    try:
        proof = Proof(scop, Change(schedule), place_schedule(scop, schedule))
        return proof.objection() or proof.assumptions()
    except isl.Error:  # isl has faults of its own, on some relations with divisions.
        next_step()
        return Unknown("isl failed on the relations of these loops")
