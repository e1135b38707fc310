"""Other programs' calibration files, read as changes to a profile."""
