"""Weighs structure, vocabulary and cues for each word that has no telling shape."""
