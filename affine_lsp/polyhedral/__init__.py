"""Domains, accesses, dependences and witnesses, in isl."""
