"""Holds marked-up text, and the phrases that several features share."""
