"""Rich Text Format, which becomes text."""
