"""The scoring rules: one file each, and their table."""
