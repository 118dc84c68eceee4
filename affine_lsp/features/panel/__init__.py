"""What the dependence panel draws."""
