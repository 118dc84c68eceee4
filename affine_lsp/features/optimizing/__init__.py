"""`optimize` runs rounds of tuning, fusion and forwarding, and gives an account of them."""
