"""Roads and their files."""
