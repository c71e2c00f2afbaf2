"""Keys, tokens, and the stores that lead back to the originals."""
