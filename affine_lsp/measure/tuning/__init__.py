"""`optimize --measure` chooses among the optimizer's plans by timing them."""
