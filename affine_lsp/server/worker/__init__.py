"""The process that runs all that needs isl."""
