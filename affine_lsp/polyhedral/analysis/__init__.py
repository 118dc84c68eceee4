"""Tells what loops do as they stand: their dependences, parallelism, hazards and reuse."""
