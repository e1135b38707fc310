"""Wheels made of arithmetic, behind the same interfaces as real ones."""
