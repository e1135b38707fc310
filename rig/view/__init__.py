"""The driver's window."""
