"""Navigation: names, the outline, highlighting and completion."""
