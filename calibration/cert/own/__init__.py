"""A maker's own checks. Their code runs in a process of its own, apart from the gate."""
