"""Finds the bytes that a text spells in base64 or hex, and spells other bytes in the same way."""
