"""Enumerates a few iterations of a nest, so that the panel can draw them."""
