"""What a hover says about an access, a loop and a memref: each a list of marked-up blocks."""
