"""Reading and checking a folder of real files."""
