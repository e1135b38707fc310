"""Modes, race control and the drivers that are not people."""
