"""The IR and its verifier."""
