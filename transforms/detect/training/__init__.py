"""Builds the lexicon and trains the scorer. No job imports this."""
