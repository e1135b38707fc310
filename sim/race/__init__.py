"""Lap timing and drivers."""
