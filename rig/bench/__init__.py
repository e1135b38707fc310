"""Benchmarks: each figure with the method that gave it."""
