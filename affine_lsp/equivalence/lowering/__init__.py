"""Reads the ops of a function into the model. Each kind of op states its preconditions here."""
