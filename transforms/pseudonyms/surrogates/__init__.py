"""Plausible replacements of the same shape as the value.

A vault keeps each atom's text, so the atoms' candidates may change. Users' surrogates depend on
all else here.
"""
