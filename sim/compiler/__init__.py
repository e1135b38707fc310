"""Turning plain functions on records into machine code."""
