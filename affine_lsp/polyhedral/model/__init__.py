"""Turns the ops of a file into scops, and the accesses of both into access relations."""
