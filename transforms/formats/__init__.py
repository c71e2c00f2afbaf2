"""File formats. Each splits a file, hands out its fields and puts replacements back.

Formats edit the bytes in place instead of parsing and writing them again, so whatever is not
replaced comes back exactly as it was.
"""
