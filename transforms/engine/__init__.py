"""The engine behind every entry point. It knows nothing of Beam."""
