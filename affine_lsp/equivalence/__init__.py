"""Tells whether two functions compute the same: a proof over their dataflow, or a witness."""
