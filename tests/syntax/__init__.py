"""Reading: the tree, recovery, incremental updates and limits."""
