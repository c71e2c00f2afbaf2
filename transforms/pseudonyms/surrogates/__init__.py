"""Plausible replacements of the same shape as the value.

Users' surrogates depend on this package: a change here changes what they have stored.
"""
