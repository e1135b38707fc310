"""What `rig` offers to Python programs."""
