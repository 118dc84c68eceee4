"""Loop transformations. Each only proposes a schedule for the root loop of a scop."""
