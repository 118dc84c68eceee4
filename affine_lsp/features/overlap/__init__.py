"""Decides what happens where an edit is right only if arguments that may overlap do not."""
