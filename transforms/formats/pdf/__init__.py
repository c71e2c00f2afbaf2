"""PDF, written as text or back as PDF."""
