"""Words the hover on an access, a loop or a memref, as a list of marked-up blocks."""
