"""What the accesses of a function do as they stand: conflicts, dataflow and hazards."""
