"""Text to a tree with spans, for any text."""
