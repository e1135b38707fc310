"""Races as the user meets them: choosing one, its standings, and personal records."""
