"""Looks for inputs on which two versions differ, and traces a difference to its cause."""
