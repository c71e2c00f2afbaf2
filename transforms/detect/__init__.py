"""Finds identifiers in text. Detectors yield spans, and `Scanner` combines them."""
