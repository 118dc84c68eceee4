"""Turns redundant loads, dead stores and dead buffers into findings and actions."""
