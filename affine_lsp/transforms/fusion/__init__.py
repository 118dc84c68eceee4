"""Which loops can fuse, what blocks the rest, and the edit."""
