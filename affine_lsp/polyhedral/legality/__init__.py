"""The parts of `check`: each proves one thing about a change."""
