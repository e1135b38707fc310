"""`rig calibrate` at the terminal and on real devices."""
