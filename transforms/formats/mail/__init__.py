"""EML and mbox."""
