"""Training sets: one schema for the records of every format."""
