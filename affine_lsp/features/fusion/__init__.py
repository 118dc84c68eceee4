"""Fusion verdicts as findings and actions."""
