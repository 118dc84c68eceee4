"""Integer sets over named variables, and the way between isl's expressions and ours."""
