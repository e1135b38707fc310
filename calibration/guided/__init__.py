"""Guided calibration: each control is found by what moves when the user is asked to move it."""
