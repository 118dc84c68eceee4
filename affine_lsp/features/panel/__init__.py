"""Gathers what the dependence panel draws."""
