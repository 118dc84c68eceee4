"""Finds which loops can fuse, what blocks the others, and the schedule that fuses them.

The earlier nest is the *producer* and the later one the *consumer*. The *fused loops* are the
consumer's outer loops, into which a *slice* of the producer's iterations moves.
"""
