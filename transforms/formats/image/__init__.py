"""Pictures, on their own or inside a document."""
