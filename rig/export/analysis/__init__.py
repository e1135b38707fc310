"""The HTML page that a driver is coached from."""
