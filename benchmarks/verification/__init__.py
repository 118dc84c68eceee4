"""How often `verify` is right about the output of real passes, and how long it takes."""
