"""A logged drive, simulated again: to watch, verify, take over or race against."""
