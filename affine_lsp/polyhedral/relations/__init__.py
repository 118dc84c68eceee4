"""Computes conflicts, races, dataflow and footprints, for hovers and for `check` alike.

Everything here works on an `AccessRelation`, and knows nothing of ops or of schedules.
"""
