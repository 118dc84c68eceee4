"""`verify` tells whether two versions of a file, or the steps of an IR dump, compute the same."""
