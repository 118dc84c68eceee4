"""Lets steps build on each other without any text in between."""
