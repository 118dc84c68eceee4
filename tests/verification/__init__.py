"""`verify`: proofs, witnesses and dumps."""
