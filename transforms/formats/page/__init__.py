"""Text that is laid out on a page or picture: OCR, reading order and tables."""
