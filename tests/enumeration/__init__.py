"""Checks dependences and witnesses against brute force on small constant-size kernels."""
