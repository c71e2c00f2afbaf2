"""The passes over a file or record. Formats hand each of them the same fields."""
