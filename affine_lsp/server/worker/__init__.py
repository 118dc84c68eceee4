"""The worker is the process that runs all that needs isl."""
