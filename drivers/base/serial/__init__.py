"""Bases that take their settings over a serial port."""
