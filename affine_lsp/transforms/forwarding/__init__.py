"""Redundant loads, dead stores and dead buffers."""
