"""`optimize`: rounds of tuning, fusion and forwarding, and the account of them."""
