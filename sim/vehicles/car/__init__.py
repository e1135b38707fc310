"""The car: its file, its design, and a compiled module for each mechanical part."""
