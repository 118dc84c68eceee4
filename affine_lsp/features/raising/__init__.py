"""Offers to raise `scf` nests, and lets steps and findings see them as they would be raised."""
