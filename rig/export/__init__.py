"""Turning a log into files for other programs."""
