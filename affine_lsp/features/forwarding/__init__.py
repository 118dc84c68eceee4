"""Redundant loads, dead stores and dead buffers as findings and actions."""
