"""The way back to the originals: mapping tables, the vault, decisions and the audit log."""
