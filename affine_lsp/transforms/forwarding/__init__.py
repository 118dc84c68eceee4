"""Finds and removes redundant loads and copies, dead stores and dead buffers."""
