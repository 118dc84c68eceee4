"""Turns the verdicts on fusions into findings and actions."""
