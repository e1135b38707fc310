"""`rig cert` at a terminal, with real devices."""
