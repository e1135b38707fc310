"""The four-wheel solver and its car files."""
