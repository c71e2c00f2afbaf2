"""Word documents and presentations, which become text or keep their layout."""
