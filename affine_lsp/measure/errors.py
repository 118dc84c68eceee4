"""Defines the one error that measuring raises. It is light, so that the API can export it."""


class BenchError(Exception):
    """A kernel cannot be built or run, or the tools for that are missing. The message says why."""
