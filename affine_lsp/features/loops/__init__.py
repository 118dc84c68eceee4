"""Loop transformations as actions, and their refusals in words."""
