"""Defines ops, values, types, scopes, the verifier, effects and aliasing."""
