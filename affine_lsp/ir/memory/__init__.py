"""Buffers, aliasing, and which cells each op touches in which iterations."""
