"""Profiles: their keys, their files, and the defaults beneath them."""
