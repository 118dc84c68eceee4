"""Picks the steps that make a nest fastest: the cost model ranks plans, and `check` decides."""
