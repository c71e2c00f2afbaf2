"""Archives and compressions, which hold other files."""
