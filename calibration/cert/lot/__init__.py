"""Statistics over the reports of many units."""
