"""A wheel base's own settings: its range, its strength and its rev LEDs."""
