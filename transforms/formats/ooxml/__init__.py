"""Office Open XML: the packages that Excel and Word write."""
