"""The terminal during and after a drive."""
