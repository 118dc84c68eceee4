"""Random programs that stay in bounds, read only written cells and have no races."""
