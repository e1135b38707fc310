"""Modes, race control and scoring."""
