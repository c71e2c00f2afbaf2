"""The passes over a batch. A format hands each of them the same fields."""
